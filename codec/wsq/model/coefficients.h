/* The model of a WSQ image's quantized coefficients. Start here.
 *
 * The coefficients are coded in the file's order, from the lowest frequencies up. As in the grey
 * codec, a small network gives the distribution of each, and learns as it goes. Before each subband
 * the walk (walk.h) gathers what the earlier ones tell of it. Most of that comes from the partial
 * picture (picture.h). Then row.h does this with each coefficient:
 *
 *  1. It weighs the magnitudes nearby, in this subband and earlier ones, into an ACTIVITY. If that
 *     is low the coefficient is QUIET, and a few flags code it. Most coefficients end here, though
 *     they hold few of the bits.
 *  2. It gathers the REGRESSORS: six signed neighbours, and the views of the partial picture. They
 *     are measured in a local unit that follows from the activity.
 *  3. The network's inputs are the magnitudes of those and of other places, how well each regressor
 *     has gone with the errors nearby, the subband's frequency, and the ridges' orientation.
 *  4. The network gives a weight for each regressor, whose weighted sum is the prediction. It also
 *     gives the scales of a mixture around that. So it need never multiply, which it does badly.
 *  5. The mixture codes the coefficient (codec/coder/ranks.h).
 *  6. The network learns from it.
 *
 * A model is a number for the stream, the starting weights, and a design (design.h). The small
 * design takes the first few of each kind of input. "WSQ COEFFICIENTS" in ridgez(5) specifies all
 * the arithmetic. */
#ifndef RDZ_WSQ_COEFFICIENTS_H
#define RDZ_WSQ_COEFFICIENTS_H

#include "codec/coder/coder.h"
#include "codec/wsq/model/design.h"
#include "lib/image/wsq/frame.h"

#include <ridgez.h>

enum {
    WSQ_MAX_COEFFICIENT = UINT16_MAX /* in magnitude: the most that an escape holds */
};

typedef struct {
    unsigned number; /* in a stream */
    ridgez_level level;
    wsq_design_id design;
    const uint8_t *weights; /* that the network starts from, as lib/learn reads them */
    size_t weights_size;
} wsq_model;

/* The built-in models. The level `best` has that of `default`. */
const wsq_model *rdz_wsq_model_at_level(ridgez_level level);
const wsq_model *rdz_wsq_model_numbered(unsigned number); /* NULL if there is none */

/* How many coefficients the file has. */
size_t rdz_wsq_coefficient_count(const wsq_frame *frame);

/* Codes them in either direction. They lie in the file's order: the coded subbands one after the
 * other, each row by row. A decoder gives only values within WSQ_MAX_COEFFICIENT of 0, and stops
 * with RIDGEZ_ERROR_DAMAGED soon after its code runs out. The monitor may be NULL.
 *
 * Time and memory are in proportion to the frame's pixels, which the caller must have limited. */
ridgez_status rdz_wsq_code_coefficients(rdz_coder *coder, const wsq_model *model,
                                        const wsq_frame *frame, const ridgez_monitor *monitor,
                                        int32_t *coefficients);

#endif
