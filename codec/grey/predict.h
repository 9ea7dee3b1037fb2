/* A pixel's neighbours, its two local units, and the linear prediction of its value.
 *
 * The units are the contrast among the neighbours, and the size of the errors that were made on
 * them. The prediction is built in stages, each fitted to what the stages before it miss:
 *
 *     base     the mean of the pixels to the left and above
 *     local    adds the mean of the design's fits, which read the neighbours
 *     linear   adds the row fit, if the design has one
 *     centre   adds the side fit, if the page has side information (sides.h)
 *
 * The network then only has to give a distribution around `centre`. */
#ifndef RDZ_GREY_PREDICT_H
#define RDZ_GREY_PREDICT_H

#include "codec/grey/fit.h"
#include "codec/grey/walk.h"

/* The neighbours, nearest first. A design's window is the first so many of them. */
static const struct {
    int8_t right, up;
} grey_window[GREY_MAX_WINDOW] = {
    {-1, 0}, {0, 1}, {-1, 1}, {1, 1}, {-2, 0}, {0, 2}, {-2, 1}, {2, 1}, {-1, 2}, {1, 2},
    {-2, 2}, {2, 2}, {-3, 0}, {0, 3}, {-3, 1}, {3, 1}, {-1, 3}, {1, 3}, {-3, 2}, {3, 2},
    {-2, 3}, {2, 3}, {-4, 0}, {0, 4}, {-4, 1}, {4, 1}, {-1, 4}, {1, 4}, {-3, 3}, {3, 3},
    {-4, 2}, {4, 2}, {-2, 4}, {2, 4}, {-5, 0}, {0, 5}, {-4, 3}, {4, 3}, {-3, 4}, {3, 4},
    {-5, 1}, {5, 1}, {-1, 5}, {1, 5}, {-5, 2}, {5, 2}, {-2, 5}, {2, 5}};

/* RDZ_UNROLLED for a loop over them, which is too long for that. */
#ifdef RDZ_VECTOR_KERNEL
#define GREY_UNROLLED_WINDOW _Pragma("GCC unroll 48")
#else
#define GREY_UNROLLED_WINDOW
#endif

/* Some of their indices, by the compass: W is to the left, and N above. */
enum {
    GREY_W,
    GREY_N,
    GREY_NW,
    GREY_NE,
    GREY_WW,
    GREY_NN,
    GREY_NWW,
    GREY_NEE,
    GREY_NNW,
    GREY_NNE,
    GREY_NNN = 13
};

enum {
    GREY_INNER_WINDOW = 12, /* the neighbours within two pixels, which every design has */
    /* These are added to the two units, so that neither is 0 in a smooth area. */
    GREY_LEAST_CONTRAST = LEARN_ONE_RANK,
    GREY_LEAST_ERROR = LEARN_ONE_RANK / 4
};

/* What is known of a pixel before it is coded. */
typedef struct {
    int32_t neighbours[GREY_MAX_WINDOW];                /* their values */
    learn_vector shape[LEARN_VECTORS(GREY_MAX_WINDOW)]; /* those less the base, over the contrast */
    learn_vector errors[LEARN_VECTORS(GREY_MAX_WINDOW)]; /* made on them, over the unit of error */
    /* The examples of the row fit and the side fit. That of the other fits is `shape`. */
    learn_vector row_example[LEARN_VECTORS(GREY_ROW_TAPS)];
    learn_vector side_example[LEARN_VECTORS(GREY_SIDE_TAPS)];

    learn_unit contrast; /* the mean distance of the inner neighbours from the base */
    learn_unit error;    /* the mean size of the nearest errors */

    /* These are all values. */
    int32_t base, local, linear, centre;
    int32_t fitted[GREY_MAX_FITS]; /* what each fit would add to the base */
    int32_t anchor; /* what the pixel may simply repeat: the pixel above, or the reference's */
} grey_pixel;

/* NOLINTBEGIN(clang-analyzer-core.*): it takes the sizes of a design to be possibly 0 */

/* Reads the first `count` neighbours of column x, from a row and those above it. */
RDZ_INLINE void grey_gather(int32_t *restrict neighbours, int32_t *const *rows, uint32_t x,
                            unsigned count)
{
    GREY_UNROLLED_WINDOW
    for (unsigned i = 0; i < count; i++)
        neighbours[i] = rows[grey_window[i].up][(ptrdiff_t)x + grey_window[i].right];
}

RDZ_INLINE int32_t grey_base(const int32_t *neighbours)
{
    return (neighbours[GREY_W] + neighbours[GREY_N]) >> 1;
}

/* Returns the contrast of the neighbours, and fills the shape of the first `count`. */
RDZ_INLINE learn_unit grey_find_shape(const learn_curves *curves,
                                      const int32_t *restrict neighbours, int32_t base,
                                      unsigned count, learn_vector *restrict shape)
{
    learn_make_list(shape, neighbours, count);
    learn_vector distances = {0};
    RDZ_UNROLLED
    for (unsigned v = 0; v < LEARN_VECTORS(GREY_INNER_WINDOW); v++)
        distances += learn_vector_abs(shape[v] - base) & learn_first_lanes(v, GREY_INNER_WINDOW);
    const uint32_t mean = (uint32_t)learn_vector_total(distances) / GREY_INNER_WINDOW;
    const learn_unit contrast = learn_make_unit(curves, (int32_t)mean + GREY_LEAST_CONTRAST);
    RDZ_UNROLLED
    for (unsigned v = 0; v < LEARN_VECTORS(count); v++)
        shape[v] = learn_vector_over(shape[v] - base, contrast);
    return contrast;
}

/* A weighted mean of the sizes of the nearest errors. A little of the contrast is added, since an
 * edge may follow on pixels that were all predicted well. */
RDZ_INLINE learn_unit grey_error_unit(const learn_curves *curves, const learn_vector *errors,
                                      learn_unit contrast)
{
    static const int32_t weights[] = {4, 4, 2, 2, 1, 1, 1, 1};
    const int weight_bits = 4;
    learn_vector sums = {0};
    RDZ_UNROLLED
    for (unsigned v = 0; v < LEARN_VECTORS(RDZ_COUNT(weights)); v++)
        sums += learn_load(weights + v * LEARN_WIDTH) * learn_vector_abs(errors[v]);
    const int32_t sum = learn_vector_total(sums) + contrast.size;
    return learn_make_unit(curves, (sum >> weight_bits) + GREY_LEAST_ERROR);
}

/* Fills the neighbours, their shape and errors, the base and the two units. */
RDZ_INLINE void grey_read_neighbours(const grey_walk *walk, const grey_design *design, uint32_t x,
                                     grey_pixel *restrict pixel)
{
    int32_t errors[GREY_MAX_WINDOW];
    grey_gather(pixel->neighbours, walk->values, x, design->window);
    grey_gather(errors, walk->errors, x, design->errors);

    pixel->base = grey_base(pixel->neighbours);
    pixel->contrast = grey_find_shape(&walk->curves, pixel->neighbours, pixel->base, design->window,
                                      pixel->shape);
    learn_make_list(pixel->errors, errors, design->errors);
    pixel->error = grey_error_unit(&walk->curves, pixel->errors, pixel->contrast);
    RDZ_UNROLLED
    for (unsigned v = 0; v < LEARN_VECTORS(design->errors); v++)
        pixel->errors[v] = learn_vector_over(pixel->errors[v], pixel->error);
}

/* Returns what the row fit adds to `local`. A sensor that resamples its image gives every row a
 * filter of its own, which the rows above would only blur, so this fit learns from one row alone.
 * Half of its example is neighbours, and the other half the nearest errors. */
RDZ_INLINE int32_t grey_predict_by_row(const grey_walk *walk, const grey_design *design,
                                       grey_pixel *restrict pixel)
{
    enum {
        HALF = GREY_ROW_TAPS / 2
    };
    /* The neighbour that each tap reads. The target's tap needs none (fit.h). */
    static const uint8_t chosen[HALF] = {
        [GREY_TARGET_TAP + 1] = GREY_W, GREY_N, GREY_NW, GREY_NE, GREY_WW, GREY_NN, GREY_NNN};
    int32_t values[HALF];
    RDZ_UNROLLED
    for (unsigned i = 0; i < HALF; i++)
        values[i] = pixel->neighbours[chosen[i]];
    learn_vector *example = pixel->row_example;
    learn_make_list(example, values, HALF);
    RDZ_UNROLLED
    for (unsigned v = 0; v < LEARN_VECTORS(HALF); v++) {
        example[v] = learn_vector_over((example[v] - pixel->local) >> 1, pixel->error);
        example[LEARN_VECTORS(HALF) + v] = pixel->errors[v];
    }

    int32_t ratio = grey_fit_predict(&walk->row_fit, design->row_fit, pixel->row_example);
    return learn_times(ratio, pixel->error);
}

/* Fills all that the page itself tells of the pixel at x.
 *
 * The fits lose nothing by having no weight for shape[GREY_W], in the target's place: the base lies
 * midway between W and N, so shape[GREY_N] tells the same. */
RDZ_INLINE void grey_predict(grey_walk *walk, const grey_design *design, uint32_t x,
                             grey_pixel *restrict pixel)
{
    /* Each fit's sizes must be constants, and Clang cannot unroll a loop over these calls. */
    _Static_assert(GREY_MAX_FITS == 3, "each fit is moved here");
    grey_fit_move(&walk->fits[0], design->fit[0], x);
    if (design->fits > 1)
        grey_fit_move(&walk->fits[1], design->fit[1], x);
    if (design->fits > 2)
        grey_fit_move(&walk->fits[2], design->fit[2], x);
    if (design->row_fit.taps)
        grey_row_fit_move(&walk->row_fit, design->row_fit, x);

    grey_read_neighbours(walk, design, x, pixel);
    int32_t total = 0;
    RDZ_UNROLLED
    for (unsigned f = 0; f < design->fits; f++) {
        int32_t ratio = grey_fit_predict(&walk->fits[f], design->fit[f], pixel->shape);
        pixel->fitted[f] = learn_times(ratio, pixel->contrast);
        total += pixel->fitted[f];
    }
    pixel->local = pixel->base + total / (int32_t)design->fits;
    pixel->linear = pixel->local;
    if (design->row_fit.taps)
        pixel->linear += grey_predict_by_row(walk, design, pixel);
    pixel->centre = pixel->linear;
    pixel->anchor = pixel->neighbours[GREY_N];
    RDZ_UNROLLED
    for (unsigned v = 0; v < LEARN_VECTORS(GREY_SIDE_TAPS); v++)
        pixel->side_example[v] = learn_vector_of(0);
}

/* Gives each fit the pixel as an example. Its target is what the stages before that fit missed. */
RDZ_INLINE void grey_teach_fits(const grey_walk *walk, const grey_design *design, uint32_t x,
                                const grey_pixel *pixel, int32_t value)
{
    RDZ_UNROLLED
    for (unsigned f = 0; f < design->fits; f++)
        grey_fit_add(&walk->fits[f], design->fit[f], x, pixel->shape,
                     learn_over(value - pixel->base, pixel->contrast));
    if (design->row_fit.taps)
        grey_fit_add(&walk->row_fit, design->row_fit, x, pixel->row_example,
                     learn_over(value - pixel->local, pixel->error));
    if (walk->has_sides)
        grey_fit_add(&walk->side_fit, grey_side_fit, x, pixel->side_example,
                     learn_over(value - pixel->linear, pixel->contrast));
}

/* NOLINTEND(clang-analyzer-core.*) */

#endif
