/* Codes blank areas without the network.
 *
 * Where a step's whole context has one colour, a flag says whether the step keeps that colour or
 * breaks it. Only a step that breaks it goes to the network. Each kind of blank step has its own
 * flag, which learns its odds by counting.
 *
 * Far from any edge, one flag covers a whole run of RDZ_RUN pixels. If a run breaks, then one of
 * its steps must break too. The steps up to that break have flags of their own, so that the same
 * surprise is not paid for twice. */
#ifndef RDZ_BLANK_H
#define RDZ_BLANK_H

#include "codec/bilevel/kernel/pixel.h"

/* Whether the reference has the other colour in any of the next `count` pixels. */
RDZ_INLINE bool rdz_ref_breaks(const rdz_row *row, int kind, unsigned count)
{
    if (row->design->v1.simple_blanks || !rdz_shape_is_channel(&row->design->shape))
        return false;
    const rdz_walk *walk = &row->pass->walk;
    const uint8_t *columns = rdz_warped_columns(walk->scene.reference, row->at.x, walk->y);
    const uint8_t colour = (uint8_t)(kind & RDZ_BLANK_INK);
    uint8_t differences = 0;
    for (unsigned i = 0; i < count; i++)
        differences |= columns[i] ^ colour;
    return differences & 1; /* the other bits are of higher rows */
}

/* Codes and returns whether the next pixels keep the blank colour, and if so moves past them.
 * rdz_ref_breaks picks one of the two flags. */
RDZ_INLINE bool rdz_code_stay(rdz_row *row, rdz_flag *flags, int kind, unsigned count)
{
    uint32_t blank_pixels = rdz_blank_pixels(kind, count);
    rdz_flag *flag = &flags[rdz_ref_breaks(row, kind, count)];
    bool stays = rdz_code_flag(&row->coder, flag, rdz_pixels_ahead(row, count) == blank_pixels);
    if (stays)
        rdz_walk_advance(&row->pass->walk, &row->design->shape, &row->at, blank_pixels, count);
    return stays;
}

/* Codes a blank step of `count` pixels. Returns true if it moved past a run or a step that keeps
 * the colour, and false if the step breaks it. */
RDZ_INLINE bool rdz_code_blank(rdz_row *row, int kind, unsigned count)
{
    rdz_pass *pass = row->pass;
    rdz_blank_flags *blanks = &pass->blanks;
    const int colour = kind & RDZ_BLANK_INK;
    if (rdz_walk_has_run(&pass->walk, row->at.x, kind)) {
        if (rdz_code_stay(row, blanks->run[colour], kind, RDZ_RUN))
            return true;
        blanks->run_end = row->at.x + RDZ_RUN;
    }

    rdz_flag *flags = blanks->stay[kind];
    if (!row->design->v1.simple_blanks && row->at.x < blanks->run_end) {
        bool last = row->at.x + count == blanks->run_end;
        flags = last ? blanks->last[colour] : blanks->within[colour];
    }
    if (rdz_code_stay(row, flags, kind, count))
        return true;

    blanks->run_end = 0;
    if (row->design->mixer != RDZ_MIXER_NONE)
        rdz_mixer_expect_break(pass->mixer, !colour);
    return false;
}

#endif
