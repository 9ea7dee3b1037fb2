/* The one walk over the pixels. Encoding, decoding, measuring and training all take their contexts
 * from it, and it knows only the pixels that it was told, so no context can look ahead. */
#ifndef RDZ_WALK_H
#define RDZ_WALK_H

#include "codec/bilevel/context/match.h"
#include "codec/bilevel/context/texture.h"
#include "lib/base/bitmap.h"
#include "lib/print/omap.h"

#include <string.h>

/* What is known before the first pixel. */
typedef struct {
    uint32_t width, height;
    const rdz_omap *map;
    const rdz_reference *reference; /* for a channel model */
    int32_t deform;
    const ridgez_monitor *monitor; /* hears of the rows as they are coded; may be NULL */
} rdz_scene;

/* What is known of a step whose whole context has one colour. Networks are not asked there
 * unless the step breaks that colour. */
enum {
    RDZ_BLANK_INK = 1,
    RDZ_BLANK_EDGE_LEFT = 2, /* the other colour lies a little further out */
    RDZ_BLANK_EDGE_RIGHT = 4,
    RDZ_BLANK_GIVEN_DIFFERS = 8,
    /* blank.h adds these, to pick a flag. A run has no edge near, so it reuses their bits. */
    RDZ_BLANK_RUN = 16,          /* RDZ_RUN pixels at once */
    RDZ_BLANK_WITHIN_RUN = 18,   /* a step of a run that is known to break */
    RDZ_BLANK_LAST_OF_RUN = 20,  /* the last step of such a run */
    RDZ_BLANK_GIVEN_BREAKS = 32, /* the given print has the other colour in these very pixels */
    RDZ_BLANK_FLAGS = 64,
    RDZ_NOT_BLANK = -1
};

/* The format fixes these. */
enum {
    RDZ_LEAST_ROWS = 5, /* above the current one that a walk keeps, whatever its shape */
    RDZ_RUN = 32,
    RDZ_RUN_SIDE = 12,  /* blank columns that a run needs on each side */
    RDZ_NEAR_SIDE = 24, /* columns on each side in which an edge counts as near */
    RDZ_GRID = 8,       /* binarizers that work by blocks leave marks on this grid */
    /* The bits of line 0 that tell a step's place in that grid. */
    RDZ_PHASE_BIT = 12, /* one for each x % 4 from 1 to 3, if the steps overlap */
    RDZ_HALF_BIT = 15,  /* x % 8 is over 3 */
    RDZ_ROW_BIT = 16    /* one for each y % 8 */
};

typedef struct {
    rdz_shape shape;
    rdz_scene scene;
    uint32_t y; /* the walk is over when it is the height */
    size_t stride;
    /* Packed rows, the current one first. Their edge pixels repeat into margins. */
    uint8_t *rows[RDZ_MAX_LINES];
    uint8_t *any_ink, *any_paper; /* by column, over the rows above */
    rdz_coded_columns columns;    /* for match.h */
    struct rdz_map_column *map_columns;
    rdz_texture texture;
    uint8_t *memory;
} rdz_walk;

/* A place in the walk's row. It stands apart so that a loop can keep it in registers. */
typedef struct {
    uint32_t x;
    uint64_t recent; /* the pixels left of it, the nearest in bit 0 */
} rdz_cursor;

ridgez_status rdz_walk_start(rdz_walk *walk, const rdz_shape *shape, const rdz_scene *scene);
void rdz_walk_free(rdz_walk *walk);

/* Fills the shape's features for the step at x, and returns the x up to which they hold. */
uint32_t rdz_walk_features(const rdz_walk *walk, uint32_t x, uint8_t *features);

/* The part of that which comes from the map, if there is one. */
void rdz_walk_map_features(const rdz_walk *walk, uint32_t x, uint8_t *features);

/* The first and last parts of rdz_walk_next_row. */
void rdz_walk_end_row(rdz_walk *walk);
void rdz_walk_move_down(rdz_walk *walk);

/* Fills the finished row's margins, counts its edges and begins the next. It is then rows[1]. */
RDZ_INLINE void rdz_walk_next_row(rdz_walk *walk)
{
    rdz_walk_end_row(walk);
    if (!(walk->shape.flags & RDZ_SHAPE_BARE))
        rdz_texture_add_row(&walk->texture, walk->rows, walk->y);
    rdz_walk_move_down(walk);
}

/* Left of a row, the pixels are taken to have the colour of the first one above. */
static inline rdz_cursor rdz_walk_row_start(const rdz_walk *walk)
{
    return (rdz_cursor){0, walk->rows[1][0] & 0x80 ? UINT64_MAX : 0};
}

/* The rest take the walk's shape again, so that a caller can pass a constant one. */

/* The features that need no given print, and the x up to which they hold. */
RDZ_INLINE uint32_t rdz_walk_plain_features(const rdz_walk *walk, const rdz_shape *shape,
                                            uint32_t x, uint8_t *features)
{
    uint32_t block = x / RDZ_GRID;
    bool bare = shape->flags & RDZ_SHAPE_BARE, local = shape->flags & RDZ_SHAPE_LOCAL;
    bool mapped = walk->scene.map->cell_bits && !(shape->flags & RDZ_SHAPE_NO_MAP);
    memset(features, RDZ_MID_INPUT, RDZ_MAP_FEATURES);
    if (mapped)
        rdz_walk_map_features(walk, bare ? x : block * RDZ_GRID + RDZ_GRID / 2, features);
    if (bare)
        return x + 1;
    memcpy(features + RDZ_MAP_FEATURES, walk->texture.page_features, RDZ_PAGE_FEATURES);
    if (local)
        rdz_texture_local_features(&walk->texture, block,
                                   features + RDZ_MAP_FEATURES + RDZ_PAGE_FEATURES);
    return local || mapped ? (block + 1) * RDZ_GRID : UINT32_MAX;
}

/* The rest of a channel's features, which change with every pixel. */
RDZ_INLINE void rdz_walk_channel_features(const rdz_walk *walk, const rdz_shape *shape, uint32_t x,
                                          uint8_t *features)
{
    rdz_match_features(walk->scene.reference, shape, walk->scene.deform, &walk->columns, (int32_t)x,
                       (int32_t)walk->y, features);
}

/* The pixels in the step at x, which the right edge may cut short. */
RDZ_INLINE unsigned rdz_walk_count(const rdz_walk *walk, const rdz_shape *shape, uint32_t x)
{
    uint32_t rest = walk->scene.width - x;
    return rest < shape->step ? rest : shape->step;
}

/* The pixels of a step or a run in a packed row, the last in bit 0. */
RDZ_INLINE uint32_t rdz_read_pixels(const uint8_t *row, uint32_t x, unsigned count)
{
    const uint8_t *b = row + x / 8;
    if (count == RDZ_RUN)
        return (uint32_t)b[0] << 24 | (uint32_t)b[1] << 16 | (uint32_t)b[2] << 8 | b[3];
    uint32_t last = x + count - 1;
    return ((uint32_t)b[0] << 8 | row[last / 8]) >> (7 - last % 8) & ((1U << count) - 1);
}

/* A sum of RDZ_BLANK_ flags, or RDZ_NOT_BLANK. The rows above are asked first: a decoder has known
 * them for long, so it need not wait for the answer. */
RDZ_INLINE int rdz_walk_blank(const rdz_walk *walk, const rdz_shape *shape, rdz_cursor at)
{
    /* `others` marks the columns that have the other colour above: the context's, and `beyond` more
     * on each side. The leftmost is the highest bit. Paper is tried as the colour first. */
    const unsigned beyond = RDZ_NEAR_SIDE - shape->radius, span = 2 * RDZ_NEAR_SIDE + shape->step;
    const uint64_t context = ((UINT64_C(1) << rdz_shape_line_bits(shape)) - 1) << beyond;
    int32_t first = (int32_t)at.x - RDZ_NEAR_SIDE;
    uint64_t others = rdz_bits_at(walk->any_ink, first, span), colour = 0;
    if (__builtin_expect((others & context) != 0, 1)) {
        others = rdz_bits_at(walk->any_paper, first, span);
        if (__builtin_expect((others & context) != 0, 1))
            return RDZ_NOT_BLANK;
        colour = UINT64_MAX;
    }
    if ((at.recent ^ colour) & ((1U << shape->radius) - 1) || shape->flags & RDZ_SHAPE_BARE)
        return RDZ_NOT_BLANK;
    bool edge_left = others > context; /* only a bit left of the context's can make it so */
    bool edge_right = others & ((1U << beyond) - 1);
    int blank = (colour ? RDZ_BLANK_INK : 0) + (edge_left ? RDZ_BLANK_EDGE_LEFT : 0) +
                (edge_right ? RDZ_BLANK_EDGE_RIGHT : 0);
    if (rdz_shape_is_channel(shape)) {
        /* The given print's column, from three rows above this pixel to four below. */
        uint8_t column = *rdz_reference_columns(walk->scene.reference, at.x, walk->y + 4);
        blank += column != (uint8_t)colour ? RDZ_BLANK_GIVEN_DIFFERS : 0;
    }
    return blank;
}

/* Whether a run starts at this blank step. */
RDZ_INLINE bool rdz_walk_has_run(const rdz_walk *walk, uint32_t x, int blank)
{
    return x % RDZ_RUN == 0 && x + RDZ_RUN <= walk->scene.width &&
           !rdz_bits_at(blank & RDZ_BLANK_INK ? walk->any_paper : walk->any_ink,
                        (int32_t)x - RDZ_RUN_SIDE, RDZ_RUN + 2 * RDZ_RUN_SIDE);
}

/* The pixels that continue a blank context. */
RDZ_INLINE uint32_t rdz_blank_pixels(int blank, unsigned count)
{
    return blank & RDZ_BLANK_INK ? UINT32_MAX >> (32 - count) : 0;
}

/* Line 0 is the current row and the step's place in the grid; line n is n rows above. */
RDZ_INLINE uint32_t rdz_walk_line(const rdz_walk *walk, const rdz_shape *shape, rdz_cursor at,
                                  size_t line)
{
    if (line)
        return (uint32_t)rdz_bits_at(walk->rows[line], (int32_t)at.x - (int32_t)shape->radius,
                                     rdz_shape_line_bits(shape));
    /* Bit 0, 1 or 2 for an x % 4 of 1, 2 or 3, and no bit for 0. */
    uint32_t phase = shape->flags & RDZ_SHAPE_OVERLAP ? 1U << at.x % 4 >> 1 : 0;
    uint32_t place = (1U << walk->y % RDZ_GRID) << RDZ_ROW_BIT | (at.x / 4 % 2) << RDZ_HALF_BIT |
                     phase << RDZ_PHASE_BIT;
    return (shape->flags & RDZ_SHAPE_BARE ? 0 : place) |
           ((uint32_t)at.recent & ((1U << shape->radius) - 1));
}

RDZ_INLINE void rdz_walk_lines(const rdz_walk *walk, const rdz_shape *shape, rdz_cursor at,
                               uint32_t *lines)
{
    lines[0] = rdz_walk_line(walk, shape, at, 0);
    RDZ_UNROLLED
    for (size_t line = 1; line <= shape->rows; line++)
        lines[line] = rdz_walk_line(walk, shape, at, line);
}

/* Moves past the last pixels of at->recent, and stores them. It is quicker to store the row's last
 * eight bytes again than to merge a few bits into one; near the start they reach into
 * its margin. */
RDZ_INLINE void rdz_walk_catch_up(rdz_walk *walk, const rdz_shape *shape, rdz_cursor *at,
                                  unsigned count)
{
    if (rdz_shape_is_channel(shape))
        rdz_columns_add(&walk->columns, at->x, (uint32_t)at->recent, count);
    at->x += count;
    uint64_t last_bytes = rdz_big_endian(at->recent << (-at->x % 8));
    memcpy(walk->rows[0] + (at->x + 7) / 8 - sizeof last_bytes, &last_bytes, sizeof last_bytes);
}

/* Moves past these pixels. At the end of a row, call rdz_walk_next_row. */
RDZ_INLINE void rdz_walk_advance(rdz_walk *walk, const rdz_shape *shape, rdz_cursor *at,
                                 uint32_t pixels, unsigned count)
{
    at->recent = at->recent << count | pixels;
    rdz_walk_catch_up(walk, shape, at, count);
}

#endif
