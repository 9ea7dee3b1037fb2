/* Entropy and mutual information, from streams that were decoded and compared. Programs include
 * ridgez.h. */
#ifndef RIDGEZ_ENTROPY_H
#define RIDGEZ_ENTROPY_H

#include "ridgez.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Whether a model was trained or validated on a print. For several prints or models together, the
 * answer is the greatest of theirs. */
typedef enum {
    RIDGEZ_NOT_RECOGNISED = 0, /* the size of its stream counts as a bound */
    RIDGEZ_NOT_RECORDED,       /* unknown: the model does not record all of its training */
    RIDGEZ_RECOGNISED          /* the size of its stream is no bound */
} ridgez_recognition;

/* Looks for every page of the image among the prints of a model file, and of the models that it
 * started from. A null model stands for the built-in ones. A print is known by its exact pixels, so
 * a crop of one is not recognised. Ask about a grey print both before and after binarizing it. */
ridgez_recognition ridgez_model_recognises(const ridgez_model *model, const ridgez_image *image);

/* Codes an image without its text, decodes it, and accounts for the bytes of that stream. Over
 * prints that the model was not trained on, their mean is an upper bound on the entropy.
 * `pixel_costs` is null, or has room for the bits of each pixel of the first page, row by row. A
 * failure makes them all NaN, unless the page has no valid size or is over the limit. */
ridgez_status ridgez_measure_entropy(const ridgez_image *image, const ridgez_options *options,
                                     ridgez_cost *cost, float *pixel_costs);

/* How many pixels of a page of any kind lie on the finger. */
ridgez_status ridgez_finger_pixels(const ridgez_image *page, uint64_t *count);

/* What Y tells of X. The bits are ideal lengths, summed over the pixels of X where both prints show
 * the finger, so that pairs can be pooled. The MI is bits_alone - bits_given. */
typedef struct {
    bool aligned;
    bool negated;                      /* the ridges are ink in one print and paper in the other */
    uint64_t bytes_alone, bytes_given; /* whole streams */
    uint64_t overlap_pixels;           /* if 0, nothing was measured and the bits are 0 too */
    double bits_alone, bits_given;
    double warp_bits; /* a part of bits_given */
    uint64_t reserved[8];
} ridgez_mi;

/* Where to put more of a measure. Any member may be null. A failure leaves the streams empty, and
 * the costs as ridgez_measure_entropy does. */
typedef struct {
    /* Room for the bits of each pixel of X, row by row. They are NaN outside the overlap. */
    float *costs_alone, *costs_given;
    /* The streams that were decoded, to be freed. The second is empty if no pose was used. */
    ridgez_buffer *stream_alone, *stream_given;
    uint64_t reserved[4];
} ridgez_mi_details;

/* Measures the first page of x given the options' other print, which is binarized if x is bi-level
 * and it is not. RIDGEZ_ERROR_ARGUMENT if there is none, or if x is grey and it is not. Without
 * `force`, prints that do not align are not measured, and the MI is never below 0. Both rules raise
 * a sum over many pairs, so measure with `force` to pool them. */
ridgez_status ridgez_measure_mi(const ridgez_image *x, const ridgez_options *options, ridgez_mi *mi,
                                const ridgez_mi_details *details);

#ifdef __cplusplus
}
#endif

#endif
