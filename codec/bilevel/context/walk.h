/* The one walk over a page's pixels, in raster order.
 *
 * Its caller tells it each pixel once that is coded, and asks it for the next step's context and
 * features. Encoding, decoding, measuring and training all use it, so they cannot drift apart. It
 * knows only the pixels that it was told, so no context can look ahead.
 *
 * Many functions take the walk's shape again, so that a tuned loop can pass a constant one. */
#ifndef RDZ_WALK_H
#define RDZ_WALK_H

#include "codec/bilevel/context/given.h"
#include "codec/bilevel/context/map.h"
#include "codec/bilevel/context/match.h"
#include "codec/bilevel/context/residual.h"
#include "codec/bilevel/context/texture.h"
#include "lib/base/bitmap.h"

#include <ridgez_omap.h>
#include <string.h>

/* What is known of a page before its first pixel. */
typedef struct {
    uint32_t width, height;
    const rdz_omap *map;           /* the coded one; zeroed if the page has none */
    const rdz_omap *given_map;     /* for a shape that needs one */
    const rdz_warped *reference;   /* for a channel model */
    int32_t deform;                /* the reach of the deformation search, in pixels */
    const ridgez_monitor *monitor; /* hears of the rows as they are coded; may be NULL */
} rdz_scene;

/* A step is blank if its whole context has one colour. Its kind is a sum of these. */
enum {
    RDZ_NOT_BLANK = -1,
    RDZ_BLANK_INK = 1,       /* that colour is ink */
    RDZ_BLANK_EDGE_LEFT = 2, /* the rows above have the other colour a little further left */
    RDZ_BLANK_EDGE_RIGHT = 4,
    RDZ_BLANK_REF_DIFFERS = 8, /* the reference has the other colour in this column, near the row */
    RDZ_BLANK_KINDS = 16
};

/* The format fixes these. */
enum {
    RDZ_LEAST_ROWS = 5,  /* rows above that a walk keeps for the mixer, whatever its shape */
    RDZ_EDGE_REACH = 24, /* columns on each side of a blank step in which an edge counts */
    RDZ_RUN = 32,        /* pixels of a run, which is a long blank stretch of a row */
    RDZ_RUN_SIDE = 12,   /* blank columns that a run needs on each side */
    /* A binarizer that works by blocks leaves marks on a grid of 8x8 pixels. So the spare bits of
     * line 0 tell the step's position in that grid. */
    RDZ_GRID = 8,
    RDZ_PHASE_BIT = 12, /* if steps overlap, one bit for each x % 4 from 1 to 3 */
    RDZ_HALF_BIT = 15,  /* set if x % 8 is over 3 */
    RDZ_ROW_BIT = 16    /* one bit for each y % 8 */
};

typedef struct {
    rdz_shape shape;
    rdz_scene scene;
    uint32_t y;    /* the walk is over when this is the height */
    size_t stride; /* of a packed row, with its margins */
    /* Packed rows: the current one, and then those above. A finished row repeats its first and last
     * pixels into its margins. */
    uint8_t *rows[RDZ_MAX_LINES];
    /* Packed likewise: whether a column has that colour in any of the shape's rows above. */
    uint8_t *any_ink, *any_paper;
    rdz_coded_columns columns; /* kept up only for a channel model */
    rdz_map_column *map_columns;
    rdz_given_rows given;
    rdz_residual residual;
    rdz_texture texture;
    uint8_t *memory; /* holds the rows and the coded columns */
} rdz_walk;

/* A position in the walk's row. It stands apart so that a loop can keep it in registers. */
typedef struct {
    uint32_t x;
    uint64_t recent; /* the pixels left of it, the nearest in bit 0 */
} rdz_walk_cursor;

ridgez_status rdz_walk_start(rdz_walk *walk, const rdz_shape *shape, const rdz_scene *scene);
void rdz_walk_free(rdz_walk *walk);

/* Moving on. */

/* Left of a row, the pixels are taken to have the colour of the first one above. */
static inline rdz_walk_cursor rdz_walk_row_start(const rdz_walk *walk)
{
    bool ink_above = walk->rows[1][0] & 0x80;
    return (rdz_walk_cursor){.x = 0, .recent = ink_above ? UINT64_MAX : 0};
}

/* The number of pixels in the step at x, which the right edge may cut short. */
RDZ_INLINE unsigned rdz_walk_count(const rdz_walk *walk, const rdz_shape *shape, uint32_t x)
{
    uint32_t rest = walk->scene.width - x;
    return rest < shape->step ? rest : shape->step;
}

/* Reads the pixels of a step or a run from a packed row, the last into bit 0. It touches no byte
 * beyond them, so the row needs no margin. */
RDZ_INLINE uint32_t rdz_read_pixels(const uint8_t *row, uint32_t x, unsigned count)
{
    const uint8_t *bytes = row + x / 8;
    if (count == RDZ_RUN) /* a run starts on a byte */
        return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 |
               bytes[3];
    uint32_t last = x + count - 1;
    uint32_t both_bytes = (uint32_t)bytes[0] << 8 | row[last / 8];
    return both_bytes >> (7 - last % 8) & ((1U << count) - 1);
}

/* Stores the last `count` pixels that were appended to at->recent, and moves past them. */
RDZ_INLINE void rdz_walk_catch_up(rdz_walk *walk, const rdz_shape *shape, rdz_walk_cursor *at,
                                  unsigned count)
{
    if (rdz_shape_is_channel(shape))
        rdz_columns_add(&walk->columns, at->x, (uint32_t)at->recent, count);
    at->x += count;
    /* Storing the row's last eight bytes again is quicker than merging a few bits into one. Near
     * the start of the row they reach into its margin. */
    uint32_t spare_bits = -at->x % 8;
    uint64_t last_bytes = rdz_big_endian(at->recent << spare_bits);
    uint8_t *end = walk->rows[0] + (at->x + 7) / 8;
    memcpy(end - sizeof last_bytes, &last_bytes, sizeof last_bytes);
}

/* Appends and stores these pixels. At the end of a row, call rdz_walk_next_row. */
RDZ_INLINE void rdz_walk_advance(rdz_walk *walk, const rdz_shape *shape, rdz_walk_cursor *at,
                                 uint32_t pixels, unsigned count)
{
    at->recent = at->recent << count | pixels;
    rdz_walk_catch_up(walk, shape, at, count);
}

/* The parts of rdz_walk_next_row that gain nothing from a kernel's instructions. */
void rdz_walk_fill_margins(rdz_walk *walk);
void rdz_walk_move_down(rdz_walk *walk);

/* Begins the next row. The finished one is then rows[1]. */
RDZ_INLINE void rdz_walk_next_row(rdz_walk *walk)
{
    rdz_walk_fill_margins(walk);
    if (!(walk->shape.flags & RDZ_SHAPE_BARE))
        rdz_texture_add_row(&walk->texture, walk->rows, walk->y);
    rdz_walk_move_down(walk);
}

/* The context. */

/* Line 0 has the pixels left of the step, and the step's position in the grid. */
RDZ_INLINE uint32_t rdz_walk_line_0(const rdz_walk *walk, const rdz_shape *shape,
                                    rdz_walk_cursor at)
{
    /* The phase is bit 0, 1 or 2 for an x % 4 of 1, 2 or 3, and no bit for 0. */
    uint32_t phase = shape->flags & RDZ_SHAPE_OVERLAP ? (1U << at.x % 4) >> 1 : 0;
    uint32_t half = at.x / 4 % 2;
    uint32_t row = 1U << walk->y % RDZ_GRID;
    uint32_t position = row << RDZ_ROW_BIT | half << RDZ_HALF_BIT | phase << RDZ_PHASE_BIT;
    uint32_t left = (uint32_t)at.recent & ((1U << shape->radius) - 1);
    return (shape->flags & RDZ_SHAPE_BARE ? 0 : position) | left;
}

/* Fills all the lines. Line n has the pixels n rows above, the rightmost in bit 0. */
RDZ_INLINE void rdz_walk_lines(const rdz_walk *walk, const rdz_shape *shape, rdz_walk_cursor at,
                               uint32_t *lines)
{
    const int32_t first = (int32_t)at.x - (int32_t)shape->radius;
    lines[0] = rdz_walk_line_0(walk, shape, at);
    RDZ_UNROLLED
    for (size_t line = 1; line <= shape->rows; line++)
        lines[line] = (uint32_t)rdz_bits_at(walk->rows[line], first, rdz_shape_line_bits(shape));
}

/* The features. */

/* Writes all the features of the step at x, and returns the x up to which they hold. */
uint32_t rdz_walk_features(const rdz_walk *walk, uint32_t x, uint8_t *features);

/* The same for only the features that need no reference. */
RDZ_INLINE uint32_t rdz_walk_plain_features(const rdz_walk *walk, const rdz_shape *shape,
                                            uint32_t x, uint8_t *features)
{
    const uint32_t block = x / RDZ_BLOCK_COLUMNS;
    const uint32_t block_start = block * RDZ_BLOCK_COLUMNS;
    const bool bare = shape->flags & RDZ_SHAPE_BARE;
    const bool local = shape->flags & RDZ_SHAPE_LOCAL;
    const bool mapped = walk->scene.map->cell_bits && !(shape->flags & RDZ_SHAPE_NO_MAP);
    memset(features, RDZ_MID_INPUT, RDZ_MAP_FEATURES);
    if (mapped) {
        /* The paper's models read the map at each pixel, and others at the middle of each block. */
        uint32_t position = bare ? x : block_start + RDZ_BLOCK_COLUMNS / 2;
        rdz_map_features(walk->scene.map, walk->map_columns, position, bare, features);
    }
    if (bare)
        return x + 1;
    memcpy(features + RDZ_MAP_FEATURES, walk->texture.page_features, RDZ_PAGE_FEATURES);
    if (local)
        rdz_texture_local_features(&walk->texture, block,
                                   features + RDZ_MAP_FEATURES + RDZ_PAGE_FEATURES);
    if (rdz_shape_needs_map(shape)) {
        /* A tuned loop asks for the step after the last one too. */
        const uint32_t cell = (x < walk->scene.width ? x : 0) >> RDZ_OMAP_FINE;
        uint8_t *last_features = features + rdz_shape_plain_features(shape) - RDZ_GIVEN_FEATURES;
        memcpy(last_features, walk->given.blended + cell, RDZ_FLOW_FEATURES);
        rdz_residual_features(&walk->residual, cell, last_features + RDZ_FLOW_FEATURES);
        return x + RIDGEZ_OMAP_CELL - x % RIDGEZ_OMAP_CELL;
    }
    return local || mapped ? block_start + RDZ_BLOCK_COLUMNS : UINT32_MAX;
}

/* Writes the rest of a channel model's features, which change with every pixel. */
RDZ_INLINE void rdz_walk_channel_features(const rdz_walk *walk, const rdz_shape *shape, uint32_t x,
                                          uint8_t *features)
{
    rdz_match_features(walk->scene.reference, shape, walk->scene.deform, &walk->columns, (int32_t)x,
                       (int32_t)walk->y, features);
}

/* Blank areas. */

/* The kind of the blank step at the cursor, or RDZ_NOT_BLANK. The paper's models have no blank
 * steps. The rows above are tested first: a decoder knows them long before the pixels to the left,
 * so for most steps it need not wait for the answer. */
RDZ_INLINE int rdz_walk_blank(const rdz_walk *walk, const rdz_shape *shape, rdz_walk_cursor at)
{
    /* The test reads the context's columns, and `beyond` more on each side. */
    const unsigned beyond = RDZ_EDGE_REACH - shape->radius;
    const unsigned span = 2 * RDZ_EDGE_REACH + shape->step;
    const uint64_t context = ((UINT64_C(1) << rdz_shape_line_bits(shape)) - 1) << beyond;
    const int32_t first = (int32_t)at.x - RDZ_EDGE_REACH;

    /* `others` marks the columns that have the other colour above, the leftmost in the highest bit.
     * Paper is tried as the colour first, and then ink. */
    uint64_t colour = 0;
    uint64_t others = rdz_bits_at(walk->any_ink, first, span);
    if (__builtin_expect((others & context) != 0, 1)) {
        others = rdz_bits_at(walk->any_paper, first, span);
        if (__builtin_expect((others & context) != 0, 1))
            return RDZ_NOT_BLANK;
        colour = UINT64_MAX;
    }
    const uint64_t others_to_left = (at.recent ^ colour) & ((1U << shape->radius) - 1);
    if (others_to_left || shape->flags & RDZ_SHAPE_BARE)
        return RDZ_NOT_BLANK;

    bool edge_left = others > context; /* only a bit left of the context's can make it greater */
    bool edge_right = others & ((1U << beyond) - 1);
    int kind = colour ? RDZ_BLANK_INK : 0;
    kind += edge_left ? RDZ_BLANK_EDGE_LEFT : 0;
    kind += edge_right ? RDZ_BLANK_EDGE_RIGHT : 0;
    if (rdz_shape_is_channel(shape)) {
        /* This byte has the reference's pixels from three rows above this one to four below. */
        uint8_t column = *rdz_warped_columns(walk->scene.reference, at.x, walk->y + 4);
        kind += column != (uint8_t)colour ? RDZ_BLANK_REF_DIFFERS : 0;
    }
    return kind;
}

/* Whether a run can start at this blank step. */
RDZ_INLINE bool rdz_walk_has_run(const rdz_walk *walk, uint32_t x, int kind)
{
    if (x % RDZ_RUN != 0 || x + RDZ_RUN > walk->scene.width)
        return false;
    const uint8_t *others = kind & RDZ_BLANK_INK ? walk->any_paper : walk->any_ink;
    return !rdz_bits_at(others, (int32_t)x - RDZ_RUN_SIDE, RDZ_RUN + 2 * RDZ_RUN_SIDE);
}

/* The next `count` pixels, if they keep the colour of a blank step. */
RDZ_INLINE uint32_t rdz_blank_pixels(int kind, unsigned count)
{
    return kind & RDZ_BLANK_INK ? UINT32_MAX >> (32 - count) : 0;
}

#endif
