/* Hashing the bytes of one leaf. */
#ifndef HASHROPE_KERNEL_H
#define HASHROPE_KERNEL_H

#include "field.h"

/* Larger leaves make an edit copy more; smaller ones make flattening and building slower.
   Tests build with tiny leaves, which force deep trees. */
#ifndef LEAF_BYTES
#define LEAF_BYTES 1024
#endif
#define LIMBS 4
#define VECTOR_BYTES 16

/* What each byte of a leaf is multiplied by. A token id is four bytes, whose weights are its own
   times 1, 2^8, 2^16 and 2^24, so one kernel serves both kinds of element. */
typedef struct {
    /* Each weight as four signed 16-bit digits, so that one instruction multiplies 16 bytes. */
    _Alignas(32) int16_t limbs[LANES * LIMBS][LEAF_BYTES + VECTOR_BYTES];
    /* The key to the power of the number of elements in so many bytes. */
    uint64_t power[LEAF_BYTES + 1][LANES];
} Weights;

void weights_fill(Weights *weights, const uint64_t key[LANES], int element_bytes);

/* Use the fastest kernel that this processor has, or the portable one. Returns its name. */
const char *kernel_choose(int portable);

/* The weighted sum of data[start:end], each byte weighted by its place in the leaf. */
void kernel_sum(const Weights *weights, const uint8_t *data, int start, int end, uint64_t *sum);

#endif
