/* The grey codec. Start here.
 *
 * A page is coded in raster order, by an arithmetic coder. A small network gives the distribution
 * of each pixel from the pixels before it. The network starts from built-in weights and learns as
 * it goes, in integers, so that the decoder can do exactly the same. ridgez(5) specifies all the
 * arithmetic, in the same terms.
 *
 * grey.c writes the payload. It first lists the samples that the page uses (ranks.h). From there on
 * a pixel is its RANK, which is its sample's index in that list. If the page is coded by a
 * REFERENCE, a warp (lib/align/warp.h) maps the page's coordinates to the reference's, and grey.c
 * uses it to redraw the reference's pixels over the page. pixels.c then takes the WALK (walk.h)
 * down the rows, and row.h does this with each pixel:
 *
 *  1. If its nearest neighbours are all equal, a flag says whether the pixel equals them too. If it
 *     does, that is all. Most of the background ends here. In a near copy of the reference, another
 *     flag comes first, and may spare the pixel all coding (near_copy.h).
 *  2. predict.h estimates the pixel by linear predictors, which are fitted by least squares to the
 *     pixels nearby (fit.h). sides.h corrects the estimate by the reference, if there is one.
 *  3. features.h turns the neighbours, the errors that were made on them and the estimate into the
 *     network's inputs. They are measured in local units (lib/learn/units.h), so that one set of
 *     weights serves any gain and bit depth.
 *  4. The network (lib/learn) gives the parameters of a mixture of logistic distributions around
 *     the estimate (lib/learn/mixture.h).
 *  5. The rank is coded by that mixture, in a single step (codec/coder/ranks.h). Where the encoder
 *     chooses so (stripes.h), its low bits or all of them are instead found by bisection, with each
 *     decision corrected in contexts of exact values (refine.h). That is slower, but learns which
 *     ranks a sensor favours.
 *  6. The linear predictors learn from the pixel, unless it is clipped: it has the lowest or the
 *     highest rank, and was predicted there or beyond. The network learns from a share of the
 *     pixels that come this far, which is all of them at the best level.
 *
 * Each level has a built-in MODEL (models.c). A model is a number for the stream's header, the
 * starting weights, and a DESIGN (design.h), which gives the sizes of all the parts above. Steps 1
 * to 6 are inline functions, which kernel_*.c compile into one loop for each instruction set and
 * design. Encoding, decoding and training all run that loop.
 *
 * v2/ holds what only ridgez 0.2.0 wrote: the sensor's pattern, which is a second kind of side
 * information, and an older way to read the reference. Format version 2 itself is not obsolete:
 * most streams are written in it. */
#ifndef RDZ_GREY_H
#define RDZ_GREY_H

#include "codec/stream/payload/payload.h"

extern const rdz_codec rdz_grey_codec;

struct grey_model;

/* For training: the size of the raster's payload under a model that need not be built in. */
ridgez_status rdz_grey_payload_size(const ridgez_raster *raster, const struct grey_model *model,
                                    size_t *size);

#endif
