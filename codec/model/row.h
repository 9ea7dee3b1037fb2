/* Codes a row of pixels. It is written once: a kernel includes its blocks_*.h and then this. */
#ifndef RDZ_ROW_H
#define RDZ_ROW_H

#include "codec/model/forecast.h"
#include "lib/base/integer.h"

/* The network's logits from one place, and how far the pixels since have led down their tree. */
typedef struct {
    _Alignas(RDZ_CACHE_LINE) int32_t logits[RDZ_NODE_SLOTS];
    size_t prefix; /* 0 for none */
} rdz_vote;

/* The coder and the cursor are copies, for the compiler to keep in registers. */
typedef struct {
    rdz_pass *pass;
    const rdz_design *design;
    bool quick; /* the design is a constant and a plain one, and all steps are whole */
    rdz_groundwork *ground;
    rdz_vote *votes;
    rdz_coder coder;
    rdz_cursor at;
} rdz_row;

/* What a pixel teaches. It is learned only after the step, so that no pixel waits for the last. */
typedef struct {
    int16_t *near, *wide;
    int16_t near_move, wide_move;
    int32_t error;
} rdz_lesson;

/* A correction would wrap around at 16 bits; errors vanish long before that. */
RDZ_INLINE void rdz_learn(const rdz_lesson *lessons, unsigned count)
{
    RDZ_UNROLLED
    for (unsigned i = 0; i < RDZ_MAX_STEP; i++) {
        if (i == count)
            break;
        *lessons[i].near = (int16_t)(*lessons[i].near + lessons[i].near_move);
        if (lessons[i].wide)
            *lessons[i].wide = (int16_t)(*lessons[i].wide + lessons[i].wide_move);
    }
}

/* Adds a pixel to the cursor's recent ones. What is coded is whether the likelier colour came.
 * All goes on as if it had, so that a CPU can start on the next pixel before the coder answers. */
RDZ_INLINE rdz_lesson rdz_code_pixel(rdz_row *row, uint64_t above, int64_t logit, uint64_t pixel)
{
    const rdz_design *design = row->design;
    rdz_pass *pass = row->pass;
    uint64_t left = row->at.recent;
    int16_t *group = pass->near + rdz_near_group(above);
    __asm__("" : "+r"(group)); /* or this sum would be put off until the left pixels are known */
    int16_t *near = group + rdz_near_left(&design->shape, left);
    int16_t *wide = design->wide_rate ? pass->wide + rdz_wide_context(above, left) : NULL;
    logit += *near + (int64_t)(wide ? *wide : 0);
    row->at.recent = 2 * left + 1 + (uint64_t)(logit >> 63);
    const rdz_curve_point *point = pass->curve + RDZ_CURVE_REACH + (logit >> RDZ_CURVE_SHIFT);
    int32_t sign = logit < 0 ? -1 : 1;
    if (__builtin_expect(rdz_code_bit(&row->coder, pixel == row->at.recent % 2, point->chance), 1))
        return (rdz_lesson){near, wide, point->near_move, point->wide_move,
                            sign * (RDZ_CERTAIN - point->chance)};
    row->at.recent ^= 1;
    int32_t error = row->at.recent % 2 ? point->chance : -point->chance;
    return (rdz_lesson){near, wide, rdz_move(error, design->near_rate),
                        rdz_move(error, design->wide_rate), error};
}

/* The pixels that an encoder is about to code. A decoder gets zeros, which the coder ignores. */
RDZ_INLINE uint32_t rdz_pixels_ahead(const rdz_row *row, unsigned count)
{
    return row->coder.writer ? rdz_read_pixels(row->pass->row, row->at.x, count) : 0;
}

RDZ_INLINE void rdz_code_step(rdz_row *row, unsigned count)
{
    _Alignas(RDZ_CACHE_LINE) int32_t logits[RDZ_NODE_SLOTS];
    _Alignas(RDZ_CACHE_LINE) uint8_t head_inputs[RDZ_MAX_UNITS];
    uint64_t above =
        rdz_forecast(row->ground, row->pass, row->design, row->at, head_inputs, logits);
    /* This fills the CPU's idle units while the pixels wait on one another. */
    if (row->quick)
        rdz_prepare(row->ground, row->pass, row->design, row->at.x + count);
    uint32_t pixels = rdz_pixels_ahead(row, count);
    rdz_lesson lessons[RDZ_MAX_STEP] = {0};
    RDZ_UNROLLED
    for (unsigned done = 0; done < RDZ_MAX_STEP; done++) {
        if (done == count)
            break;
        size_t nodes = (size_t)1 << done;
        lessons[done] = rdz_code_pixel(row, above << done, logits[nodes + row->at.recent % nodes],
                                       pixels >> (count - 1 - done) & 1);
    }
    rdz_learn(lessons, count);
    rdz_walk_catch_up(&row->pass->walk, &row->design->shape, &row->at, count);
}

RDZ_INLINE void rdz_drop_votes(const rdz_row *row)
{
    for (unsigned i = 0; row->design->shape.flags & RDZ_SHAPE_OVERLAP && i < RDZ_MAX_STEP; i++)
        row->votes[i].prefix = 0;
}

RDZ_INLINE int32_t rdz_mean_vote(const rdz_vote *votes, unsigned count)
{
    int32_t sum = votes->logits[votes->prefix], voters = 1;
    for (const rdz_vote *vote = votes + 1; vote < votes + count; vote++)
        if (vote->prefix) {
            sum += vote->logits[vote->prefix];
            voters++;
        }
    return sum / voters;
}

/* As rdz_code_step, with a fresh vote from each pixel whose context is not blank. */
RDZ_INLINE void rdz_code_overlapped_step(rdz_row *row, unsigned count)
{
    const rdz_design *design = row->design;
    const rdz_shape *shape = &design->shape;
    rdz_pass *pass = row->pass;
    rdz_vote *votes = row->votes;
    rdz_lesson lessons[RDZ_MAX_STEP] = {0};
    _Alignas(RDZ_CACHE_LINE) uint8_t head_inputs[RDZ_MAX_UNITS];
    uint64_t above = 0;
    for (unsigned done = 0; done < count; done++, above <<= 1) {
        bool fresh = !done || rdz_walk_blank(&pass->walk, shape, row->at) == RDZ_NOT_BLANK;
        size_t input_count = fresh ? rdz_design_head_inputs(design) : 0;
        votes[done].prefix = fresh;
        if (fresh)
            above =
                rdz_forecast(row->ground, pass, design, row->at, head_inputs, votes[done].logits);
        rdz_learner *learner = pass->learners + rdz_learner_set(above, row->at.recent);
        int32_t logit = rdz_mean_vote(votes, shape->step) +
                        rdz_learner_logit(learner, head_inputs, input_count);
        lessons[done] = rdz_code_pixel(row, above, rdz_clamp(logit, INT16_MIN, INT16_MAX),
                                       rdz_pixels_ahead(row, 1));
        rdz_learner_update(learner, head_inputs, input_count, lessons[done].error,
                           design->head_rate);
        for (rdz_vote *vote = votes; vote < votes + shape->step; vote++)
            vote->prefix = vote->prefix ? 2 * vote->prefix + row->at.recent % 2 : 0;
        rdz_walk_catch_up(&pass->walk, shape, &row->at, 1);
    }
    rdz_learn(lessons, count);
}

/* Codes whether the next pixels keep the context's colour, and if so moves past them. */
RDZ_INLINE bool rdz_stays_blank(rdz_row *row, int blank, unsigned count)
{
    uint32_t same = rdz_blank_pixels(blank, count);
    bool stays =
        rdz_code_flag(&row->coder, row->pass->stays + blank, rdz_pixels_ahead(row, count) == same);
    if (stays)
        rdz_walk_advance(&row->pass->walk, &row->design->shape, &row->at, same, count);
    return stays;
}

/* A step, or a run. */
RDZ_INLINE void rdz_code_next(rdz_row *row, unsigned count)
{
    const rdz_shape *shape = &row->design->shape;
    int blank = rdz_walk_blank(&row->pass->walk, shape, row->at);
    if (blank != RDZ_NOT_BLANK) {
        rdz_drop_votes(row);
        if ((rdz_walk_has_run(&row->pass->walk, row->at.x, blank) &&
             rdz_stays_blank(row, RDZ_BLANK_RUN + (blank & RDZ_BLANK_INK), RDZ_RUN)) ||
            rdz_stays_blank(row, blank, count))
            return;
    }
    if (shape->flags & RDZ_SHAPE_OVERLAP)
        rdz_code_overlapped_step(row, count);
    else
        rdz_code_step(row, count);
}

/* From the pass's cursor on. A quick one leaves a last step that is short. */
RDZ_INLINE void rdz_code_row(rdz_pass *pass, const rdz_design *design, rdz_coder coder, bool quick)
{
    const rdz_shape *shape = &design->shape;
    rdz_groundwork ground;
    rdz_vote votes[RDZ_MAX_STEP];
    rdz_row row = {pass, design, quick, &ground, votes, coder, pass->cursor};
    rdz_groundwork_start(&ground, shape);
    rdz_drop_votes(&row);
    while (row.at.x + (quick ? shape->step : 1) <= pass->walk.scene.width) {
        uint32_t first = row.at.x;
        double before = coder.ideal_bits ? *coder.ideal_bits : 0;
        rdz_code_next(&row, quick ? shape->step : rdz_walk_count(&pass->walk, shape, first));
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

/* Does nothing unless the pass has this design. */
RDZ_INLINE void rdz_code_row_of(rdz_pass *pass, const rdz_design *design)
{
    rdz_coder coder = pass->coder;
    if (coder.ideal_bits || memcmp(design, &pass->engine->design, sizeof *design) != 0)
        return;
    if (coder.writer) { /* NOLINT(bugprone-branch-clone): each is compiled for its direction */
        rdz_code_row(pass, design, coder, true);
    } else {
        rdz_code_row(pass, design, coder, true);
    }
}

/* Takes the loop that was compiled for the design, if there is one, and the general one for the
 * rest of the row. */
RDZ_INLINE void rdz_code_row_quickly(rdz_pass *pass)
{
    rdz_code_row_of(pass, &rdz_fast_design);
    rdz_code_row_of(pass, &rdz_default_design);
    if (pass->cursor.x < pass->walk.scene.width)
        rdz_code_any_row(pass);
}

#endif
