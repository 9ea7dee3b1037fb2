/* The bi-level codec, for pages that have only ink and paper.
 *
 * A small trained network gives each pixel its odds, from the pixels that are already coded. A few
 * stages that learn from the page correct those odds, and an arithmetic coder spends bits by them.
 * A plain model codes a page alone. A channel model also sees a reference, which is another print
 * that the decoder has. A plain model may instead see a given map of the ridges' orientation. All
 * of it is in integers, so every CPU gives the same bytes, and one body of code serves to encode,
 * decode and measure. ridgez(5) specifies it, in the same terms.
 *
 * "The paper" in this folder is Yankov et al. on the entropy of fingerprints; ridgez(7) cites it.
 * The codec can also run that paper's simpler models, for the lab's study.
 *
 * A page takes this path:
 *
 *   bilevel.c   finds its model: a row of the table in model/builtin.c, or a user's file. The
 *               model's design (model/designs.h) says which of the stages below run.
 *   search.c    makes the encoder's choices.
 *   payload.c   codes those choices, the warp of the reference, and the orientation map.
 *   pixels.c    has this CPU's kernel code each row. At the fast level, counts.c takes its place
 *               for a picture that is unlike a print.
 *
 * Within a row, a pixel takes this path:
 *
 *   1. kernel/row.h cuts the row into steps of up to four pixels.
 *   2. If all the pixels around a step have one colour, kernel/blank.h codes a flag for whether the
 *      step keeps it. If it does, the step is done.
 *   3. Otherwise kernel/step.h asks for a forecast, which is one run of the network
 *      (kernel/forecast.h). context/ gathers the inputs: the coded pixels nearby, their
 *      texture, and the warped reference. net/ does the arithmetic. The pixel gets a logit,
 *      which is the logarithm of its odds of ink. At the best level, forecasts overlap, and
 *      a pixel gets the mean of those that reach it.
 *   4. kernel/pixel.h adds the corrections from adapt/: the learner's, the tracker's and the near
 *      table's. The mixer may then weigh the result against counts of the page's own pixels.
 *   5. adapt/curve.h turns the logit into a chance, by which codec/coder codes the pixel.
 *   6. The pixel's error trains the stages in adapt/. The walk (context/walk.h) stores the pixel
 *      as context for those that follow.
 *
 * weights/ has the built-in models' files, and the scripts that trained them. v1/ has what format
 * version 1 did differently. */
#ifndef RDZ_BILEVEL_H
#define RDZ_BILEVEL_H

#include "codec/stream/payload/payload.h"

extern const rdz_codec rdz_bilevel_codec;

#endif
