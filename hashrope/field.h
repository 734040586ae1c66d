/* Arithmetic modulo the Mersenne prime 2^61 - 1, in two independent lanes. */
#ifndef HASHROPE_FIELD_H
#define HASHROPE_FIELD_H

#include <stdint.h>

#define PRIME ((UINT64_C(1) << 61) - 1)
#define LANES 2

/* Of a sequence s under the key x: sum = s[0] + s[1] x + s[2] x^2 + ..., and power = x^len. */
typedef struct {
    uint64_t sum[LANES], power[LANES];
} Hash;

static const Hash HASH_OF_NOTHING = {{0, 0}, {1, 1}};

/* For values below 2^122 - 2^61, which a product plus a residue is. */
static inline uint64_t reduce(unsigned __int128 value) {
    uint64_t folded = ((uint64_t)value & PRIME) + (uint64_t)(value >> 61);
    return folded >= PRIME ? folded - PRIME : folded;
}

static inline uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c) {
    return reduce((unsigned __int128)a * b + c);
}

/* The hash of one sequence followed by another. */
static inline Hash hash_join(const Hash *left, const Hash *right) {
    Hash both;
    for (int lane = 0; lane < LANES; lane++) {
        both.sum[lane] = multiply_add(left->power[lane], right->sum[lane], left->sum[lane]);
        both.power[lane] = multiply_add(left->power[lane], right->power[lane], 0);
    }
    return both;
}

#endif
