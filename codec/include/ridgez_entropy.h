/* Entropy and mutual information (MI), of single prints and of collections. Every figure comes from
 * a stream that was decoded and compared with its print. Programs include ridgez.h. */
#ifndef RIDGEZ_ENTROPY_H
#define RIDGEZ_ENTROPY_H

#include "ridgez.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Whether a model was trained or validated on a print. For several prints or models together, take
 * the greatest of their answers. */
typedef enum {
    RIDGEZ_NOT_RECOGNISED = 0, /* the size of the print's stream counts as a bound */
    RIDGEZ_NOT_RECORDED,       /* unknown: the model does not record all of its training */
    RIDGEZ_RECOGNISED          /* the size of the print's stream is not a bound */
} ridgez_recognition;

/* Looks for every page of the image among the training prints of a model file, and of the models
 * that it started from. A null model stands for the built-in ones. A print is known by its exact
 * pixels, so a crop of one is not recognised. Ask about a grey print both before and after
 * binarizing it. */
ridgez_recognition ridgez_model_recognises(const ridgez_model *model, const ridgez_image *image);

/* Codes an image without its text, decodes it, and tells where the stream's bytes go. Over prints
 * that the model was not trained on, the mean size is an upper bound on the entropy.
 * `pixel_costs` is null, or has room for the bits of each pixel of the first page, row by row. A
 * failure sets them all to NaN, unless the page has no valid size or is over the limit. */
ridgez_status ridgez_measure_entropy(const ridgez_image *image, const ridgez_options *options,
                                     ridgez_cost *cost, float *pixel_costs);

/* Counts the pixels that lie on the finger, in a page of any kind. */
ridgez_status ridgez_finger_pixels(const ridgez_image *page, uint64_t *count);

/* What the reference Y tells of the print X. The bits are ideal code lengths, summed over the
 * overlap: the pixels of X where both prints show the finger. The MI is bits_alone - bits_given. */
typedef struct {
    bool aligned;
    bool negated;                      /* the ridges are ink in one print and paper in the other */
    uint64_t bytes_alone, bytes_given; /* of whole streams */
    uint64_t overlap_pixels;           /* if 0, nothing was measured and the bits are 0 too */
    double bits_alone, bits_given;
    double warp_bits; /* the part of bits_given that codes the warp */
    /* The square of X that the options' region picked. Its side is 0 if none was asked for, or if
     * none fits. In the second case nothing was measured, and the monitor gets a warning. */
    ridgez_square crop;
    uint64_t reserved[6];
} ridgez_mi;

/* Further outputs of ridgez_measure_mi. Any member may be null. A failure leaves the streams empty,
 * and the costs as ridgez_measure_entropy does. */
typedef struct {
    /* Room for the bits of each pixel of X, row by row. They are NaN outside the overlap. */
    float *costs_alone, *costs_given;
    /* The streams that were decoded, to be freed. The second is empty if no pose was used. */
    ridgez_buffer *stream_alone, *stream_given;
    uint64_t reserved[4];
} ridgez_mi_details;

/* Measures the first page of x given the options' reference. If x is bi-level, a grey reference is
 * binarized. RIDGEZ_ERROR_ARGUMENT if there is no reference, or if x is grey and it is not.
 *
 * Like the encoder, the call does without a reference that does not align or saves nothing, unless
 * `force` is set. So prints that do not align are not measured, and the MI is never below 0. Those
 * rules would inflate a sum over many pairs: for that, use ridgez_measure_pair. */
ridgez_status ridgez_measure_mi(const ridgez_image *x, const ridgez_options *options, ridgez_mi *mi,
                                const ridgez_mi_details *details);

/* A figure with its 95% confidence interval. The impressions of a finger are alike, so the finger
 * is the unit of sampling. With fewer than two fingers the ends are NaN. After a failure, or if
 * nothing was measured, the value is NaN too. */
typedef struct {
    double value, low, high;
    uint64_t reserved[2];
} ridgez_interval;

/* The interval of a rate, such as bits per pixel: the sum of the numerators over the sum of the
 * denominators. Each array has one number for each finger. A finger whose denominator is 0 does not
 * count. RIDGEZ_ERROR_ARGUMENT if a number is not finite, or a denominator is negative. */
ridgez_status ridgez_interval_of_ratio(const double *numerators, const double *denominators,
                                       size_t finger_count, ridgez_interval *interval);

/* The interval of any other figure. `left_out[i]` is the figure with finger i left out. Set
 * `non_negative` if no finger's own figure is below 0: the interval then stops at 0, and reaches
 * further up than down. */
ridgez_status ridgez_interval_by_jackknife(double value, const double *left_out,
                                           size_t finger_count, bool non_negative,
                                           ridgez_interval *interval);

/* The MI of a collection takes three steps: ridgez_choose_pairs, then ridgez_measure_pair on each
 * pair, then ridgez_pool_mi. The caller loads the prints, and may measure on many threads. */

/* A finger of a collection. The prints are numbered from 0, finger after finger. */
typedef struct {
    size_t impressions; /* how many prints it has; at least 1 */
    size_t sensor;      /* fingers in a row that have the same number share a sensor */
    uint64_t reserved[2];
} ridgez_finger;

/* A control pair is of different fingers. It shows how much MI is found where none should be. */
typedef enum {
    RIDGEZ_PAIR_MATES = 0, /* two impressions of one finger */
    RIDGEZ_PAIR_CONTROL,   /* at the best pose found, which shows what the search finds by chance */
    RIDGEZ_PAIR_CONTROL_AT_IDENTITY /* with Y not moved, which shows a sensor's fixed pattern */
} ridgez_pair_kind;

typedef struct {
    /* ridgez_choose_pairs sets these. */
    size_t x, y;   /* the numbers of the print and of its reference */
    size_t finger; /* the number of X's finger */
    ridgez_pair_kind kind;
    /* ridgez_measure_pair sets these. */
    bool measured;
    ridgez_mi mi, forced; /* the figures without `force`, and with it */
    /* The caller sets this for the rates per square millimetre: X's resolution, or 0 if unknown. */
    double pixels_per_mm2;
    uint64_t reserved[4];
} ridgez_pair;

typedef struct {
    ridgez_pair *pairs; /* from malloc */
    size_t count;
} ridgez_pair_list;

/* Pairs each print with every later impression of its finger. It also pairs each print with a print
 * of another finger, once for each kind of control. That finger shares the print's sensor if any
 * does, and the seed picks its impression. The pairs come in the order of X. */
ridgez_status ridgez_choose_pairs(const ridgez_finger *fingers, size_t finger_count, uint32_t seed,
                                  ridgez_pair_list *list);
void ridgez_pair_list_free(ridgez_pair_list *list);

/* A print X with its codes without a reference, which all its pairs need. The first of them makes
 * the codes, which then take 8 bytes for each pixel. Threads may share it. */
typedef struct ridgez_baseline ridgez_baseline;

/* Takes the first page of x. Its pixels must outlive the baseline, and so must the options'
 * `print` if they have one. Their reference is ignored. */
ridgez_status ridgez_baseline_create(const ridgez_image *x, const ridgez_options *options,
                                     ridgez_baseline **baseline);
void ridgez_baseline_free(ridgez_baseline *baseline);

/* Measures x given the options' reference, as ridgez_measure_mi does both without `force` and with
 * it. A control at the identity ignores the options' alignment. A control pair counts as aligned
 * only if the search aligned it. A pair with no room for the region's crop is left unmeasured.
 * RIDGEZ_ERROR_ARGUMENT unless the level, the models, `omap` and `deform` are the baseline's. */
ridgez_status ridgez_measure_pair(ridgez_baseline *x, const ridgez_options *options,
                                  ridgez_pair *pair);

/* The bits of X alone, those of X given Y, and their difference, per unit of the overlap. */
typedef struct {
    ridgez_interval h_x, h_x_given_y, mi;
} ridgez_mi_rates;

/* The sums over many pairs, and their rates. No pair's MI is clamped at 0. */
typedef struct {
    uint64_t pairs, aligned_pairs;
    uint64_t bytes_alone, bytes_given, overlap_pixels;
    double bits_alone, bits_given, warp_bits;
    double overlap_mm2; /* NaN, like `per_mm2`, if a pair with an overlap has no resolution */
    ridgez_mi_rates per_pixel, per_mm2;
    /* For mates: the MI per pixel less that of the higher control, if that control is above 0. NaN
     * if no control was measured. */
    double mi_above_control;
    uint64_t reserved[8];
} ridgez_mi_pool;

/* The mates that align are those that share most, so report both figures of the mates. */
typedef struct {
    ridgez_mi_pool aligned_mates; /* it counts all mates, but has the bits of those that aligned */
    ridgez_mi_pool all_mates;     /* each at its best pose, however poor */
    ridgez_mi_pool control, control_at_identity;
    uint64_t reserved[8];
} ridgez_mi_pools;

/* Pools the pairs that were measured, and ignores the others. The pairs must come in the order of
 * `finger`. For the figures of one finger, pass only its pairs. */
ridgez_status ridgez_pool_mi(const ridgez_pair *pairs, size_t count, ridgez_mi_pools *pools);

#ifdef __cplusplus
}
#endif

#endif
