/* One pass over a page's pixels: all that the row loop reads, and all that it learns on the way.
 * pixels.c creates it, and gives it to a kernel for each row. */
#ifndef RDZ_PASS_H
#define RDZ_PASS_H

#include "codec/bilevel/adapt/curve.h"
#include "codec/bilevel/adapt/learner.h"
#include "codec/bilevel/adapt/mixer.h"
#include "codec/bilevel/adapt/tracker.h"
#include "codec/bilevel/context/walk.h"
#include "codec/bilevel/model/engine.h"
#include "codec/bilevel/v1/stages.h"
#include "codec/coder/symbols.h"

typedef struct rdz_pass rdz_pass;

/* A kernel codes the walk's row, and moves the walk on to the next. There is one for each
 * instruction set, and all give the bytes of the plain C one. */
typedef void rdz_row_coder(rdz_pass *pass);
rdz_row_coder rdz_bilevel_kernel_c, rdz_bilevel_kernel_avx2, rdz_bilevel_kernel_neon;

/* The flags that say whether a blank area keeps its colour; see blank.h. The last index is whether
 * the reference has the other colour in the same pixels. */
typedef struct {
    rdz_flag stay[RDZ_BLANK_KINDS][2];
    /* These are first by colour. */
    rdz_flag run[2][2];
    rdz_flag within[2][2]; /* for a step of a run whose break is still to come */
    rdz_flag last[2][2];   /* for the last step of such a run */
    uint32_t run_end;      /* the end of such a run, or 0 */
} rdz_blank_flags;

enum {
    /* On a page with no map, the first features hold for a whole row. */
    RDZ_ROW_FEATURES = RDZ_MAP_FEATURES + RDZ_PAGE_FEATURES
};

/* The busiest tables lie within it, so that one register finds them all. A pointer is NULL if the
 * design lacks that stage. */
struct rdz_pass {
    int16_t near_table[RDZ_TABLE_SIZE];
    rdz_curve_point curve[2 * RDZ_CURVE_REACH];
    rdz_learner learner;
    rdz_blank_flags blanks;
    /* The first layer's biases, plus the share of these values of the row's features. */
    int32_t row_biases[RDZ_MAX_UNITS];
    uint8_t row_features[RDZ_ROW_FEATURES];

    const rdz_engine *engine;
    rdz_design design;
    rdz_row_coder *tuned_loop; /* a vector kernel's own; see tuned.h */
    rdz_coder coder;
    rdz_walk walk;
    rdz_walk_cursor cursor;
    rdz_track *tracks;
    rdz_mixer *mixer;
    const uint8_t *row; /* the pixels that an encoder reads */
    float *costs;       /* NULL, or room for the bits of each pixel of the row */
    /* For a coder that measures: the ideal bits at each point of the curve, of the less likely
     * colour and of the likelier one. A logarithm for each pixel would be slow. */
    double (*curve_bits)[2];

    rdz_second_head *v1_second_heads;
    int16_t v1_wide_table[]; /* empty if the design has none */
};

/* Whether the row's features are folded into row_biases. That pays only where other features, the
 * local ones, change along the row. */
RDZ_INLINE bool rdz_has_row_biases(const rdz_pass *pass, const rdz_design *design)
{
    return design->shape.flags & RDZ_SHAPE_LOCAL && design->layer_count > 0 &&
           !pass->walk.scene.map->cell_bits;
}

#endif
