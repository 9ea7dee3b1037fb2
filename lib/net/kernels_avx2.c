/* The kernels for AVX2. Only this file is compiled with -mavx2. */
#include "lib/net/kernels.h"

#include <immintrin.h>
#include <string.h>

/* Loops over vectors must unroll for their sums to stay in registers. */
#define UNROLLED _Pragma("GCC unroll 8")
#define INLINE static inline __attribute__((always_inline))

enum {
    INTS = 8,    /* in a vector */
    SHORTS = 16, /* in a vector */
    BLOCK_VECTORS = RDZ_UNIT_BLOCK / INTS,
    MAX_SPAN = 6 /* vectors of sums held in registers */
};

INLINE __m256i load(const void *address)
{
    return _mm256_loadu_si256(address);
}

/* Packing works within each half of a vector; this puts the quarters back in order. */
INLINE __m256i interleave_halves(__m256i packed)
{
    return _mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0));
}

INLINE void multiply(const rdz_dense *dense, const uint8_t *inputs, __m256i *sums)
{
    const __m256i *weights = (const __m256i *)dense->weights, ones = _mm256_set1_epi16(1);
    size_t quads = dense->quads, units = dense->units;
    for (size_t first = 0; first < units; first += RDZ_UNIT_BLOCK) {
        __m256i block[BLOCK_VECTORS];
        UNROLLED for (size_t i = 0; i < BLOCK_VECTORS; i++) block[i] =
            load(dense->biases + first + i * INTS);
        _Pragma("GCC unroll 4") for (size_t quad = 0; quad < quads;
                                     quad++, weights += BLOCK_VECTORS)
        {
            int32_t four;
            memcpy(&four, inputs + quad * RDZ_QUAD, sizeof four);
            __m256i in = _mm256_set1_epi32(four);
            UNROLLED for (size_t i = 0; i < BLOCK_VECTORS; i++) block[i] = _mm256_add_epi32(
                block[i], _mm256_madd_epi16(_mm256_maddubs_epi16(in, weights[i]), ones));
        }
        UNROLLED for (size_t i = 0; i < BLOCK_VECTORS; i += 2) *sums++ =
            interleave_halves(_mm256_packs_epi32(_mm256_srai_epi32(block[i], RDZ_WEIGHT_BITS),
                                                 _mm256_srai_epi32(block[i + 1], RDZ_WEIGHT_BITS)));
    }
}

INLINE void add_span(const rdz_net *net, const uint32_t *lines, size_t vectors, size_t first,
                     size_t span, __m256i *sums)
{
    __m256i held[MAX_SPAN];
    UNROLLED for (size_t i = 0; i < span; i++) held[i] = sums[first + i];
    const __m256i *tables = (const __m256i *)net->tables + first;
    for (const uint32_t *end = lines + net->line_count; lines < end; lines++) {
        uint32_t bits = *lines;
        UNROLLED for (unsigned chunk = 0; chunk < RDZ_CHUNKS_PER_LINE; chunk++)
        {
            const __m256i *row = tables + rdz_table_row(chunk, bits) * vectors;
            UNROLLED for (size_t i = 0; i < span; i++) held[i] = _mm256_add_epi16(held[i], row[i]);
        }
        tables += RDZ_CHUNKS_PER_LINE * RDZ_TABLE_ROWS * vectors;
    }
    UNROLLED for (size_t i = 0; i < span; i++) sums[first + i] = held[i];
}

INLINE void add_lines(const rdz_net *net, const uint32_t *lines, __m256i *sums)
{
    size_t vectors = net->layers[0].units / SHORTS, first = 0;
    /* The usual width gets code of its own, with constant strides. */
    if (vectors == 4) {
        add_span(net, lines, 4, 0, 4, sums);
        return;
    }
    for (; vectors - first >= MAX_SPAN; first += MAX_SPAN)
        add_span(net, lines, vectors, first, MAX_SPAN, sums);
    for (; first < vectors; first += 2)
        add_span(net, lines, vectors, first, 2, sums);
}

INLINE void activate(const __m256i *sums, size_t count, int shift, __m256i *activations)
{
    for (size_t i = 0; i < count / RDZ_UNIT_BLOCK; i++) {
        __m256i packed = _mm256_packs_epi16(_mm256_srai_epi16(sums[2 * i], shift),
                                            _mm256_srai_epi16(sums[2 * i + 1], shift));
        activations[i] = interleave_halves(_mm256_max_epi8(packed, _mm256_setzero_si256()));
    }
}

static void forward(const rdz_net *net, const rdz_net_input *input, uint32_t *features)
{
    __m256i sums[RDZ_MAX_UNITS / SHORTS], activations[RDZ_MAX_UNITS / RDZ_UNIT_BLOCK];
    const uint8_t *bytes = (const uint8_t *)activations;
    multiply(net->layers, input->levels, sums);
    add_lines(net, input->lines, sums);
    activate(sums, net->layers[0].units, RDZ_WEIGHT_BITS - RDZ_ACTIVATION_BITS, activations);
    for (unsigned i = 1; i < net->layer_count; i++) {
        multiply(net->layers + i, bytes, sums);
        activate(sums, net->layers[i].units, 0, activations);
    }
    for (size_t i = 0, count = rdz_net_features(net); i < count; i += INTS) {
        __m256i wide = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(bytes + i)));
        _mm256_storeu_si256((__m256i *)(features + i), _mm256_slli_epi32(wide, RDZ_HALF_BITS));
    }
}

/* A feature's low half is zero, so one multiply-add gives the product of the high halves. */
static int32_t dot(const uint32_t *weights, const uint32_t *features, unsigned count)
{
    __m256i sum = _mm256_setzero_si256();
    for (size_t first = 0; first < count; first += RDZ_UNIT_BLOCK) {
        UNROLLED for (size_t i = 0; i < RDZ_UNIT_BLOCK; i += INTS) sum = _mm256_add_epi32(
            sum, _mm256_madd_epi16(load(weights + first + i), load(features + first + i)));
    }
    __m128i four = _mm_add_epi32(_mm256_castsi256_si128(sum), _mm256_extracti128_si256(sum, 1));
    __m128i two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
    return _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_srli_epi64(two, 32)));
}

static void learn(uint32_t *weights, const uint32_t *features, unsigned count, int16_t gain)
{
    __m256i gains = _mm256_set1_epi16(gain);
    for (size_t first = 0; first < count; first += RDZ_UNIT_BLOCK) {
        UNROLLED for (size_t i = 0; i < RDZ_UNIT_BLOCK; i += INTS)
        {
            __m256i change = _mm256_madd_epi16(load(features + first + i), gains);
            _mm256_storeu_si256((__m256i *)(weights + first + i),
                                _mm256_add_epi32(load(weights + first + i), change));
        }
    }
}

const rdz_kernels rdz_kernels_avx2 = {forward, dot, learn};
