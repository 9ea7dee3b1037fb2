/* The one walk over the pixels. Encoding, decoding, measuring and training all take their contexts
 * from it, and it knows only the pixels that it was told, so no context can look ahead. */
#ifndef RDZ_WALK_H
#define RDZ_WALK_H

#include "codec/model/match.h"
#include "lib/orientation/omap.h"

/* What is known before the first pixel. */
typedef struct {
    uint32_t width, height;
    const rdz_omap *map;
    const rdz_reference *reference; /* for a channel model */
    int32_t deform;
} rdz_scene;

/* What is known of a step whose whole context has one colour. Networks are not asked there
 * unless the step breaks that colour. */
enum {
    RDZ_BLANK_INK = 1,
    RDZ_BLANK_NEAR_EDGE = 2, /* the other colour lies a little further out */
    RDZ_BLANK_GIVEN_DIFFERS = 4,
    RDZ_BLANK_KINDS = 8,
    RDZ_NOT_BLANK = -1
};

typedef struct {
    rdz_shape shape;
    rdz_scene scene;
    uint32_t x, y;   /* of the current step; the walk is over when y is the height */
    uint64_t recent; /* the pixels left of it, the nearest in bit 0 */
    size_t stride;
    /* Packed rows, the current one first. Their edge pixels repeat into margins. */
    uint8_t *rows[RDZ_MAX_LINES];
    uint8_t *any_ink, *all_ink; /* by column, over the rows above */
    rdz_coded_columns columns;  /* for the deformation search */
    struct rdz_map_column *map_columns;
    uint8_t *memory;
} rdz_walk;

ridgez_status rdz_walk_start(rdz_walk *walk, const rdz_shape *shape, const rdz_scene *scene);
void rdz_walk_free(rdz_walk *walk);

/* The pixels in the current step, which the right edge may cut short. */
static inline unsigned rdz_walk_count(const rdz_walk *walk)
{
    uint32_t rest = walk->scene.width - walk->x;
    return rest < walk->shape.step ? rest : walk->shape.step;
}

/* The current step's pixels in a bitmap, the last in bit 0. */
unsigned rdz_walk_read(const rdz_walk *walk, const ridgez_bitmap *bitmap);

/* A sum of RDZ_BLANK_ flags, or RDZ_NOT_BLANK. */
int rdz_walk_blank(const rdz_walk *walk);

/* The pixels that continue a blank context. */
static inline unsigned rdz_walk_blank_pixels(const rdz_walk *walk, int blank)
{
    return blank & RDZ_BLANK_INK ? (1U << rdz_walk_count(walk)) - 1 : 0;
}

/* Line 0 is the current row and the step's place in an 8x8 grid; line n is n rows above. */
void rdz_walk_gather(const rdz_walk *walk, rdz_net_input *input);

/* Moves past the current step, which has these pixels. */
void rdz_walk_advance(rdz_walk *walk, unsigned pixels);

/* The row that the walk last finished, packed, with any bits after its end. */
const uint8_t *rdz_walk_last_row(const rdz_walk *walk);

#endif
