/* Counts of edges in the rows already coded. */
#include "codec/model/texture.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"

#include <stdlib.h>

enum {
    WORD_BLOCKS = 8,
    REACH = 2,            /* blocks on each side of a step's that count as local */
    FADE_BITS = 4,        /* a local count loses a sixteenth with each row */
    PAGE_MEMORY = 1 << 16 /* edges; about two prints' worth */
};

/* The last four compare pixels two apart, which looks past ragged edges. */
enum {
    INK,
    EDGES,
    CORNERS,
    THIN,
    ACROSS,
    DOWN,
    FALLING,
    RISING,
    KINDS
};

struct rdz_local_counts {
    uint16_t of[KINDS];
};

/* 64 pixels of a row, and their neighbours on each side. */
typedef struct {
    uint64_t here, left, right;
} word;

static inline word word_at(const uint8_t *bytes)
{
    uint64_t here = rdz_bits_at(bytes, 0, 64);
    return (word){here, here >> 1 | (uint64_t)bytes[-1] << 63, here << 1 | bytes[8] >> 7};
}

static int32_t count(uint64_t bits)
{
    return rdz_sum_bytes(rdz_count_by_byte(bits));
}

static uint8_t level(int32_t value)
{
    return (uint8_t)rdz_clamp(value, 0, RDZ_MAX_INPUT);
}

static void set_page_features(rdz_texture *texture)
{
    const rdz_page_counts c = texture->page;
    const int32_t few = 64, some = 512; /* keep the first rows from swinging the ratios */
    int32_t edges = c.across + c.down + few;
    uint8_t *features = texture->page_features;
    features[0] = level(1200 * c.thin_across / (c.across + few));
    features[1] = level(1200 * c.thin_down / (c.down + few));
    features[2] = level(260 * c.corners / edges - 100);
    features[3] = level(RDZ_MID_INPUT + 128 * (c.across - c.down) / edges);
    features[4] = level(RDZ_MID_INPUT + 400 * (2 * c.odd_across - c.across) / (c.across + some));
    features[5] = level(RDZ_MID_INPUT + 400 * (2 * c.odd_down - c.down) / (c.down + some));
    features[6] = level(RDZ_MID_INPUT + 100 * (8 * c.block_across - c.across) / (c.across + some));
    features[7] = level(RDZ_MID_INPUT + 100 * (8 * c.block_down - c.down) / (c.down + some));
}

ridgez_status rdz_texture_create(rdz_texture *texture, uint32_t width, bool local)
{
    *texture = (rdz_texture){.blocks = (width + 7) / 8};
    set_page_features(texture);
    /* The kernels may ask about the block after the last. */
    if (local)
        texture->local = calloc(texture->blocks + 2 * REACH + 1, sizeof *texture->local);
    return local && !texture->local ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}

void rdz_texture_free(rdz_texture *texture)
{
    free(texture->local);
    *texture = (rdz_texture){0};
}

static void add_to_page(rdz_page_counts *page, const word *rows, uint64_t inside, uint32_t y)
{
    word a = rows[0], b = rows[1];
    uint64_t across = (a.here ^ a.right) & inside, down = (a.here ^ b.here) & inside;
    uint64_t corners = (down ^ a.right ^ b.right) & inside;
    if (!(across | down | corners))
        return;
    int32_t downs = count(down);
    page->across += count(across);
    page->down += downs;
    page->thin_across += count(across & (a.here ^ a.left));
    page->thin_down += count(down & (b.here ^ rows[2].here));
    page->corners += count(corners);
    page->odd_across += count(across & 0x55 * RDZ_EACH_BYTE);
    page->block_across += rdz_sum_bytes(across & RDZ_EACH_BYTE);
    page->odd_down += y % 2 ? downs : 0;
    page->block_down += y % 8 ? 0 : downs;
}

static void add_to_blocks(struct rdz_local_counts *blocks, size_t used, const word *rows)
{
    word a = rows[0], b = rows[1], c = rows[2];
    uint64_t across = a.here ^ a.right, down = a.here ^ b.here;
    const uint64_t counts[KINDS] = {
        [INK] = rdz_count_by_byte(a.here),
        [EDGES] = rdz_count_by_byte(across) + rdz_count_by_byte(down),
        [CORNERS] = rdz_count_by_byte(down ^ a.right ^ b.right),
        [THIN] = rdz_count_by_byte(across & (a.here ^ a.left)) +
                 rdz_count_by_byte(down & (b.here ^ c.here)),
        [ACROSS] = rdz_count_by_byte(a.left ^ a.right),
        [DOWN] = rdz_count_by_byte(a.here ^ c.here),
        [FALLING] = rdz_count_by_byte(a.right ^ c.left),
        [RISING] = rdz_count_by_byte(a.left ^ c.right),
    };
    for (size_t block = 0; block < used; block++) {
        uint16_t *sums = blocks[block].of;
        for (size_t kind = 0; kind < KINDS; kind++) {
            uint8_t fresh = (uint8_t)(counts[kind] >> 8 * (WORD_BLOCKS - 1 - block));
            sums[kind] = (uint16_t)(sums[kind] - (sums[kind] >> FADE_BITS) + (fresh << FADE_BITS));
        }
    }
}

static void halve(rdz_page_counts *c)
{
    *c = (rdz_page_counts){c->across / 2,    c->down / 2,         c->thin_across / 2,
                           c->thin_down / 2, c->corners / 2,      c->odd_across / 2,
                           c->odd_down / 2,  c->block_across / 2, c->block_down / 2};
}

void rdz_texture_add_row(rdz_texture *texture, uint8_t *const *rows, uint32_t y)
{
    rdz_page_counts page = texture->page;
    for (size_t first = 0; first < texture->blocks; first += WORD_BLOCKS) {
        size_t rest = texture->blocks - first, used = rest < WORD_BLOCKS ? rest : WORD_BLOCKS;
        const word words[] = {word_at(rows[0] + first), word_at(rows[1] + first),
                              word_at(rows[2] + first)};
        add_to_page(&page, words, UINT64_MAX << 8 * (WORD_BLOCKS - used), y);
        if (texture->local)
            add_to_blocks(texture->local + REACH + first, used, words);
    }
    while (page.across + page.down > PAGE_MEMORY)
        halve(&page);
    texture->page = page;
    set_page_features(texture);
}

static int32_t steepness(const struct rdz_local_counts *block)
{
    return block->of[ACROSS] - block->of[DOWN];
}

void rdz_texture_local_features(const rdz_texture *texture, size_t block, uint8_t *features)
{
    const struct rdz_local_counts *b = texture->local + block;
    uint16_t s[KINDS];
    for (size_t k = 0; k < KINDS; k++)
        s[k] =
            (uint16_t)(b[0].of[k] + b[1].of[k] + b[2].of[k] + b[3].of[k] + b[4].of[k]) >> FADE_BITS;
    int32_t edges = s[EDGES] + 16, across = s[ACROSS] * s[ACROSS], down = s[DOWN] * s[DOWN];
    int32_t slant = s[FALLING] * s[FALLING] - s[RISING] * s[RISING], norm = across + down + 200;
    int32_t darker = b[3].of[INK] + b[4].of[INK] - b[0].of[INK] - b[1].of[INK];
    int32_t turn = steepness(b + 3) + steepness(b + 4) - steepness(b) - steepness(b + 1);
    features[0] = level(s[INK] / 5);
    features[1] = level(edges / 4);
    features[2] = level(RDZ_MID_INPUT + 64 * (across - down) / norm);
    features[3] = level(RDZ_MID_INPUT + 32 * slant / norm);
    features[4] = level(128 * s[CORNERS] / edges);
    features[5] = level(1000 * s[THIN] / edges);
    features[6] = level(RDZ_MID_INPUT + darker / 48);
    features[7] = level(RDZ_MID_INPUT + turn / 32);
}
