/* Counts of edges in the rows already coded. Over the page they tell the network which sensor and
 * binarizer it faces; around a step, the ridges' direction and quality. They cost no bits.
 *
 * Pixels are compared 64 at a time, as words. The work is inline so that a kernel does it with its
 * own instructions. The format fixes every number, the scales and offsets of the features too. */
#ifndef RDZ_TEXTURE_H
#define RDZ_TEXTURE_H

#include "codec/bilevel/context/shape.h"
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

enum {
    RDZ_WORD_BLOCKS = 8, /* a block is 8 columns */
    RDZ_LOCAL_REACH = 2, /* blocks on each side of a step's that count as local */
    RDZ_FADE_BITS = 4    /* a local count loses a sixteenth with each row */
};

/* The local counts. The last four compare pixels two apart, which looks past ragged edges. */
enum {
    RDZ_LOCAL_INK,
    RDZ_LOCAL_EDGES,
    RDZ_LOCAL_CORNERS,
    RDZ_LOCAL_THIN,
    RDZ_LOCAL_ACROSS,
    RDZ_LOCAL_DOWN,
    RDZ_LOCAL_FALLING,
    RDZ_LOCAL_RISING,
    RDZ_LOCAL_KINDS
};

typedef struct {
    int32_t across, down;             /* pixels that differ from the one right, or above */
    int32_t thin_across, thin_down;   /* from both sides */
    int32_t corners;                  /* where a run of `down` ends */
    int32_t odd_across, odd_down;     /* edges on a grid of 2 */
    int32_t block_across, block_down; /* and of 8 */
} rdz_page_counts;

typedef struct {
    size_t blocks;
    rdz_page_counts page;
    uint8_t page_features[RDZ_PAGE_FEATURES];
    uint16_t *local; /* by block and kind, from RDZ_LOCAL_REACH blocks left of the page; or NULL */
} rdz_texture;

ridgez_status rdz_texture_create(rdz_texture *texture, uint32_t width, bool local);
void rdz_texture_free(rdz_texture *texture);

/* Takes the page's counts after a row, and works out its features. */
void rdz_texture_set_page(rdz_texture *texture, rdz_page_counts page);

/* The set bits of a word. Without an instruction for it, the compiler's own count is a
 * slow call. */
RDZ_INLINE int32_t rdz_count_bits(uint64_t bits)
{
#ifdef RDZ_VECTOR_KERNEL
    return __builtin_popcountll(bits);
#else
    return rdz_sum_bytes(rdz_count_by_byte(bits));
#endif
}

/* 64 pixels of a row, and their neighbours on each side. */
typedef struct {
    uint64_t here, left, right;
} rdz_word;

RDZ_INLINE rdz_word rdz_word_at(const uint8_t *bytes)
{
    uint64_t here = rdz_bits_at(bytes, 0, 64);
    return (rdz_word){here, here >> 1 | (uint64_t)bytes[-1] << 63, here << 1 | bytes[8] >> 7};
}

/* `rows` are row y and the two above it. */
RDZ_INLINE void rdz_add_to_page(rdz_page_counts *page, const rdz_word *rows, uint64_t inside,
                                uint32_t y)
{
    rdz_word a = rows[0], b = rows[1];
    uint64_t across = (a.here ^ a.right) & inside, down = (a.here ^ b.here) & inside;
    int32_t downs = rdz_count_bits(down);
    page->across += rdz_count_bits(across);
    page->down += downs;
    page->thin_across += rdz_count_bits(across & (a.here ^ a.left));
    page->thin_down += rdz_count_bits(down & (b.here ^ rows[2].here));
    page->corners += rdz_count_bits((down ^ a.right ^ b.right) & inside);
    page->odd_across += rdz_count_bits(across & 0x55 * RDZ_EACH_BYTE);
    page->block_across += rdz_count_bits(across & RDZ_EACH_BYTE);
    page->odd_down += y % 2 ? downs : 0;
    page->block_down += y % 8 ? 0 : downs;
}

/* A byte of a word is a block. The loops have shapes that compilers turn into vector code. */
RDZ_INLINE void rdz_add_to_blocks(uint16_t *sums, const rdz_word *rows, uint64_t inside)
{
    rdz_word a = rows[0], b = rows[1], c = rows[2];
    uint64_t across = a.here ^ a.right, down = a.here ^ b.here;
    const uint64_t marks[RDZ_LOCAL_KINDS] = {
        [RDZ_LOCAL_INK] = a.here,
        [RDZ_LOCAL_EDGES] = across,
        [RDZ_LOCAL_CORNERS] = down ^ a.right ^ b.right,
        [RDZ_LOCAL_THIN] = across & (a.here ^ a.left),
        [RDZ_LOCAL_ACROSS] = a.left ^ a.right,
        [RDZ_LOCAL_DOWN] = a.here ^ c.here,
        [RDZ_LOCAL_FALLING] = a.right ^ c.left,
        [RDZ_LOCAL_RISING] = a.left ^ c.right,
    };
    uint64_t counts[RDZ_LOCAL_KINDS];
    for (size_t kind = 0; kind < RDZ_LOCAL_KINDS; kind++)
        counts[kind] = rdz_count_by_byte(rdz_big_endian(marks[kind] & inside));
    counts[RDZ_LOCAL_EDGES] += rdz_count_by_byte(rdz_big_endian(down & inside));
    counts[RDZ_LOCAL_THIN] += rdz_count_by_byte(rdz_big_endian(down & (b.here ^ c.here) & inside));
    const uint8_t *by_kind = (const uint8_t *)counts;
    uint8_t by_block[RDZ_WORD_BLOCKS * RDZ_LOCAL_KINDS];
    for (size_t block = 0; block < RDZ_WORD_BLOCKS; block++) {
        RDZ_UNROLLED
        for (size_t kind = 0; kind < RDZ_LOCAL_KINDS; kind++)
            by_block[block * RDZ_LOCAL_KINDS + kind] = by_kind[kind * RDZ_WORD_BLOCKS + block];
    }
    for (size_t i = 0; i < sizeof by_block; i++)
        sums[i] = (uint16_t)(sums[i] - (sums[i] >> RDZ_FADE_BITS) + (by_block[i] << RDZ_FADE_BITS));
}

/* Row y and the two above it, packed, with margins of at least 9 bytes. */
RDZ_INLINE void rdz_texture_add_row(rdz_texture *texture, uint8_t *const *rows, uint32_t y)
{
    rdz_page_counts page = texture->page;
    for (size_t first = 0; first < texture->blocks; first += RDZ_WORD_BLOCKS) {
        size_t rest = texture->blocks - first,
               spare = rest < RDZ_WORD_BLOCKS ? RDZ_WORD_BLOCKS - rest : 0;
        const rdz_word words[] = {rdz_word_at(rows[0] + first), rdz_word_at(rows[1] + first),
                                  rdz_word_at(rows[2] + first)};
        uint64_t inside = UINT64_MAX << 8 * spare;
        rdz_add_to_page(&page, words, inside, y);
        if (texture->local)
            rdz_add_to_blocks(texture->local + (RDZ_LOCAL_REACH + first) * RDZ_LOCAL_KINDS, words,
                              inside);
    }
    rdz_texture_set_page(texture, page);
}

/* Writes RDZ_LOCAL_FEATURES for the surroundings of a block. */
RDZ_INLINE void rdz_texture_local_features(const rdz_texture *texture, size_t block,
                                           uint8_t *features)
{
    const size_t next = RDZ_LOCAL_KINDS;
    const uint16_t *counts = texture->local + block * next;
    /* Over the five blocks, and over the two right ones less the two left ones. */
    uint16_t sum[RDZ_LOCAL_KINDS];
    int16_t rise[RDZ_LOCAL_KINDS];
    for (size_t kind = 0; kind < RDZ_LOCAL_KINDS; kind++, counts++) {
        uint16_t left = (uint16_t)(counts[0] + counts[next]),
                 right = (uint16_t)(counts[3 * next] + counts[4 * next]);
        sum[kind] = (uint16_t)(left + counts[2 * next] + right) >> RDZ_FADE_BITS;
        rise[kind] = (int16_t)(right - left);
    }
    int32_t edges = sum[RDZ_LOCAL_EDGES] + 16;
    int32_t across = sum[RDZ_LOCAL_ACROSS] * sum[RDZ_LOCAL_ACROSS],
            down = sum[RDZ_LOCAL_DOWN] * sum[RDZ_LOCAL_DOWN];
    int32_t falling = sum[RDZ_LOCAL_FALLING] * sum[RDZ_LOCAL_FALLING],
            rising = sum[RDZ_LOCAL_RISING] * sum[RDZ_LOCAL_RISING];
    int32_t strength = across + down + 200;
    const int32_t values[RDZ_LOCAL_FEATURES] = {
        /* How dark it is, and how dense the ridges are. */
        sum[RDZ_LOCAL_INK] / 5,
        edges / 4,
        /* The cosine and sine of twice their direction. */
        RDZ_MID_INPUT + 64 * (across - down) / strength,
        RDZ_MID_INPUT + 32 * (falling - rising) / strength,
        /* How ragged they are. */
        128 * sum[RDZ_LOCAL_CORNERS] / edges,
        1000 * sum[RDZ_LOCAL_THIN] / edges,
        /* How the darkness and the direction change towards the right. */
        RDZ_MID_INPUT + rise[RDZ_LOCAL_INK] / 48,
        RDZ_MID_INPUT + (rise[RDZ_LOCAL_ACROSS] - rise[RDZ_LOCAL_DOWN]) / 32,
    };
    uint64_t packed = 0; /* the network could not read eight separate bytes back so soon */
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_LOCAL_FEATURES; i++)
        packed = packed << 8 | (uint8_t)rdz_clamp(values[i], 0, RDZ_MAX_INPUT);
    packed = rdz_big_endian(packed);
    memcpy(features, &packed, RDZ_LOCAL_FEATURES);
}

#endif
