/* Aligns two prints. This is the place to start reading lib/align.
 *
 * The coder predicts a print X from a reference Y, so it must know where each pixel of X lies in Y.
 * A pose (a turn, a shift and a scale for each axis) is not enough for that: skin stretches by more
 * than the width of a ridge, so any pose fits only around one point. The aligner therefore finds a
 * pose that fits somewhere, and grows an elastic map outwards from there:
 *
 *   1. Analyse each print alone, for its ridges and minutiae.                     print.h
 *   2. Find seeds. A seed is a pose that may be right near a point, its anchor.   seed/seeds.h
 *   3. Track a seed: follow the ridges outwards from the anchor, and bend a
 *      stretch, which is a smooth map from X to Y, to keep them on Y's ridges.    stretch/track.c
 *   4. Score the stretch. With its score it is a fit, and the best fit wins.      stretch/score.c
 *   5. Refine the winner on the pixels themselves, and score it again.            refine/refine.h
 *   6. If X is to be coded: fit a warp, and round it to the integers that the
 *      stream stores.                                                             to_warp.c
 *   7. Redraw Y through the warp, in the encoder and the decoder alike.           warp.h
 *
 * search.c runs steps 2 to 5, and decides which seeds are worth the time. A small print has too
 * few ridges and minutiae for that, so search_small.c finds and scores it by its pixels. This file
 * handles what comes before and after the search: prints that are blank or copies of each other
 * (copy.c), the direction in which to search, and stating the result as a ridgez_alignment.
 *
 * refine/mesh.c also estimates, from an alignment alone, how many bits Y would save in coding X. An
 * archive's writer chooses its references by that estimate.
 *
 * Only step 7 is part of the stream format. The others use floating point, and are free to improve.
 *
 * Steps 2 to 5 work in the pixels of each print's window (lib/print/area.h), not of its bitmap. */
#include "lib/align/align.h"

#include "lib/align/mapping.h"
#include "lib/align/search.h"

#include <string.h>

/* A stretch spreads its few terms over the whole of the print that it starts from, so it should
 * start from the smaller one: from a finger, say, and not from the slap that contains it. If X's
 * window has over this many times the area of Y's, the search runs from Y to X. */
#define REVERSE_RATIO 2

/* A patch of skin may be turned by this much more than its finger is: 6 degrees, in radians. */
#define TWIST 0.105

/* The area of a print's window, in a unit that does not depend on its resolution. */
static float square_periods(const ridgez_print *print)
{
    const rdz_window *window = &print->map.window;
    return (float)(window->width * window->height) / (print->map.period * print->map.period);
}

static bool should_reverse(const ridgez_print *x, const ridgez_print *y)
{
    if (rdz_print_is_small(x) != rdz_print_is_small(y))
        return rdz_print_is_small(y);
    return square_periods(x) > REVERSE_RATIO * square_periods(y);
}

/* Restates a pose from Y's window to X's as a pose and a matrix between the bitmaps. */
static void set_pose(const ridgez_print *x, const ridgez_print *y, const ridgez_pose *in_windows,
                     ridgez_alignment *alignment)
{
    rdz_affine to_x = rdz_affine_chain(rdz_bitmap_to_window(y), rdz_pose_affine(in_windows));
    to_x = rdz_affine_chain(to_x, rdz_window_to_bitmap(x));
    memcpy(alignment->matrix, to_x.m, sizeof to_x.m);
    double reduction = (double)x->map.window.reduction / y->map.window.reduction;
    alignment->pose = (ridgez_pose){.angle = in_windows->angle,
                                    .scale_x = in_windows->scale_x * reduction,
                                    .scale_y = in_windows->scale_y * reduction,
                                    .shift_x = to_x.m[2],
                                    .shift_y = to_x.m[5]};
}

/* Leaves the alignment as it is if the search finds no fit at all. */
static ridgez_status align_by_search(const ridgez_print *x, const ridgez_print *y,
                                     const rdz_search_options *options, ridgez_alignment *alignment)
{
    bool reversed = should_reverse(x, y);
    rdz_stretch_fit fit;
    ridgez_status status =
        reversed ? rdz_search_fit(y, x, options, &fit) : rdz_search_fit(x, y, options, &fit);
    if (status || !isfinite(fit.score))
        return status;
    /* The pose always runs from the caller's y, which is the X of a reversed search. */
    ridgez_pose pose = rdz_pose_fit(&fit.pairs, reversed ? RDZ_POINTS_OF_X : RDZ_POINTS_OF_Y);
    set_pose(x, y, &pose, alignment);
    memcpy(alignment->stretch, &fit.stretch, sizeof alignment->stretch);
    alignment->reversed = reversed;
    alignment->rigid = false;
    alignment->negated = fit.negated;
    alignment->score = fmaxf(fit.score, 0);
    if (alignment->score >= RIDGEZ_ALIGNED_SCORE)
        rdz_snap_to_pixels(x, y, alignment);
    return RIDGEZ_OK;
}

/* A copy counts as aligned whatever it shows. If that is a finger, it scores as any fit would. */
static double score_of_copy(const ridgez_print *x, const ridgez_print *y,
                            const ridgez_alignment *alignment)
{
    if (!x->usable || !y->usable)
        return RIDGEZ_ALIGNED_SCORE;
    rdz_mapping mapping = rdz_mapping_of(x, y, alignment);
    rdz_stretch stretch = rdz_affine_stretch(&x->basis, rdz_affine_invert(mapping.to_y));
    rdz_stretch_fit fit = rdz_score_stretch(x, y, &stretch, alignment->negated);
    return fmaxf(fit.score, RIDGEZ_ALIGNED_SCORE);
}

static const char *why_not_aligned(const ridgez_print *x, const ridgez_print *y)
{
    if (!x->map.points && !y->map.points)
        return "X and Y are blank: they show no ridges";
    if (!x->map.points)
        return "X is blank: it shows no ridges";
    if (!y->map.points)
        return "Y is blank: it shows no ridges";
    if (!x->usable)
        return "X shows too little of a finger";
    if (!y->usable)
        return "Y shows too little of a finger";
    return "no pose makes enough of the ridges agree";
}

static ridgez_status align(const ridgez_print *x, const ridgez_print *y,
                           const rdz_search_options *options, ridgez_alignment *alignment)
{
    /* If nothing is found, the result is the identity. */
    ridgez_alignment found = {
        .rigid = true, .pose = {.scale_x = 1, .scale_y = 1}, .matrix = {1, 0, 0, 0, 1, 0}};
    if (rdz_find_copy(&x->bitmap, &y->bitmap, options->max_angle, &found)) {
        found.score = score_of_copy(x, y, &found);
    } else if (x->usable && y->usable) {
        ridgez_status status = align_by_search(x, y, options, &found);
        if (status)
            return status;
    }
    found.aligned = found.score >= RIDGEZ_ALIGNED_SCORE;
    found.reason = found.aligned ? NULL : why_not_aligned(x, y);
    *alignment = found;
    return RIDGEZ_OK;
}

ridgez_status ridgez_align(const ridgez_print *x, const ridgez_print *y,
                           const ridgez_monitor *monitor, ridgez_alignment *alignment)
{
    if (alignment)
        *alignment = (ridgez_alignment){0};
    if (!x || !y || !alignment)
        return RIDGEZ_ERROR_ARGUMENT;
    const rdz_search_options options = {.effort = RDZ_SEARCH_THOROUGH, .monitor = monitor};
    return align(x, y, &options, alignment);
}

ridgez_status rdz_align_quickly(const ridgez_print *x, const ridgez_print *y,
                                ridgez_alignment *alignment)
{
    *alignment = (ridgez_alignment){0};
    return align(x, y, &(rdz_search_options){.effort = RDZ_SEARCH_QUICK}, alignment);
}

ridgez_status rdz_align_within(const ridgez_print *x, const ridgez_print *y, double max_angle,
                               rdz_search_effort effort, ridgez_alignment *alignment)
{
    *alignment = (ridgez_alignment){0};
    const rdz_search_options options = {.effort = effort, .max_angle = max_angle + TWIST};
    return align(x, y, &options, alignment);
}

/* The pose between the windows from which to search, in the direction that the search will take. */
static ridgez_pose start_of_search(const ridgez_print *x, const ridgez_print *y,
                                   const ridgez_alignment *given)
{
    rdz_affine to_y = rdz_mapping_of(x, y, given).to_y;
    rdz_affine map = should_reverse(x, y) ? to_y : rdz_affine_invert(to_y);
    return rdz_affine_pose(&map);
}

ridgez_status ridgez_alignment_refine(const ridgez_print *x, const ridgez_print *y,
                                      ridgez_alignment *alignment)
{
    if (!x || !y || !alignment)
        return RIDGEZ_ERROR_ARGUMENT;
    ridgez_alignment checked;
    ridgez_status status = ridgez_alignment_from_matrix(alignment->matrix, &checked);
    if (status || !x->usable || !y->usable)
        return status;
    ridgez_pose start = start_of_search(x, y, alignment);
    /* A mirror image has a scale below 0, and no stretch follows that. */
    if (!(start.scale_x > 0 && start.scale_y > 0))
        return RIDGEZ_OK;
    const rdz_search_options options = {.effort = RDZ_SEARCH_THOROUGH, .start = &start};
    ridgez_alignment refined = *alignment;
    double bits_as_given = 0;
    double bits_refined = 0;
    status = align_by_search(x, y, &options, &refined);
    if (!status)
        status = rdz_alignment_saving(x, y, alignment, &bits_as_given);
    if (!status)
        status = rdz_alignment_saving(x, y, &refined, &bits_refined);
    if (!status && bits_refined > bits_as_given)
        *alignment = refined;
    return status;
}

/* The stretch stays as it is, and `reversed` records that it now runs the other way. */
void rdz_alignment_reverse(ridgez_alignment *alignment)
{
    rdz_affine inverse = rdz_affine_invert(rdz_affine_of(alignment->matrix));
    memcpy(alignment->matrix, inverse.m, sizeof inverse.m);
    alignment->pose = rdz_affine_pose(&inverse);
    alignment->reversed = !alignment->reversed;
}
