#include "kernel.h"

#include <string.h>

/* A byte times a digit is under 2^23. The vector kernel spreads a leaf's products over eight
   32-bit totals, and the portable one widens its total after every 256. */
_Static_assert(LEAF_BYTES <= 1024 && LEAF_BYTES % 4 == 0, "a leaf's totals must fit 32 bits");

typedef void Kernel(const Weights *, const uint8_t *, int, int, int64_t totals[LANES * LIMBS]);

static void portable_kernel(const Weights *weights, const uint8_t *data, int start, int end,
                            int64_t totals[LANES * LIMBS]) {
    for (int row = 0; row < LANES * LIMBS; row++) {
        totals[row] = 0;
        for (int from = start; from < end; from += 256) {
            int to = end - from < 256 ? end : from + 256;
            int32_t total = 0;
            for (int i = from; i < to; i++) total += (int16_t)data[i] * weights->limbs[row][i];
            totals[row] += total;
        }
    }
}

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

AVX2 static inline void accumulate(__m256i *rows, const Weights *weights, int at, __m128i bytes) {
    __m256i wide = _mm256_cvtepu8_epi16(bytes);
#pragma GCC unroll 8
    for (int row = 0; row < LANES * LIMBS; row++) {
        __m256i digits = _mm256_loadu_si256((const __m256i *)&weights->limbs[row][at]);
        rows[row] = _mm256_add_epi32(rows[row], _mm256_madd_epi16(wide, digits));
    }
}

/* Of a row's eight totals, the sums of each two neighbours still fit 32 bits. */
AVX2 static inline void widen(const __m256i *rows, int64_t *totals) {
    __m256i sums = _mm256_setzero_si256();
    __m256 front = _mm256_castsi256_ps(_mm256_hadd_epi32(rows[0], rows[1]));
    __m256 back = _mm256_castsi256_ps(_mm256_hadd_epi32(rows[2], rows[3]));
    __m256 halves[2] = {_mm256_shuffle_ps(front, back, 0x88), _mm256_shuffle_ps(front, back, 0xDD)};
    for (int i = 0; i < 2; i++) {
        __m256i half = _mm256_castps_si256(halves[i]);
        sums = _mm256_add_epi64(sums, _mm256_cvtepi32_epi64(_mm256_castsi256_si128(half)));
        sums = _mm256_add_epi64(sums, _mm256_cvtepi32_epi64(_mm256_extracti128_si256(half, 1)));
    }
    _mm256_storeu_si256((__m256i *)totals, sums);
}

AVX2 static void avx2_kernel(const Weights *weights, const uint8_t *data, int start, int end,
                             int64_t totals[LANES * LIMBS]) {
    /* Sixteen zero bytes and then sixteen of ones: a window into it masks a vector's front. */
    static const int64_t KEEP[4] = {0, 0, -1, -1};
    if (end < VECTOR_BYTES) {
        portable_kernel(weights, data, start, end, totals);
        return;
    }
    __m256i rows[LANES * LIMBS] = {0};
    int at = start;
    for (; at + VECTOR_BYTES <= end; at += VECTOR_BYTES)
        accumulate(rows, weights, at, _mm_loadu_si128((const __m128i *)(data + at)));
    if (at < end) {
        /* The last vector overlaps the one before, so that nothing past the leaf is read. */
        __m128i last = _mm_loadu_si128((const __m128i *)(data + end - VECTOR_BYTES));
        __m128i fresh = _mm_loadu_si128((const __m128i *)((const char *)KEEP + (end - at)));
        accumulate(rows, weights, end - VECTOR_BYTES, _mm_and_si128(last, fresh));
    }
    widen(rows, totals);
    widen(rows + LIMBS, totals + LIMBS);
}
#endif

static Kernel *kernel = portable_kernel;

const char *kernel_choose(int portable) {
    kernel = portable_kernel;
#ifdef __x86_64__
    if (!portable && __builtin_cpu_supports("avx2")) {
        kernel = avx2_kernel;
        return "avx2";
    }
#endif
    (void)portable;
    return "portable";
}

void kernel_sum(const Weights *weights, const uint8_t *data, int start, int end, uint64_t *sum) {
    int64_t totals[LANES * LIMBS];
    kernel(weights, data, start, end, totals);
    for (int lane = 0; lane < LANES; lane++) {
        __int128 whole = 0;
        for (int limb = LIMBS - 1; limb >= 0; limb--)
            whole = whole * 65536 + totals[lane * LIMBS + limb];
        sum[lane] = reduce((unsigned __int128)whole);
    }
}

void weights_fill(Weights *weights, const uint64_t key[LANES], int element_bytes) {
    memset(weights, 0, sizeof *weights);
    for (int lane = 0; lane < LANES; lane++) {
        uint64_t power = 1;
        for (int at = 0; at <= LEAF_BYTES; at++) {
            int place = at % element_bytes;
            if (at && !place) power = multiply_add(power, key[lane], 0);
            weights->power[at][lane] = power;
            int64_t rest = (int64_t)multiply_add(power, UINT64_C(1) << (8 * place), 0);
            for (int limb = 0; limb < LIMBS; limb++) {
                int16_t digit = (int16_t)(rest & 0xFFFF);
                weights->limbs[lane * LIMBS + limb][at] = digit;
                rest = (rest - digit) >> 16;
            }
        }
    }
}
