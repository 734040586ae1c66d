#include "prefix.h"

#include <string.h>

/* A node, and what lies before it in the rope. */
typedef struct {
    Node *node;
    int64_t start;
    Hash before;
} Cursor;

static Hash repeated(const Hash *unit, int64_t count) {
    /* The doublings are one chain and the total another, so the processor overlaps them. */
    Hash total = HASH_OF_NOTHING, doubled = *unit;
    for (; count; count >>= 1) {
        if (count & 1) total = hash_join(&total, &doubled);
        if (count > 1) doubled = hash_join(&doubled, &doubled);
        counters.hashes += (count & 1) + (count > 1);
    }
    return total;
}

static void compute(const Weights *weights, Node *node);

static inline const Hash *hash_of(const Weights *weights, Node *node) {
    if (!node->hashed) compute(weights, node);
    return &node->hash;
}

static void compute(const Weights *weights, Node *node) {
    if (node->kind == LEAF) {
        kernel_sum(weights, DATA(node), 0, (int)node->bytes, node->hash.sum);
        memcpy(node->hash.power, weights->power[node->bytes], sizeof node->hash.power);
    } else if (node->kind == BRANCH) {
        const Hash *left = hash_of(weights, LEFT(node));
        node->hash = hash_join(left, hash_of(weights, RIGHT(node)));
    } else {
        node->hash = repeated(hash_of(weights, UNIT(node)), COUNT(node));
    }
    counters.hashes++;
    node->hashed = 1;
}

/* The sum of a node's first bytes, by Horner's rule on the way back up: one product a level. */
static void sum_of(const Weights *weights, Node *node, int64_t bytes, uint64_t sum[LANES]) {
    while (node->kind == BRANCH && bytes <= LEFT(node)->bytes) node = LEFT(node);
    if (bytes == node->bytes) {
        memcpy(sum, hash_of(weights, node)->sum, LANES * sizeof *sum);
        return;
    }
    counters.hashes++;
    if (node->kind == LEAF) {
        if (2 * bytes <= node->bytes) {
            kernel_sum(weights, DATA(node), 0, (int)bytes, sum);
            return;
        }
        /* The shorter side is hashed, and taken from the whole. */
        const Hash *whole = hash_of(weights, node);
        kernel_sum(weights, DATA(node), (int)bytes, (int)node->bytes, sum);
        for (int lane = 0; lane < LANES; lane++)
            sum[lane] = reduce(whole->sum[lane] + PRIME - sum[lane]);
        return;
    }
    Hash units;
    const Hash *before = &units;
    if (node->kind == BRANCH) {
        before = hash_of(weights, LEFT(node));
        sum_of(weights, RIGHT(node), bytes - LEFT(node)->bytes, sum);
    } else {
        units = repeated(hash_of(weights, UNIT(node)), bytes / UNIT(node)->bytes);
        sum_of(weights, UNIT(node), bytes % UNIT(node)->bytes, sum);
    }
    for (int lane = 0; lane < LANES; lane++)
        sum[lane] = multiply_add(before->power[lane], sum[lane], before->sum[lane]);
}

void prefix_hash(const Weights *weights, Node *node, int64_t bytes, uint64_t sum[LANES]) {
    sum_of(weights, node, bytes, sum);
}

/* Move down to the smallest node that holds all of [low, high). */
static inline void narrow(const Weights *weights, Cursor *cursor, int64_t low, int64_t high) {
    for (Node *node = cursor->node; node->kind != LEAF; node = cursor->node) {
        if (node->kind == BRANCH) {
            int64_t middle = cursor->start + LEFT(node)->bytes;
            if (high <= middle) {
                cursor->node = LEFT(node);
                continue;
            }
            if (low < middle) return;
            cursor->before = hash_join(&cursor->before, hash_of(weights, LEFT(node)));
            cursor->start = middle;
            cursor->node = RIGHT(node);
        } else {
            int64_t size = UNIT(node)->bytes, skipped = (low - cursor->start) / size;
            if ((high - 1 - cursor->start) / size != skipped) return;
            Hash units = repeated(hash_of(weights, UNIT(node)), skipped);
            cursor->before = hash_join(&cursor->before, &units);
            cursor->start += skipped * size;
            cursor->node = UNIT(node);
        }
    }
}

/* A boundary within a narrowed node that lies strictly between low and high. */
static inline int64_t pivot(const Cursor *cursor, int64_t low, int64_t high) {
    if (cursor->node->kind == BRANCH) return cursor->start + LEFT(cursor->node)->bytes;
    int64_t size = UNIT(cursor->node)->bytes;
    int64_t first = (low - cursor->start) / size, last = (high - 1 - cursor->start) / size;
    return cursor->start + (first + (last - first + 1) / 2) * size;
}

static inline int agree(const Weights *weights, const Cursor *a, const Cursor *b, int64_t end) {
    uint64_t ours[LANES], theirs[LANES];
    counters.comparisons++;
    sum_of(weights, a->node, end - a->start, ours);
    sum_of(weights, b->node, end - b->start, theirs);
    for (int lane = 0; lane < LANES; lane++)
        if (multiply_add(a->before.power[lane], ours[lane], a->before.sum[lane]) !=
            multiply_add(b->before.power[lane], theirs[lane], b->before.sum[lane]))
            return 0;
    return 1;
}

/* A binary search whose pivots are one rope's own boundaries, where its hashes are ready. Only the
   other rope then hashes part of a leaf, and its cursor keeps that descent short. */
int64_t prefix_common(const Weights *weights, Node *first, Node *second) {
    Cursor a = {first, 0, HASH_OF_NOTHING}, b = {second, 0, HASH_OF_NOTHING};
    int64_t low = 0, high = first->bytes < second->bytes ? first->bytes : second->bytes;
    /* One prompt most often extends the other. */
    if (first == second || !high || (high > LEAF_BYTES && agree(weights, &a, &b, high))) return high;
    for (;;) {
        narrow(weights, &a, low, high);
        narrow(weights, &b, low, high);
        if (a.node->kind == LEAF && b.node->kind == LEAF) break;
        int64_t middle = pivot(a.node->kind == LEAF ? &b : &a, low, high);
        if (agree(weights, &a, &b, middle))
            low = middle;
        else
            high = middle;
    }
    return low + prefix_mismatch(DATA(a.node) + (low - a.start), DATA(b.node) + (low - b.start),
                                 high - low);
}

int64_t prefix_mismatch(const uint8_t *a, const uint8_t *b, int64_t bytes) {
    int64_t at = 0;
    counters.comparisons++;
    while (at + 128 <= bytes && !memcmp(a + at, b + at, 128)) at += 128;
    while (at + 8 <= bytes && !memcmp(a + at, b + at, 8)) at += 8;
    while (at < bytes && a[at] == b[at]) at++;
    return at;
}
