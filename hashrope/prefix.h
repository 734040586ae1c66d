/* Hashes of prefixes, and the longest common prefix by them. Nothing here allocates. */
#ifndef HASHROPE_PREFIX_H
#define HASHROPE_PREFIX_H

#include "tree.h"

void prefix_hash(const Weights *weights, Node *node, int64_t bytes, uint64_t sum[LANES]);

/* In bytes. It can be too long if two hashes collide, and is never too short. */
int64_t prefix_common(const Weights *weights, Node *a, Node *b);

/* The first place where two runs of bytes differ, or their length. */
int64_t prefix_mismatch(const uint8_t *a, const uint8_t *b, int64_t bytes);

#endif
