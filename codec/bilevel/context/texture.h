/* The page features and the local features, which come from counts of edges in the finished rows.
 *
 * Counts over the whole page tell the network which kind of sensor and binarizer it faces. Counts
 * in the blocks of columns around a step, which fade from row to row, tell it the direction and the
 * quality of the ridges there. A decoder repeats the counting, so it costs no bits.
 *
 * Pixels are compared 64 at a time, as words. The work is inline so that a kernel does it with its
 * own instructions. The format fixes every number, including the scales and offsets that fit the
 * features into an input's range. */
#ifndef RDZ_TEXTURE_H
#define RDZ_TEXTURE_H

#include "codec/bilevel/context/shape.h"
#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

enum {
    RDZ_BLOCK_COLUMNS = 8, /* so a block is one byte of a packed row */
    RDZ_WORD_BLOCKS = 8,
    RDZ_LOCAL_REACH = 2, /* blocks on each side of a step's own that count as local */
    RDZ_FADE_BITS = 4    /* a local count has so many fraction bits, and loses a 16th each row */
};

/* The page features, in order. */
enum {
    /* How noisy the binarizer is. */
    RDZ_PAGE_THIN_ACROSS,
    RDZ_PAGE_THIN_DOWN,
    RDZ_PAGE_CORNERS,
    /* Whether upright edges are more common than level ones. */
    RDZ_PAGE_UPRIGHT,
    /* Whether edges favour every second column or row, as they do after scaling. */
    RDZ_PAGE_ODD_ACROSS,
    RDZ_PAGE_ODD_DOWN,
    /* Whether they favour every eighth, as they do after work by blocks. */
    RDZ_PAGE_BLOCK_ACROSS,
    RDZ_PAGE_BLOCK_DOWN
};

/* The local features, in order. */
enum {
    RDZ_LOCAL_DARKNESS,
    RDZ_LOCAL_DENSITY, /* of the ridges */
    RDZ_LOCAL_COSINE,  /* of twice their angle */
    RDZ_LOCAL_SINE,
    RDZ_LOCAL_CORNERS, /* this and the next say how ragged they are */
    RDZ_LOCAL_THIN,
    RDZ_LOCAL_DARKNESS_CHANGE, /* towards the right */
    RDZ_LOCAL_DIRECTION_CHANGE
};

/* The counts that each block keeps. */
enum {
    RDZ_TALLY_INK,
    RDZ_TALLY_EDGE,
    RDZ_TALLY_CORNER,
    RDZ_TALLY_THIN,
    /* These count differences between pixels two apart, which looks past ragged edges. */
    RDZ_TALLY_WIDE_X,
    RDZ_TALLY_WIDE_Y,
    RDZ_TALLY_FALLING,
    RDZ_TALLY_RISING,
    RDZ_TALLIES
};

/* The counts that the page keeps. A pixel has an edge "across" if it differs from the one to its
 * right, and "down" if it differs from the one above. */
typedef struct {
    int32_t across, down;
    int32_t thin_across, thin_down;   /* two such edges, one pixel apart */
    int32_t corners;                  /* where a level edge begins or ends */
    int32_t odd_across, odd_down;     /* edges on a grid of 2 */
    int32_t block_across, block_down; /* edges on a grid of 8 */
} rdz_page_counts;

typedef struct {
    size_t blocks; /* in a row */
    rdz_page_counts page;
    uint8_t page_features[RDZ_PAGE_FEATURES];
    /* RDZ_TALLIES for each block, from RDZ_LOCAL_REACH blocks left of the page. NULL if the shape
     * has no local features. */
    uint16_t *tallies;
} rdz_texture;

ridgez_status rdz_texture_create(rdz_texture *texture, uint32_t width, bool local);
void rdz_texture_free(rdz_texture *texture);

/* Takes the page's counts after a row, and works out its features. */
void rdz_texture_set_page(rdz_texture *texture, rdz_page_counts page);

/* 64 pixels of a row, the first in the top bit. `left` and `right` have each pixel's neighbour in
 * that pixel's bit. */
typedef struct {
    uint64_t here, left, right;
} rdz_pixel_word;

RDZ_INLINE rdz_pixel_word rdz_pixel_word_at(const uint8_t *bytes)
{
    uint64_t here = rdz_bits_at(bytes, 0, 64);
    return (rdz_pixel_word){.here = here,
                            .left = here >> 1 | (uint64_t)bytes[-1] << 63,
                            .right = here << 1 | bytes[8] >> 7};
}

/* `words` are from row y and the two rows above it. `inside` masks the blocks of the page. */
RDZ_INLINE void rdz_add_to_page(rdz_page_counts *page, const rdz_pixel_word *words, uint64_t inside,
                                uint32_t y)
{
    const uint64_t odd_columns = 0x55 * RDZ_EACH_BYTE;
    const uint64_t last_columns_of_blocks = RDZ_EACH_BYTE;
    const rdz_pixel_word row = words[0];
    const rdz_pixel_word up = words[1];
    uint64_t across = (row.here ^ row.right) & inside;
    uint64_t down = (row.here ^ up.here) & inside;
    int32_t downs = rdz_count_bits(down);
    page->across += rdz_count_bits(across);
    page->down += downs;
    page->thin_across += rdz_count_bits(across & (row.here ^ row.left));
    page->thin_down += rdz_count_bits(down & (up.here ^ words[2].here));
    page->corners += rdz_count_bits((down ^ row.right ^ up.right) & inside);
    page->odd_across += rdz_count_bits(across & odd_columns);
    page->block_across += rdz_count_bits(across & last_columns_of_blocks);
    page->odd_down += y % 2 == 1 ? downs : 0;
    page->block_down += y % 8 == 0 ? downs : 0;
}

/* The number of marks in each block of a word, a byte for each, with the first block first in
 * memory. */
RDZ_INLINE uint64_t rdz_count_by_block(uint64_t marks)
{
    return rdz_count_by_byte(rdz_big_endian(marks));
}

/* Like rdz_add_to_page, for the tallies of the word's eight blocks. The loops have shapes that
 * compilers turn into vector code. */
RDZ_INLINE void rdz_add_to_blocks(uint16_t *tallies, const rdz_pixel_word *words, uint64_t inside)
{
    const rdz_pixel_word row = words[0];
    const rdz_pixel_word up = words[1];
    const rdz_pixel_word two_up = words[2];
    uint64_t across = row.here ^ row.right;
    uint64_t down = row.here ^ up.here;
    const uint64_t marks[RDZ_TALLIES] = {
        [RDZ_TALLY_INK] = row.here,
        [RDZ_TALLY_EDGE] = across,
        [RDZ_TALLY_CORNER] = down ^ row.right ^ up.right,
        [RDZ_TALLY_THIN] = across & (row.here ^ row.left),
        [RDZ_TALLY_WIDE_X] = row.left ^ row.right,
        [RDZ_TALLY_WIDE_Y] = row.here ^ two_up.here,
        [RDZ_TALLY_FALLING] = row.right ^ two_up.left,
        [RDZ_TALLY_RISING] = row.left ^ two_up.right,
    };
    uint64_t counts[RDZ_TALLIES];
    for (size_t kind = 0; kind < RDZ_TALLIES; kind++)
        counts[kind] = rdz_count_by_block(marks[kind] & inside);
    /* These two count along both axes. */
    counts[RDZ_TALLY_EDGE] += rdz_count_by_block(down & inside);
    counts[RDZ_TALLY_THIN] += rdz_count_by_block(down & (up.here ^ two_up.here) & inside);

    const uint8_t *by_kind = (const uint8_t *)counts;
    uint8_t by_block[RDZ_WORD_BLOCKS * RDZ_TALLIES];
    for (size_t block = 0; block < RDZ_WORD_BLOCKS; block++) {
        RDZ_UNROLLED
        for (size_t kind = 0; kind < RDZ_TALLIES; kind++)
            by_block[block * RDZ_TALLIES + kind] = by_kind[kind * RDZ_WORD_BLOCKS + block];
    }
    for (size_t i = 0; i < sizeof by_block; i++) {
        int faded = tallies[i] - (tallies[i] >> RDZ_FADE_BITS);
        tallies[i] = (uint16_t)(faded + (by_block[i] << RDZ_FADE_BITS));
    }
}

/* Counts the finished row y. `rows` are that row and the two above it, packed, with margins of at
 * least 9 bytes. */
RDZ_INLINE void rdz_texture_add_row(rdz_texture *texture, uint8_t *const *rows, uint32_t y)
{
    rdz_page_counts page = texture->page;
    for (size_t first = 0; first < texture->blocks; first += RDZ_WORD_BLOCKS) {
        size_t blocks_left = texture->blocks - first;
        size_t blocks_outside = blocks_left < RDZ_WORD_BLOCKS ? RDZ_WORD_BLOCKS - blocks_left : 0;
        const rdz_pixel_word words[] = {rdz_pixel_word_at(rows[0] + first),
                                        rdz_pixel_word_at(rows[1] + first),
                                        rdz_pixel_word_at(rows[2] + first)};
        uint64_t inside = UINT64_MAX << RDZ_BLOCK_COLUMNS * blocks_outside;
        rdz_add_to_page(&page, words, inside, y);
        if (texture->tallies)
            rdz_add_to_blocks(texture->tallies + (RDZ_LOCAL_REACH + first) * RDZ_TALLIES, words,
                              inside);
    }
    rdz_texture_set_page(texture, page);
}

/* Writes the local features, from the five blocks around this one. */
RDZ_INLINE void rdz_texture_local_features(const rdz_texture *texture, size_t block,
                                           uint8_t *features)
{
    enum {
        /* These keep the ratios below from swinging where there are few edges. */
        LEAST_EDGES = 16,
        LEAST_STRENGTH = 200
    };
    const size_t next = RDZ_TALLIES; /* from a block's tally to the next block's */
    const uint16_t *tally = texture->tallies + block * next;
    uint16_t sum[RDZ_TALLIES];
    int16_t change[RDZ_TALLIES]; /* the two blocks on the right, less the two on the left */
    for (size_t kind = 0; kind < RDZ_TALLIES; kind++, tally++) {
        uint16_t left = (uint16_t)(tally[0] + tally[next]);
        uint16_t right = (uint16_t)(tally[3 * next] + tally[4 * next]);
        sum[kind] = (uint16_t)(left + tally[2 * next] + right) >> RDZ_FADE_BITS;
        change[kind] = (int16_t)(right - left);
    }
    int32_t edges = sum[RDZ_TALLY_EDGE] + LEAST_EDGES;
    /* The squared gradient along each of four directions. */
    int32_t across = sum[RDZ_TALLY_WIDE_X] * sum[RDZ_TALLY_WIDE_X];
    int32_t down = sum[RDZ_TALLY_WIDE_Y] * sum[RDZ_TALLY_WIDE_Y];
    int32_t falling = sum[RDZ_TALLY_FALLING] * sum[RDZ_TALLY_FALLING];
    int32_t rising = sum[RDZ_TALLY_RISING] * sum[RDZ_TALLY_RISING];
    int32_t strength = across + down + LEAST_STRENGTH;
    const int32_t values[RDZ_LOCAL_FEATURES] = {
        [RDZ_LOCAL_DARKNESS] = sum[RDZ_TALLY_INK] / 5,
        [RDZ_LOCAL_DENSITY] = edges / 4,
        [RDZ_LOCAL_COSINE] = RDZ_MID_INPUT + 64 * (across - down) / strength,
        [RDZ_LOCAL_SINE] = RDZ_MID_INPUT + 32 * (falling - rising) / strength,
        [RDZ_LOCAL_CORNERS] = 128 * sum[RDZ_TALLY_CORNER] / edges,
        [RDZ_LOCAL_THIN] = 1000 * sum[RDZ_TALLY_THIN] / edges,
        [RDZ_LOCAL_DARKNESS_CHANGE] = RDZ_MID_INPUT + change[RDZ_TALLY_INK] / 48,
        [RDZ_LOCAL_DIRECTION_CHANGE] =
            RDZ_MID_INPUT + (change[RDZ_TALLY_WIDE_X] - change[RDZ_TALLY_WIDE_Y]) / 32,
    };
    /* The network reads these at once, several in one load. A CPU stalls on such a load after
     * separate stores of bytes, so they are stored as one word. */
    uint64_t packed = 0;
    RDZ_UNROLLED
    for (size_t i = 0; i < RDZ_LOCAL_FEATURES; i++)
        packed = packed << 8 | (uint8_t)rdz_clamp(values[i], 0, RDZ_MAX_INPUT);
    packed = rdz_big_endian(packed);
    memcpy(features, &packed, RDZ_LOCAL_FEATURES);
}

#endif
