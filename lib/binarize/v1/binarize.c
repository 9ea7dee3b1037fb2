/* The steps of the binarizer of release 0.1.0: read the greys, find the relief and the direction of
 * the ridges, find the finger, and threshold. analysis.h says why none of it may change. */
#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/binarize/v1/analysis.h"

#include <stdlib.h>

/* These are in pixels at 500 ppi. */
#define NOISE_SIGMA 0.7F
#define MEAN_SIGMA 4.0F
#define FLOW_SIGMA 8.0F

#define FLAT_MARGIN 0.01F /* in greys; keeps rounding errors from drawing on flat areas */
#define MIN_ENERGY 1e-12F

enum {
    USUAL_PPI = 500,
    MIN_PPI = 250,
    MAX_PPI = 2500,
    WHITE = 255,
    BINS_PER_GREY = 4, /* in the histogram of Otsu's method */
    BINS = (WHITE + 1) * BINS_PER_GREY
};

/* The planes of the structure tensor: the squared gradient as a complex number, and
 * its magnitude. */
enum {
    REAL,
    IMAGINARY,
    ENERGY,
    TENSOR_PLANES
};

/* The progress that is reported. */
enum {
    RELIEF_FOUND = 1,
    FLOW_FOUND,
    FINGER_FOUND,
    FILTERED
};

static float scale_of(const ridgez_resolution *resolution)
{
    double x = 0, y = 0;
    if (!ridgez_resolution_ppi(resolution, &x, &y) || fmin(x, y) < MIN_PPI || fmax(x, y) > MAX_PPI)
        return 1;
    return rounded((float)(sqrt(x * y) / USUAL_PPI));
}

/* How light a pixel looks on a white background, from 0 to WHITE. The doubles have 29 bits to
 * spare, so how a compiler rounds them does not show in the float. */
static float lightness(const ridgez_image *page, size_t index)
{
    const double white_per_luma = 0.255; /* WHITE / RDZ_LUMA_PARTS */
    int luma = rdz_pixel_luma(page, index);
    double maxval = rdz_colour_maxval(page);
    double opacity = rdz_pixel_channel(page, index, RDZ_ALPHA) / maxval;
    return rounded((float)(WHITE * (1 - opacity) + opacity * white_per_luma * luma / maxval));
}

/* The greys are stretched so that the lightest pixel becomes WHITE. */
static bool read_greys(const ridgez_image *page, v1_plane *grey)
{
    if (!rdz_v1_create_plane(grey, (int)page->raster.width, (int)page->raster.height))
        return false;
    float lightest = 0;
    for (size_t i = 0; i < count_of(grey); i++) {
        grey->values[i] = lightness(page, i);
        lightest = fmaxf(lightest, grey->values[i]);
    }
    float gain = lightest > 0 ? divide(WHITE, lightest) : 1;
    for (size_t i = 0; i < count_of(grey); i++)
        grey->values[i] = mul(grey->values[i], gain);
    return true;
}

static bool find_relief(v1_analysis *analysis)
{
    v1_plane *relief = &analysis->relief;
    if (!rdz_v1_blur(&analysis->grey, mul(NOISE_SIGMA, analysis->scale), relief))
        return false;
    v1_plane mean;
    if (!rdz_v1_blur(&analysis->grey, mul(MEAN_SIGMA, analysis->scale), &mean))
        return false;
    for (size_t i = 0; i < count_of(relief); i++)
        relief->values[i] = sub(relief->values[i], mean.values[i]);
    free(mean.values);
    return true;
}

/* Adds one row of pixels to a cell of the tensor. The picture's edge pixels have no gradient. */
static void add_squared_gradients(const v1_plane *relief, int column, int y,
                                  v1_plane tensor[TENSOR_PLANES])
{
    float xx = 0, yy = 0, xy = 0;
    int end = rdz_min((column + 1) * V1_CELL, relief->width - 1);
    for (int x = rdz_max(column * V1_CELL, 1); x < end; x++) {
        float gx = sub(*pixel_at(relief, x + 1, y), *pixel_at(relief, x - 1, y));
        float gy = sub(*pixel_at(relief, x, y + 1), *pixel_at(relief, x, y - 1));
        xx = add(xx, mul(gx, gx));
        yy = add(yy, mul(gy, gy));
        xy = add(xy, mul(gx, gy));
    }
    const float terms[TENSOR_PLANES] = {
        [REAL] = sub(xx, yy), [IMAGINARY] = 2 * xy, [ENERGY] = add(xx, yy)};
    for (int i = 0; i < TENSOR_PLANES; i++) {
        float *sum = pixel_at(&tensor[i], column, y / V1_CELL);
        *sum = add(*sum, terms[i]);
    }
}

static bool measure_tensor(const v1_analysis *analysis, v1_plane tensor[TENSOR_PLANES])
{
    const v1_plane *relief = &analysis->relief;
    const int columns = (relief->width + V1_CELL - 1) / V1_CELL;
    const int rows = (relief->height + V1_CELL - 1) / V1_CELL;
    for (int i = 0; i < TENSOR_PLANES; i++)
        if (!rdz_v1_create_plane(&tensor[i], columns, rows))
            return false;
    for (int y = 1; y < relief->height - 1; y++)
        for (int column = 0; column < columns; column++)
            add_squared_gradients(relief, column, y, tensor);
    for (int i = 0; i < TENSOR_PLANES; i++)
        if (!rdz_v1_blur_in_place(&tensor[i], mul(FLOW_SIGMA / V1_CELL, analysis->scale)))
            return false;
    return true;
}

/* Squaring doubled the gradient's angle, so the normal has half the tensor's. The normal and the
 * coherence take over two of the tensor's planes. */
static bool find_flow(v1_analysis *analysis, v1_arctangent *arctangent)
{
    v1_plane tensor[TENSOR_PLANES] = {0};
    bool measured = measure_tensor(analysis, tensor);
    analysis->normal = tensor[REAL];
    analysis->coherence = tensor[IMAGINARY];
    for (size_t i = 0; measured && i < count_of(&analysis->normal); i++) {
        float real = tensor[REAL].values[i];
        float imaginary = tensor[IMAGINARY].values[i];
        float energy = tensor[ENERGY].values[i];
        float length = rounded(sqrtf(add(mul(real, real), mul(imaginary, imaginary))));
        analysis->normal.values[i] = add(arctangent(-imaginary, -real), (float)V1_PI) / 2;
        analysis->coherence.values[i] = energy > MIN_ENERGY ? divide(length, energy) : 0;
    }
    free(tensor[ENERGY].values);
    return measured;
}

/* Only the ridge method filters the relief again. */
static bool filter_relief(v1_analysis *analysis, ridgez_binarize_method method)
{
    if (method != RIDGEZ_BINARIZE_RIDGE)
        return true;
    if (!rdz_v1_smooth_along_ridges(analysis))
        return false;
    return rdz_v1_blur_in_place(&analysis->relief, mul(NOISE_SIGMA, analysis->scale));
}

static bool is_on_finger(const v1_analysis *analysis, size_t index)
{
    return analysis->mask.values[index] > 0.5F;
}

/* The release had one threshold for all the pixels under the mask. */
static float otsu_threshold(const v1_analysis *analysis)
{
    double counts[BINS] = {0};
    double count = 0;
    double sum = 0;
    for (size_t i = 0; i < count_of(&analysis->grey); i++)
        if (is_on_finger(analysis, i)) {
            int bin = rdz_min((int)(analysis->grey.values[i] * BINS_PER_GREY), BINS - 1);
            counts[bin]++;
            count++;
            sum += bin;
        }
    double dark_count = 0;
    double dark_sum = 0;
    double best_variance = 0;
    int first_light = 0;
    for (int bin = 0; bin < BINS; bin++) {
        dark_count += counts[bin];
        if (dark_count >= count)
            break;
        dark_sum += bin * counts[bin];
        double gap = sum * dark_count - dark_sum * count;
        if (gap * gap > best_variance * dark_count * (count - dark_count)) {
            best_variance = gap * gap / (dark_count * (count - dark_count));
            first_light = bin + 1;
        }
    }
    return (float)first_light / BINS_PER_GREY;
}

static ridgez_status threshold_page(const v1_analysis *analysis, ridgez_binarize_method method,
                                    ridgez_bitmap *print)
{
    const v1_plane *source = &analysis->relief;
    float threshold = -FLAT_MARGIN;
    if (method == RIDGEZ_BINARIZE_OTSU) {
        source = &analysis->grey;
        threshold = otsu_threshold(analysis);
    }
    ridgez_status status =
        rdz_bitmap_create(print, (uint32_t)source->width, (uint32_t)source->height);
    if (status)
        return status;
    size_t i = 0;
    for (uint32_t y = 0; y < print->height; y++)
        for (uint32_t x = 0; x < print->width; x++, i++)
            if (source->values[i] < threshold && is_on_finger(analysis, i))
                rdz_bitmap_set(print, x, y, true);
    return RIDGEZ_OK;
}

/* Reports the progress of a step that succeeded. A step can fail only for want of memory. */
static ridgez_status finish_step(bool succeeded, const ridgez_monitor *monitor, unsigned step)
{
    return succeeded ? rdz_progress(monitor, "binarizing", step, FILTERED) : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_v1_binarize(const ridgez_image *page, const ridgez_binarize_options *options,
                              v1_arctangent *arctangent, ridgez_bitmap *print)
{
    const ridgez_monitor *monitor = options->monitor;
    const ridgez_resolution *stated = &options->resolution;
    v1_analysis analysis = {.scale = scale_of(stated->unit ? stated : &page->resolution)};
    ridgez_status status = read_greys(page, &analysis.grey) ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = finish_step(find_relief(&analysis), monitor, RELIEF_FOUND);
    if (!status)
        status = finish_step(find_flow(&analysis, arctangent), monitor, FLOW_FOUND);
    if (!status)
        status = finish_step(rdz_v1_find_finger(&analysis), monitor, FINGER_FOUND);
    if (!status)
        status = finish_step(filter_relief(&analysis, options->method), monitor, FILTERED);
    if (!status)
        status = threshold_page(&analysis, options->method, print);
    free(analysis.grey.values);
    free(analysis.relief.values);
    free(analysis.normal.values);
    free(analysis.coherence.values);
    free(analysis.mask.values);
    return status;
}
