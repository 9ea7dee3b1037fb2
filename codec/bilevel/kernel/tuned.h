/* The row loops that a vector kernel compiles for constant designs, so that every loop over units
 * is unrolled and every test of the design is gone. They give the bytes of the general loop. */
#ifndef RDZ_TUNED_H
#define RDZ_TUNED_H

#include "codec/bilevel/kernel/row.h"

/* Past the condition the compiler knows what it says of the coder. For a small network even the
 * tests of its direction, and of whether it counts bits, are worth removing. */
#define RDZ_TUNED_LOOP(name, constant, condition)                                                  \
    static __attribute__((noinline)) void name(rdz_pass *pass)                                     \
    {                                                                                              \
        rdz_coder coder = pass->coder;                                                             \
        if ((condition) && memcmp(&(constant), &pass->engine->design, sizeof(constant)) == 0)      \
            rdz_code_row(pass, &(constant), coder, true);                                          \
    }

RDZ_TUNED_LOOP(rdz_decode_fast_1, rdz_fast_design, !coder.writer && !coder.ideal_bits)
RDZ_TUNED_LOOP(rdz_decode_default_1, rdz_default_design, !coder.writer && !coder.ideal_bits)
RDZ_TUNED_LOOP(rdz_decode_fast, rdz_revised_fast, !coder.writer && !coder.ideal_bits)
RDZ_TUNED_LOOP(rdz_encode_fast, rdz_revised_fast, coder.writer && !coder.ideal_bits)
RDZ_TUNED_LOOP(rdz_decode_default, rdz_revised_default, !coder.writer && !coder.ideal_bits)
RDZ_TUNED_LOOP(rdz_encode_default, rdz_revised_default, coder.writer && !coder.ideal_bits)
RDZ_TUNED_LOOP(rdz_code_best, rdz_revised_best, true)
RDZ_TUNED_LOOP(rdz_code_default_channel, rdz_revised_default_channel, true)

/* Takes the tuned loop for the design, if there is one, and the general one for the rest. */
static inline void rdz_code_tuned_row(rdz_pass *pass)
{
    if (!pass->engine->design.revised) {
        rdz_decode_fast_1(pass);
        rdz_decode_default_1(pass);
    } else if (!pass->engine->design.banks) {
        (pass->coder.writer ? rdz_encode_fast : rdz_decode_fast)(pass);
    } else if (!pass->engine->design.short_sums) {
        (pass->coder.writer ? rdz_encode_default : rdz_decode_default)(pass);
    } else {
        rdz_code_best(pass);
        rdz_code_default_channel(pass);
    }
    if (pass->cursor.x < pass->walk.scene.width)
        rdz_code_any_row(pass);
    rdz_walk_next_row(&pass->walk);
}

#endif
