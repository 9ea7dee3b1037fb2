/* Codes blank areas without the network.
 *
 * Where a step's whole context has one colour, a flag says whether the step keeps that colour, and
 * far from any edge one flag speaks for a run of RDZ_RUN pixels. Each kind of blank has its own
 * flag, which learns its odds by counting. Only a step that breaks the colour goes to the network.
 * A revised design, that of format version 2, has more kinds of flag. */
#ifndef RDZ_BLANK_H
#define RDZ_BLANK_H

#include "codec/bilevel/kernel/step.h"

/* Whether the given print has the other colour in these very pixels. */
RDZ_INLINE bool rdz_given_breaks(const rdz_row *row, int blank, unsigned count)
{
    if (!row->design->revised || !rdz_shape_is_channel(&row->design->shape))
        return false;
    const rdz_walk *walk = &row->pass->walk;
    const uint8_t *columns = rdz_reference_columns(walk->scene.reference, row->at.x, walk->y);
    uint8_t differences = 0;
    for (unsigned i = 0; i < count; i++)
        differences |= columns[i] ^ (uint8_t)(blank & RDZ_BLANK_INK);
    return differences & 1;
}

/* Codes whether the next pixels keep the context's colour, and if so moves past them. */
RDZ_INLINE bool rdz_code_stay(rdz_row *row, int blank, unsigned count)
{
    uint32_t same = rdz_blank_pixels(blank, count);
    rdz_flag *flag = row->pass->stays + blank +
                     (rdz_given_breaks(row, blank, count) ? RDZ_BLANK_GIVEN_BREAKS : 0);
    bool stays = rdz_code_flag(&row->coder, flag, rdz_pixels_ahead(row, count) == same);
    if (stays)
        rdz_walk_advance(&row->pass->walk, &row->design->shape, &row->at, same, count);
    return stays;
}

/* Moves past a run or a step that stays blank, or returns false. Once a run is known to break, so
 * must one of its steps. Format version 2 gives those steps flags of their own up to the break, or
 * the surprise would be paid for twice. */
RDZ_INLINE bool rdz_code_blank(rdz_row *row, int blank, unsigned count)
{
    rdz_pass *pass = row->pass;
    int colour = blank & RDZ_BLANK_INK;
    if (rdz_walk_has_run(&pass->walk, row->at.x, blank)) {
        if (rdz_code_stay(row, RDZ_BLANK_RUN + colour, RDZ_RUN))
            return true;
        pass->broken_run_end = row->design->revised ? row->at.x + RDZ_RUN : 0;
    }
    if (row->design->revised && row->at.x < pass->broken_run_end) {
        bool last = row->at.x + count == pass->broken_run_end;
        blank = (last ? RDZ_BLANK_LAST_OF_RUN : RDZ_BLANK_WITHIN_RUN) + colour;
    }
    if (rdz_code_stay(row, blank, count))
        return true;
    pass->broken_run_end = 0;
    if (row->design->mixed)
        rdz_mixer_expect_break(pass->mixer, colour);
    return false;
}

#endif
