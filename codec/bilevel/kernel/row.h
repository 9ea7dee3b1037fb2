/* The row loop, which codes a row of pixels in either direction.
 *
 * The row is cut into steps of a few pixels. A step in a blank area costs a flag (blank.h), and any
 * other is predicted by the network (step.h). The loop's state is the pass (pass.h).
 *
 * The loop is written once, as inline functions. A kernel includes its net/blocks_*.h and then this
 * file, and so compiles the whole loop for its instruction set. Every kernel has the general loop,
 * which runs any design. A vector kernel also has tuned loops for constant designs (tuned.h). */
#ifndef RDZ_ROW_H
#define RDZ_ROW_H

#include "codec/bilevel/kernel/blank.h"
#include "codec/bilevel/kernel/step.h"

/* Moves past a step of `count` pixels, or past a run. */
RDZ_INLINE void rdz_code_next(rdz_row *row, unsigned count)
{
    const rdz_shape *shape = &row->design->shape;
    int blank_kind = rdz_walk_blank(&row->pass->walk, shape, row->at);
    if (blank_kind != RDZ_NOT_BLANK) {
        rdz_drop_forecasts(row);
        if (rdz_code_blank(row, blank_kind, count))
            return;
    }
    if (shape->flags & RDZ_SHAPE_OVERLAP)
        rdz_code_overlapped_step(row, count);
    else
        rdz_code_step(row, count);
}

/* The pixels of a step or a run share its bits equally. */
RDZ_INLINE void rdz_share_cost(float *costs, uint32_t first, uint32_t end, double bits)
{
    for (uint32_t x = first; x < end; x++)
        costs[x] = (float)(bits / (end - first));
}

/* Codes from the pass's cursor to the end of the row. `coder` is a copy of the pass's, so that the
 * compiler can use what the caller has tested of it. */
RDZ_INLINE void rdz_code_row(rdz_pass *pass, const rdz_design *design, rdz_coder coder, bool tuned)
{
    const rdz_shape *shape = &design->shape;
    rdz_partial_sums partial;
    rdz_live_forecast forecasts[RDZ_MAX_STEP];
    rdz_row row = {.pass = pass,
                   .design = design,
                   .tuned = tuned,
                   .partial = &partial,
                   .forecasts = forecasts,
                   .coder = coder,
                   .at = pass->cursor};
    rdz_partial_sums_start(&partial, shape);
    rdz_drop_forecasts(&row);

    /* A tuned loop is quicker if every step has the same length, so it leaves a short last step to
     * the general loop. Overlapping forecasts rule that out, as they carry over between steps. */
    const bool whole_steps = tuned && !(shape->flags & RDZ_SHAPE_OVERLAP);
    const unsigned shortest_step = whole_steps ? shape->step : 1;
    while (row.at.x + shortest_step <= pass->walk.scene.width) {
        uint32_t first = row.at.x;
        unsigned count = whole_steps ? shape->step : rdz_walk_count(&pass->walk, shape, first);
        double bits_before = coder.ideal_bits ? *coder.ideal_bits : 0;
        rdz_code_next(&row, count);
        if (coder.ideal_bits && pass->costs)
            rdz_share_cost(pass->costs, first, row.at.x, *coder.ideal_bits - bits_before);
    }
    pass->coder = row.coder;
    pass->cursor = row.at;
}

/* The general loop. It copies the design so that the compiler knows that no store changes it. */
static __attribute__((noinline)) void rdz_general_loop(rdz_pass *pass)
{
    const rdz_design design = pass->design;
    rdz_code_row(pass, &design, pass->coder, false);
}

#endif
