#include "tree.h"

#include <stdlib.h>
#include <string.h>

/* The static functions that return a node take over the references that they are given, and pass
   a NULL on, so that running out of memory needs no path of its own. */

Counters counters;

static Node empty = {.references = 1, .kind = LEAF, .hashed = 1, .hash = {{0, 0}, {1, 1}}};

/* An edit frees as many branches as it makes, and reusing them is faster than malloc. */
#ifdef __SANITIZE_ADDRESS__
#define MAX_SPARES 0
#else
#define MAX_SPARES 4096
#endif
static Node *spares;
static int spare_count;

_Static_assert(sizeof(Branch) == sizeof(Repeat), "they share the list of spares");

static inline size_t size_of(Kind kind, int64_t bytes) {
    return kind == LEAF ? sizeof(Leaf) + (size_t)bytes : sizeof(Branch);
}

static inline Node *allocate(Kind kind, int64_t bytes, int height) {
    Node *node = spares;
    if (kind != LEAF && node) {
        spares = LEFT(node);
        spare_count--;
    } else if (!(node = malloc(size_of(kind, bytes)))) {
        return NULL;
    }
    node->references = 1;
    node->kind = kind;
    node->height = (uint8_t)height;
    node->hashed = 0;
    node->bytes = bytes;
    counters.allocations++;
    counters.live_nodes++;
    counters.live_bytes += size_of(kind, bytes);
    return node;
}

static void destroy(Node *node);

static inline void release(Node *node) {
    if (node && !--node->references) destroy(node);
}

static void destroy(Node *node) {
    counters.live_nodes--;
    counters.live_bytes -= size_of(node->kind, node->bytes);
    if (node->kind == BRANCH) {
        release(LEFT(node));
        release(RIGHT(node));
    } else if (node->kind == REPEAT) {
        release(UNIT(node));
    }
    if (node->kind != LEAF && spare_count < MAX_SPARES) {
        LEFT(node) = spares;
        spares = node;
        spare_count++;
    } else {
        free(node);
    }
}

void tree_release(Node *node) { release(node); }

static inline uint8_t *copy(uint8_t *out, const uint8_t *data, int64_t bytes) {
    if (bytes) memcpy(out, data, (size_t)bytes);
    counters.bytes_copied += bytes;
    return out + bytes;
}

static Node *discard(Node *a, Node *b) {
    release(a);
    release(b);
    return NULL;
}

static inline Node *branch(Node *left, Node *right) {
    if (!left || !right) return discard(left, right);
    int height = 1 + (left->height > right->height ? left->height : right->height);
    Node *node = allocate(BRANCH, left->bytes + right->bytes, height);
    if (!node) return discard(left, right);
    LEFT(node) = left;
    RIGHT(node) = right;
    return node;
}

Node *tree_build(const uint8_t *data, int64_t bytes) {
    if (!bytes) return tree_hold(&empty);
    if (bytes <= LEAF_BYTES) {
        Node *leaf = allocate(LEAF, bytes, 0);
        if (leaf) copy(DATA(leaf), data, bytes);
        return leaf;
    }
    int64_t half = ((bytes - 1) / LEAF_BYTES + 1) / 2 * LEAF_BYTES;
    /* Left first, so that the leaves lie in memory in the order that flattening reads them. */
    Node *left = tree_build(data, half);
    return left ? branch(left, tree_build(data + half, bytes - half)) : NULL;
}

Node *tree_repeat(Node *unit, int64_t count) {
    if (!count || !unit->bytes) return tree_hold(&empty);
    if (count == 1) return tree_hold(unit);
    int levels = 64 - __builtin_clzll((uint64_t)count - 1);
    Node *node = allocate(REPEAT, unit->bytes * count, unit->height + levels);
    if (node) {
        UNIT(node) = tree_hold(unit);
        COUNT(node) = count;
    }
    return node;
}

/* Give up a node that is no leaf for its two halves. On failure nothing is held. */
static int expose(Node *node, Node **left, Node **right) {
    if (!node) return 0;
    if (node->kind == BRANCH) {
        *left = tree_hold(LEFT(node));
        *right = tree_hold(RIGHT(node));
    } else {
        *left = tree_repeat(UNIT(node), COUNT(node) / 2);
        *right = tree_repeat(UNIT(node), COUNT(node) - COUNT(node) / 2);
    }
    release(node);
    if (*left && *right) return 1;
    discard(*left, *right);
    return 0;
}

/* A branch over two trees whose heights differ by two at most, rotated if they do by two. */
static Node *balance(Node *left, Node *right) {
    Node *a, *b, *c, *d;
    if (!left || !right) return discard(left, right);
    if (left->height > right->height + 1) {
        if (!expose(left, &a, &b)) return discard(right, NULL);
        if (a->height >= b->height) return branch(a, branch(b, right));
        if (!expose(b, &c, &d)) return discard(a, right);
        return branch(branch(a, c), branch(d, right));
    }
    if (right->height > left->height + 1) {
        if (!expose(right, &a, &b)) return discard(left, NULL);
        if (b->height >= a->height) return branch(branch(left, a), b);
        if (!expose(a, &c, &d)) return discard(left, b);
        return branch(branch(left, c), branch(d, b));
    }
    return branch(left, right);
}

static Node *join(Node *left, Node *right) {
    Node *a, *b;
    if (!left || !right) return discard(left, right);
    if (!left->bytes || !right->bytes) {
        Node *kept = left->bytes ? left : right;
        release(left->bytes ? right : left);
        return kept;
    }
    if (left->height > right->height + 1)
        return expose(left, &a, &b) ? balance(a, join(b, right)) : discard(right, NULL);
    if (right->height > left->height + 1)
        return expose(right, &a, &b) ? balance(join(left, a), b) : discard(left, NULL);
    return branch(left, right);
}

Node *tree_join(Node *left, Node *right) { return join(tree_hold(left), tree_hold(right)); }

Node *tree_slice(Node *node, int64_t start, int64_t end) {
    if (start >= end) return tree_hold(&empty);
    if (start == 0 && end == node->bytes) return tree_hold(node);
    counters.splits++;
    if (node->kind == LEAF) return tree_build(DATA(node) + start, end - start);
    if (node->kind == BRANCH) {
        int64_t middle = LEFT(node)->bytes;
        if (end <= middle) return tree_slice(LEFT(node), start, end);
        if (start >= middle) return tree_slice(RIGHT(node), start - middle, end - middle);
        return join(tree_slice(LEFT(node), start, middle), tree_slice(RIGHT(node), 0, end - middle));
    }
    Node *unit = UNIT(node);
    int64_t first = start / unit->bytes, last = (end - 1) / unit->bytes;
    start -= first * unit->bytes;
    end -= last * unit->bytes;
    if (first == last) return tree_slice(unit, start, end);
    Node *front = join(tree_slice(unit, start, unit->bytes), tree_repeat(unit, last - first - 1));
    return join(front, tree_slice(unit, 0, end));
}

/* The leaf that holds the byte at `*offset`, which becomes an offset into it. */
static inline const Node *leaf_at(const Node *node, int64_t *offset) {
    int64_t at = *offset;
    while (node->kind != LEAF) {
        if (node->kind == REPEAT) {
            node = UNIT(node);
            at %= node->bytes;
        } else if (at < LEFT(node)->bytes) {
            node = LEFT(node);
        } else {
            at -= LEFT(node)->bytes;
            node = RIGHT(node);
        }
    }
    *offset = at;
    return node;
}

const uint8_t *tree_find(const Node *node, int64_t offset, int64_t *run) {
    node = leaf_at(node, &offset);
    *run = node->bytes - offset;
    return DATA(node) + offset;
}

static Node *edit_leaf(Node *leaf, int64_t start, int64_t end, const uint8_t *data, int64_t bytes) {
    uint8_t spilled[2 * LEAF_BYTES];
    int64_t total = leaf->bytes - (end - start) + bytes;
    if (!total) return tree_hold(&empty);
    Node *edited = total <= LEAF_BYTES ? allocate(LEAF, total, 0) : NULL;
    if (!edited && total <= LEAF_BYTES) return NULL;
    uint8_t *out = copy(edited ? DATA(edited) : spilled, DATA(leaf), start);
    copy(copy(out, data, bytes), DATA(leaf) + end, leaf->bytes - end);
    if (edited) return edited;
    /* Halves leave room on both sides for the edits that follow. A multiple of 4 cuts no id. */
    int64_t half = (total / 2 + 3) & ~INT64_C(3);
    counters.splits++;
    return branch(tree_build(spilled, half), tree_build(spilled + half, total - half));
}

/* Replace a range within one leaf by at most a leaf of bytes, copying only the path to it. */
static Node *edit(Node *node, int64_t start, int64_t end, const uint8_t *data, int64_t bytes) {
    if (node->kind == LEAF) return edit_leaf(node, start, end, data, bytes);
    Node *left, *right;
    if (node->kind == REPEAT) {
        Node *halves = expose(tree_hold(node), &left, &right) ? branch(left, right) : NULL;
        Node *edited = halves ? edit(halves, start, end, data, bytes) : NULL;
        release(halves);
        return edited;
    }
    int64_t middle = LEFT(node)->bytes;
    if (end <= middle) {
        left = edit(LEFT(node), start, end, data, bytes);
        right = tree_hold(RIGHT(node));
    } else {
        left = tree_hold(LEFT(node));
        right = edit(RIGHT(node), start - middle, end - middle, data, bytes);
    }
    int level = left && right && left->bytes && right->bytes && abs(left->height - right->height) < 2;
    return level ? branch(left, right) : join(left, right);
}

/* As join, but the two leaves at the seam become one if they fit, so that slivers do not pile up. */
static Node *concat(Node *left, Node *right) {
    if (!left || !right || !left->bytes || !right->bytes) return join(left, right);
    int64_t end = left->bytes - 1, start = 0;
    const Node *last = leaf_at(left, &end), *first = leaf_at(right, &start);
    if (last->bytes + first->bytes > LEAF_BYTES) return join(left, right);
    Node *merged = edit(left, left->bytes, left->bytes, DATA(first), first->bytes);
    Node *rest = tree_slice(right, first->bytes, right->bytes);
    discard(left, right);
    return join(merged, rest);
}

Node *tree_concat(Node *left, Node *right) { return concat(tree_hold(left), tree_hold(right)); }

static Node *splice(Node *node, int64_t start, int64_t end, Node *inserted) {
    return concat(concat(tree_slice(node, 0, start), inserted), tree_slice(node, end, node->bytes));
}

Node *tree_splice_bytes(Node *node, int64_t start, int64_t end, const uint8_t *data, int64_t bytes) {
    if (bytes <= LEAF_BYTES) {
        if (start == end || node->kind == LEAF) return edit(node, start, end, data, bytes);
        /* A leaf that would be left a sliver goes the long way, which merges it with a neighbour. */
        int64_t offset = start, deleted = end - start;
        const Node *leaf = leaf_at(node, &offset);
        if (offset + deleted <= leaf->bytes && leaf->bytes - deleted + bytes >= LEAF_BYTES / 8)
            return edit(node, start, end, data, bytes);
    }
    return splice(node, start, end, tree_build(data, bytes));
}

Node *tree_splice(Node *node, int64_t start, int64_t end, Node *inserted) {
    if (inserted->kind == LEAF)
        return tree_splice_bytes(node, start, end, DATA(inserted), inserted->bytes);
    return splice(node, start, end, tree_hold(inserted));
}

void tree_flatten(const Node *node, uint8_t *out) {
    for (; node->kind == BRANCH; node = RIGHT(node)) {
        tree_flatten(LEFT(node), out);
        out += LEFT(node)->bytes;
    }
    if (node->kind == LEAF) {
        copy(out, DATA(node), node->bytes);
        return;
    }
    tree_flatten(UNIT(node), out);
    for (int64_t done = UNIT(node)->bytes; done < node->bytes; done *= 2)
        copy(out + done, out, node->bytes - done < done ? node->bytes - done : done);
}

int tree_is_sound(const Node *node) {
    if (!node->references) return 0;
    if (node->kind == LEAF) return node->height == 0 && node->bytes <= LEAF_BYTES;
    if (node->kind == REPEAT) {
        int levels = node->height - UNIT(node)->height;
        uint64_t count = (uint64_t)COUNT(node);
        return levels > 0 && count <= UINT64_C(1) << levels && count > UINT64_C(1) << (levels - 1) &&
               node->bytes == UNIT(node)->bytes * COUNT(node) && tree_is_sound(UNIT(node));
    }
    const Node *left = LEFT(node), *right = RIGHT(node);
    return left->bytes && right->bytes && node->bytes == left->bytes + right->bytes &&
           abs(left->height - right->height) < 2 &&
           node->height == 1 + (left->height > right->height ? left->height : right->height) &&
           tree_is_sound(left) && tree_is_sound(right);
}
