/* Codes a row of pixels, in either direction.
 *
 * The row is cut into steps of a few pixels. A step in a blank area costs a flag (blank.h), and any
 * other is predicted by the network (step.h). shape.h has the terms. The state is a pass over the
 * page (pass.h), which runs an engine, a model made ready (engine.h), by its design (designs.h).
 *
 * All this is written once, as inline functions. A kernel (kernels.h) includes its blocks_*.h and
 * then this file, and so compiles it for its instruction set: once for any design, and again,
 * tuned, for each of a few constant ones (tuned.h). */
#ifndef RDZ_ROW_H
#define RDZ_ROW_H

#include "codec/bilevel/kernel/blank.h"

/* Moves past a step of `count` pixels, or past a run. */
RDZ_INLINE void rdz_code_next(rdz_row *row, unsigned count)
{
    const rdz_shape *shape = &row->design->shape;
    int blank = rdz_walk_blank(&row->pass->walk, shape, row->at);
    if (blank != RDZ_NOT_BLANK) {
        rdz_drop_votes(row);
        if (rdz_code_blank(row, blank, count))
            return;
    }
    if (shape->flags & RDZ_SHAPE_OVERLAP)
        rdz_code_overlapped_step(row, count);
    else
        rdz_code_step(row, count);
}

/* Codes from the pass's cursor to the end of the row. A tuned loop may leave a last step that the
 * edge cuts short to rdz_code_any_row. `coder` is a copy of the pass's, so that the compiler can
 * use what the caller has tested of it. The pixels of a step or run share its cost equally. */
RDZ_INLINE void rdz_code_row(rdz_pass *pass, const rdz_design *design, rdz_coder coder, bool tuned)
{
    const rdz_shape *shape = &design->shape;
    rdz_partial_sums partial;
    rdz_vote votes[RDZ_MAX_STEP];
    rdz_row row = {pass, design, tuned, &partial, votes, coder, pass->cursor};
    rdz_partial_sums_start(&partial, shape);
    rdz_drop_votes(&row);
    /* Votes carry over from step to step, so a loop with them must finish the row itself. */
    bool whole_steps = tuned && !(shape->flags & RDZ_SHAPE_OVERLAP);
    while (row.at.x + (whole_steps ? shape->step : 1) <= pass->walk.scene.width) {
        uint32_t first = row.at.x;
        double before = coder.ideal_bits ? *coder.ideal_bits : 0;
        rdz_code_next(&row, whole_steps ? shape->step : rdz_walk_count(&pass->walk, shape, first));
        for (uint32_t x = first; coder.ideal_bits && pass->costs && x < row.at.x; x++)
            pass->costs[x] = (float)((*coder.ideal_bits - before) / (row.at.x - first));
    }
    pass->coder = row.coder;
    pass->cursor = row.at;
}

static __attribute__((noinline)) void rdz_code_any_row(rdz_pass *pass)
{
    const rdz_design design = pass->engine->design;
    rdz_code_row(pass, &design, pass->coder, false);
}

#endif
