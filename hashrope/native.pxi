# The C side: see the headers for what each function promises.

from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint32_t, uint64_t


cdef extern from "prefix.h":
    const uint64_t PRIME

    ctypedef enum Kind:
        LEAF, BRANCH, REPEAT

    ctypedef struct Node:
        uint8_t kind, height
        int64_t bytes

    ctypedef struct Weights:
        pass

    ctypedef struct Counters:
        int64_t hashes, comparisons, splits, allocations, bytes_copied, live_nodes, live_bytes

    Counters c_counters "counters"

    uint8_t *DATA(Node *)
    Node *LEFT(Node *)
    Node *RIGHT(Node *)
    Node *UNIT(Node *)
    int64_t COUNT(Node *)

    void weights_fill(Weights *, const uint64_t *key, int element_bytes)
    const char *kernel_choose(bint portable)

    Node *tree_hold(Node *)
    void tree_release(Node *)
    Node *tree_build(const uint8_t *, int64_t)
    Node *tree_concat(Node *, Node *)
    Node *tree_join(Node *, Node *)
    Node *tree_slice(Node *, int64_t, int64_t)
    Node *tree_splice(Node *, int64_t, int64_t, Node *)
    Node *tree_splice_bytes(Node *, int64_t, int64_t, const uint8_t *, int64_t)
    Node *tree_repeat(Node *, int64_t)
    void tree_flatten(Node *, uint8_t *)
    const uint8_t *tree_find(Node *, int64_t, int64_t *)
    bint tree_is_sound(Node *)

    void prefix_hash(Weights *, Node *, int64_t, uint64_t *)
    int64_t prefix_common(Weights *, Node *, Node *)
    int64_t prefix_mismatch(const uint8_t *, const uint8_t *, int64_t)


cdef extern from *:
    """
    #if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
    #error "Token ids are hashed and pickled as little-endian bytes."
    #endif
    """
    bint product_overflows "__builtin_mul_overflow"(int64_t, int64_t, int64_t *)
    int leading_zeros "__builtin_clzll"(uint64_t)
