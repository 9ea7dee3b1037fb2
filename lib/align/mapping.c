/* An alignment as a function from X's window to Y's (see mapping.h). */
#include "lib/align/mapping.h"

#include <string.h>

enum {
    INVERSE_STEPS = 4
};

rdz_mapping rdz_mapping_of(const ridgez_print *x, const ridgez_print *y,
                           const ridgez_alignment *alignment)
{
    rdz_mapping mapping = {.x = x, .y = y, .negated = alignment->negated};
    if (alignment->rigid)
        mapping.form = RDZ_MAPPING_RIGID;
    else
        mapping.form = alignment->reversed ? RDZ_MAPPING_INVERSE : RDZ_MAPPING_FORWARD;
    rdz_affine between_bitmaps = rdz_affine_invert(rdz_affine_of(alignment->matrix));
    rdz_affine to_bitmap_of_y = rdz_affine_chain(rdz_window_to_bitmap(x), between_bitmaps);
    mapping.to_y = rdz_affine_chain(to_bitmap_of_y, rdz_bitmap_to_window(y));
    memcpy(&mapping.stretch, alignment->stretch, sizeof mapping.stretch);
    return mapping;
}

/* The pose gives a first guess. Each step sees where the stretch takes the guess, and corrects it
 * for the miss. The pose is near the stretch, so a step leaves about a tenth of the error. */
static rdz_point invert_stretch(const rdz_mapping *mapping, rdz_point in_x)
{
    const double *m = mapping->to_y.m;
    rdz_point guess = rdz_affine_apply(&mapping->to_y, in_x);
    for (int i = 0; i < INVERSE_STEPS; i++) {
        rdz_point reached = rdz_stretch_at(&mapping->y->basis, &mapping->stretch, guess).at;
        rdz_point miss = rdz_point_minus(in_x, reached);
        guess.x += (float)(m[0] * miss.x + m[1] * miss.y);
        guess.y += (float)(m[3] * miss.x + m[4] * miss.y);
    }
    return guess;
}

rdz_point rdz_mapping_apply(const rdz_mapping *mapping, rdz_point in_x)
{
    if (mapping->form == RDZ_MAPPING_RIGID)
        return rdz_affine_apply(&mapping->to_y, in_x);
    if (mapping->form == RDZ_MAPPING_FORWARD)
        return rdz_stretch_at(&mapping->x->basis, &mapping->stretch, in_x).at;
    return invert_stretch(mapping, in_x);
}
