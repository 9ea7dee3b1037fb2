/* The tuned loops: copies of the row loop that a vector kernel compiles for constant designs.
 *
 * With a constant design, the compiler unrolls every loop over units and removes every test of a
 * field. The bytes stay those of the general loop. Each copy is slow to compile and makes the
 * library larger, so only the designs whose speed matters most have one. */
#ifndef RDZ_TUNED_H
#define RDZ_TUNED_H

#include "codec/bilevel/kernel/row.h"
#include "codec/bilevel/v1/designs.h"

/* Defines a loop that codes the row if `condition` holds for the coder, and otherwise does nothing.
 * Inside the loop, the compiler then drops the coder's own tests of that condition. */
#define RDZ_TUNED_LOOP(name, design, condition)                                                    \
    static __attribute__((noinline)) void name(rdz_pass *pass)                                     \
    {                                                                                              \
        rdz_coder coder = pass->coder;                                                             \
        if (condition)                                                                             \
            rdz_code_row(pass, &(design), coder, true);                                            \
    }

/* In the busiest designs, even the coder's tests of its direction and of whether it measures bits
 * are worth removing. For the others, one loop serves for everything. */
#define RDZ_ONLY_DECODING (!coder.writer && !coder.ideal_bits)
#define RDZ_ONLY_ENCODING (coder.writer && !coder.ideal_bits)
#define RDZ_ONLY_MEASURING (!coder.writer && coder.ideal_bits)

RDZ_TUNED_LOOP(rdz_decode_fast, rdz_fast_plain_design, RDZ_ONLY_DECODING)
RDZ_TUNED_LOOP(rdz_encode_fast, rdz_fast_plain_design, RDZ_ONLY_ENCODING)
RDZ_TUNED_LOOP(rdz_measure_fast, rdz_fast_plain_design, RDZ_ONLY_MEASURING)
RDZ_TUNED_LOOP(rdz_decode_default, rdz_default_plain_design, RDZ_ONLY_DECODING)
RDZ_TUNED_LOOP(rdz_encode_default, rdz_default_plain_design, RDZ_ONLY_ENCODING)
RDZ_TUNED_LOOP(rdz_measure_default, rdz_default_plain_design, RDZ_ONLY_MEASURING)
RDZ_TUNED_LOOP(rdz_code_by_map, rdz_map_plain_design, true)
RDZ_TUNED_LOOP(rdz_code_best, rdz_best_plain_design, true)
RDZ_TUNED_LOOP(rdz_code_fast_channel, rdz_fast_channel_design, true)
RDZ_TUNED_LOOP(rdz_decode_distilled, rdz_distilled_channel_design, RDZ_ONLY_DECODING)
RDZ_TUNED_LOOP(rdz_encode_distilled, rdz_distilled_channel_design, RDZ_ONLY_ENCODING)
RDZ_TUNED_LOOP(rdz_measure_distilled, rdz_distilled_channel_design, RDZ_ONLY_MEASURING)
RDZ_TUNED_LOOP(rdz_code_v2_default_channel, rdz_v2_default_channel_design, true)
RDZ_TUNED_LOOP(rdz_decode_v1_fast, rdz_v1_fast_plain, RDZ_ONLY_DECODING)
RDZ_TUNED_LOOP(rdz_decode_v1_default, rdz_v1_default_plain, RDZ_ONLY_DECODING)

typedef struct {
    const rdz_design *design;
    rdz_row_coder *decode, *encode, *measure;
} rdz_tuned_design;

#define RDZ_ONE_LOOP(name) name, name, name

static const rdz_tuned_design rdz_tuned_designs[] = {
    {&rdz_fast_plain_design, rdz_decode_fast, rdz_encode_fast, rdz_measure_fast},
    {&rdz_default_plain_design, rdz_decode_default, rdz_encode_default, rdz_measure_default},
    {&rdz_map_plain_design, RDZ_ONE_LOOP(rdz_code_by_map)},
    {&rdz_best_plain_design, RDZ_ONE_LOOP(rdz_code_best)},
    {&rdz_fast_channel_design, RDZ_ONE_LOOP(rdz_code_fast_channel)},
    {&rdz_distilled_channel_design, rdz_decode_distilled, rdz_encode_distilled,
     rdz_measure_distilled},
    {&rdz_v2_default_channel_design, RDZ_ONE_LOOP(rdz_code_v2_default_channel)},
    {&rdz_v1_fast_plain, rdz_decode_v1_fast, NULL, NULL},
    {&rdz_v1_default_plain, rdz_decode_v1_default, NULL, NULL},
};

/* NULL if there is none. Designs are compared by value, so a model file that has a built-in design
 * gets its loop too. */
static inline rdz_row_coder *rdz_find_tuned_loop(const rdz_pass *pass)
{
    for (size_t i = 0; i < RDZ_COUNT(rdz_tuned_designs); i++) {
        const rdz_tuned_design *tuned = &rdz_tuned_designs[i];
        if (memcmp(tuned->design, &pass->design, sizeof pass->design) != 0)
            continue;
        if (pass->coder.writer)
            return tuned->encode;
        return pass->coder.ideal_bits ? tuned->measure : tuned->decode;
    }
    return NULL;
}

/* The body of a vector kernel. The general loop codes whatever a tuned one leaves. */
static inline void rdz_vector_kernel(rdz_pass *pass)
{
    if (pass->walk.y == 0)
        pass->tuned_loop = rdz_find_tuned_loop(pass);
    if (pass->tuned_loop)
        pass->tuned_loop(pass);
    if (pass->cursor.x < pass->walk.scene.width)
        rdz_general_loop(pass);
    rdz_walk_next_row(&pass->walk);
}

#endif
