/* A persistent AVL tree of bytes. It knows nothing of elements: callers keep offsets aligned.

   Arguments are borrowed, and results are owned. NULL means that memory ran out.
   Nothing here is thread-safe: callers hold the GIL. */
#ifndef HASHROPE_TREE_H
#define HASHROPE_TREE_H

#include <stddef.h>

#include "kernel.h"

typedef enum { LEAF, BRANCH, REPEAT } Kind;

typedef struct Node {
    uint32_t references;
    uint8_t kind, height, hashed;
    int64_t bytes;
    /* Worked out when first asked for, so edits that nobody compares hash nothing. */
    Hash hash;
} Node;

typedef struct {
    Node node;
    uint8_t data[];
} Leaf;

typedef struct {
    Node node;
    Node *left, *right;
} Branch;

/* Stands for a balanced tree of `count` units, and has that tree's height. */
typedef struct {
    Node node;
    Node *unit;
    int64_t count;
} Repeat;

#define DATA(n) (((Leaf *)(n))->data)
#define LEFT(n) (((Branch *)(n))->left)
#define RIGHT(n) (((Branch *)(n))->right)
#define UNIT(n) (((Repeat *)(n))->unit)
#define COUNT(n) (((Repeat *)(n))->count)

typedef struct {
    int64_t hashes, comparisons, splits, allocations, bytes_copied, live_nodes, live_bytes;
} Counters;

extern Counters counters;

static inline Node *tree_hold(Node *node) {
    node->references++;
    return node;
}

void tree_release(Node *node);
Node *tree_build(const uint8_t *data, int64_t bytes);
Node *tree_concat(Node *left, Node *right);
/* As tree_concat, but it merges no leaves, and so keeps both trees as they are if it can. */
Node *tree_join(Node *left, Node *right);
Node *tree_slice(Node *node, int64_t start, int64_t end);
Node *tree_splice(Node *node, int64_t start, int64_t end, Node *inserted);
Node *tree_splice_bytes(Node *node, int64_t start, int64_t end, const uint8_t *data, int64_t bytes);
Node *tree_repeat(Node *unit, int64_t count);
void tree_flatten(const Node *node, uint8_t *out);
/* The byte at an offset, and through `run` how many lie from there to the end of its leaf. */
const uint8_t *tree_find(const Node *node, int64_t offset, int64_t *run);
/* Whether the invariants hold. It visits a shared subtree each time that it occurs. */
int tree_is_sound(const Node *node);

#endif
