# Pickling that keeps shared nodes shared, within a rope and between the ropes of one pickle.
#
# Pickle writes an object once however often it is met, so each node is shown to it as one `Part`
# for as long as any pickler holds that. No hash is written: the loading process has its own key.

from weakref import WeakValueDictionary

cdef int PICKLE_FORMAT = 1
cdef object parts = WeakValueDictionary()


@cython.final
@cython.internal
cdef class Part:
    cdef Rope rope
    cdef object __weakref__

    def __reduce__(self):
        cdef Node *node = self.rope.node
        cdef int shift = self.rope.shift
        if node.kind == LEAF:
            return _load_leaf, (bytes(self.rope), 1 << shift)
        if node.kind == BRANCH:
            return _load_branch, (part_of(LEFT(node), shift), part_of(RIGHT(node), shift))
        return _load_repeat, (part_of(UNIT(node), shift), COUNT(node))


cdef Part part_of(Node *node, int shift):
    cdef Part part = parts.get((<size_t>node, shift))
    if part is None:
        part = Part()
        part.rope = wrap(tree_hold(node), shift)
        parts[<size_t>node, shift] = part
    return part


# Pickles name these four, so their names and arguments are a stored format.

def _load_leaf(bytes data not None, int itemsize):
    return Rope(memoryview(data).cast("I") if itemsize == 4 else data)


def _load_branch(Rope left not None, Rope right not None):
    require_alike(left.shift, right.shift)
    require_room(left.node.bytes, right.node.bytes)
    return wrap(tree_join(left.node, right.node), left.shift)


def _load_repeat(Rope unit not None, count):
    return unit * count


def _load_rope(version, Rope rope not None):
    if version != PICKLE_FORMAT:
        raise ValueError(f"This rope was pickled in format {version}. Upgrade hashedcontext.")
    return rope
