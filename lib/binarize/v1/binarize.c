/* The binarizer of release 0.1.0, kept to open the streams that were coded by its prints.
 *
 * It is frozen, faults and all: every constant, and the order of every sum, decides some pixel.
 * So it shares no filter with the rest of the library. */
#include "lib/binarize/v1/binarize.h"

#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/base/integer.h"
#include "lib/base/monitor.h"
#include "lib/binarize/area.h"
#include "lib/binarize/v1/rounded.h"

#include <stdlib.h>

/* In pixels at 500 ppi. */
#define NOISE_SIGMA 0.7F
#define MEAN_SIGMA 4.0F
#define FLOW_SIGMA 8.0F
#define ALONG_SIGMA 4.0F
#define OUTLINE_SIGMA 4.0F
#define FLANK_DISTANCE 3.0F

#define LEAST_COHERENCE 0.18F
#define FLAT_MARGIN 0.01F /* in grey levels; keeps rounding errors from drawing on flat areas */
#define LEAST_ENERGY 1e-12F
#define PI 3.14159265358979323846

enum {
    CELL = 4, /* the side of the squares that share a direction, or a place in the finger's area */
    DIRECTIONS = 64,
    MAX_REACH = 24, /* of the smoothing along the ridges, in steps each way */
    OTSU_LEVELS = 1024
};

typedef struct {
    int width, height;
    float *values;
} plane;

typedef struct {
    float scale;     /* the resolution over 500 ppi */
    plane grey;      /* from 0 to 255 */
    plane relief;    /* the grey less its local mean */
    plane normal;    /* by cell: the angle across the ridges */
    plane coherence; /* by cell: from 0 for no direction to 1 for parallel ridges */
    plane mask;      /* above one half on the finger */
} analysis;

static size_t count_of(const plane *picture)
{
    return (size_t)picture->width * (size_t)picture->height;
}

static float *at(const plane *picture, int x, int y)
{
    return picture->values + (size_t)y * (size_t)picture->width + x;
}

/* The edge pixels repeat outwards. */
static float nearest(const plane *picture, int x, int y)
{
    return *at(picture, rdz_clamp(x, 0, picture->width - 1), rdz_clamp(y, 0, picture->height - 1));
}

static bool create(plane *picture, int width, int height)
{
    *picture = (plane){width, height, calloc((size_t)width * (size_t)height, sizeof(float))};
    return picture->values;
}

static float between(float a, float b, float share)
{
    return add(a, mul(share, sub(b, a)));
}

static float bilinear(const plane *picture, float x, float y)
{
    x = fminf(fmaxf(x, 0), (float)(picture->width - 1));
    y = fminf(fmaxf(y, 0), (float)(picture->height - 1));
    int left = (int)x, top = (int)y;
    float across = sub(x, (float)left), rows[2];
    for (int i = 0; i < 2; i++)
        rows[i] =
            between(nearest(picture, left, top + i), nearest(picture, left + 1, top + i), across);
    return between(rows[0], rows[1], sub(y, (float)top));
}

/* Makes a Gaussian blur. Each tap weighs a pair of pixels, so the centre's is halved. */
static bool blur(const plane *picture, float sigma, plane *blurred)
{
    int radius = (int)ceilf(mul(3, sigma)), width = picture->width;
    float *taps = calloc((size_t)radius + 1 + (size_t)width, sizeof *taps), total = 0;
    if (!taps || !create(blurred, width, picture->height)) {
        free(taps);
        return false;
    }
    for (int i = 0; i <= radius; i++) {
        taps[i] = i ? rounded(expf(divide((float)(-i * i), mul(2 * sigma, sigma)))) : 0.5F;
        total = add(total, 2 * taps[i]);
    }
    for (int i = 0; i <= radius; i++)
        taps[i] = divide(taps[i], total);
    plane line = {width, 1, taps + radius + 1};
    for (int y = 0; y < picture->height; y++) {
        memset(line.values, 0, (size_t)width * sizeof(float));
        for (int i = 0; i <= radius; i++)
            for (int x = 0; x < width; x++) {
                float pair = add(nearest(picture, x, y - i), nearest(picture, x, y + i));
                line.values[x] = add(line.values[x], mul(taps[i], pair));
            }
        for (int i = 0; i <= radius; i++)
            for (int x = 0; x < width; x++) {
                float pair = add(nearest(&line, x - i, 0), nearest(&line, x + i, 0));
                *at(blurred, x, y) = add(*at(blurred, x, y), mul(taps[i], pair));
            }
    }
    free(taps);
    return true;
}

static bool blur_in_place(plane *picture, float sigma)
{
    plane blurred;
    if (!blur(picture, sigma, &blurred))
        return false;
    free(picture->values);
    *picture = blurred;
    return true;
}

static float scale_of(const ridgez_resolution *resolution)
{
    double x = 0, y = 0;
    if (!ridgez_resolution_ppi(resolution, &x, &y) || fmin(x, y) < 250 || fmax(x, y) > 2500)
        return 1;
    return rounded((float)(sqrt(x * y) / 500));
}

/* From 0 to 255, as seen on white. The doubles have 29 bits to spare, so how a compiler rounds
 * them does not show in the float. */
static float lightness(const ridgez_image *page, size_t index)
{
    int luma = rdz_pixel_luma(page, index);
    double maxval = rdz_colour_maxval(page);
    double opacity = rdz_pixel_channel(page, index, RDZ_ALPHA) / maxval;
    return rounded((float)(255 * (1 - opacity) + opacity * 0.255 * luma / maxval));
}

/* The lightest pixel becomes white. */
static bool read_greys(const ridgez_image *page, plane *grey)
{
    if (!create(grey, (int)page->raster.width, (int)page->raster.height))
        return false;
    float lightest = 0;
    for (size_t i = 0; i < count_of(grey); i++) {
        grey->values[i] = lightness(page, i);
        lightest = fmaxf(lightest, grey->values[i]);
    }
    float gain = lightest > 0 ? divide(255, lightest) : 1;
    for (size_t i = 0; i < count_of(grey); i++)
        grey->values[i] = mul(grey->values[i], gain);
    return true;
}

static bool find_relief(analysis *print)
{
    plane mean = {0};
    bool done = blur(&print->grey, mul(MEAN_SIGMA, print->scale), &mean) &&
                blur(&print->grey, mul(NOISE_SIGMA, print->scale), &print->relief);
    for (size_t i = 0; done && i < count_of(&print->relief); i++)
        print->relief.values[i] = sub(print->relief.values[i], mean.values[i]);
    free(mean.values);
    return done;
}

/* By cell: the squared gradient as a complex number, and its energy. */
static void add_squared_gradients(const plane *relief, plane *const sums[3])
{
    for (int y = 1; y < relief->height - 1; y++)
        for (int column = 0; column < sums[0]->width; column++) {
            float xx = 0, yy = 0, xy = 0;
            int end = rdz_min((column + 1) * CELL, relief->width - 1);
            for (int x = rdz_max(column * CELL, 1); x < end; x++) {
                float gx = sub(*at(relief, x + 1, y), *at(relief, x - 1, y));
                float gy = sub(*at(relief, x, y + 1), *at(relief, x, y - 1));
                xx = add(xx, mul(gx, gx));
                yy = add(yy, mul(gy, gy));
                xy = add(xy, mul(gx, gy));
            }
            const float terms[3] = {sub(xx, yy), 2 * xy, add(xx, yy)};
            for (int i = 0; i < 3; i++)
                *at(sums[i], column, y / CELL) = add(*at(sums[i], column, y / CELL), terms[i]);
        }
}

static bool find_flow(analysis *print, arctangent *angle_of)
{
    plane energy = {0}, *const sums[3] = {&print->normal, &print->coherence, &energy};
    bool done = true;
    for (int i = 0; i < 3 && done; i++)
        done = create(sums[i], (print->grey.width + CELL - 1) / CELL,
                      (print->grey.height + CELL - 1) / CELL);
    if (done)
        add_squared_gradients(&print->relief, sums);
    for (int i = 0; i < 3 && done; i++)
        done = blur_in_place(sums[i], mul(FLOW_SIGMA / CELL, print->scale));
    for (size_t i = 0; done && i < count_of(&energy); i++) {
        float cosine = sums[0]->values[i], sine = sums[1]->values[i];
        float length = rounded(sqrtf(add(mul(cosine, cosine), mul(sine, sine))));
        print->normal.values[i] = add(angle_of(-sine, -cosine), (float)PI) / 2;
        print->coherence.values[i] =
            energy.values[i] > LEAST_ENERGY ? divide(length, energy.values[i]) : 0;
    }
    free(energy.values);
    return done;
}

/* The mean size of the relief, weighted by itself so that blank surroundings do not count. */
static float contrast_of(const plane *relief)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count_of(relief); i++) {
        sum += fabsf(relief->values[i]);
        squares += mul(relief->values[i], relief->values[i]);
    }
    return sum > 0 ? rounded((float)(squares / sum)) : 0;
}

/* Capacitive sensors shade whole columns, which would pass for faint ridges. */
static float column_bias(const plane *relief, int x, float contrast)
{
    float sum = 0;
    for (int y = 0; y < relief->height; y++)
        sum = add(sum, *at(relief, x, y));
    return fminf(mul(3, divide(fabsf(sum), (float)relief->height)), mul(1.5F, contrast));
}

static float flank(const plane *grey, int x, int y, float dx, float dy, float sign)
{
    return fmaxf(sign * bilinear(grey, add((float)x, dx), add((float)y, dy)),
                 sign * bilinear(grey, add((float)x, 2 * dx), add((float)y, 2 * dy)));
}

/* Whether a pixel is on a ridge or a valley that stands out from both its flanks. */
static bool on_line(const analysis *print, int x, int y, float contrast, float bias)
{
    float grey = *at(&print->grey, x, y), relief = *at(&print->relief, x, y);
    float share = fminf(0.85F, add(0.34F, divide(grey, 250)));
    float least = add(fmaxf(2, mul(contrast, share)), bias);
    if (fabsf(relief) <= least / 4 || *at(&print->coherence, x / CELL, y / CELL) <= LEAST_COHERENCE)
        return false;
    float angle = *at(&print->normal, x / CELL, y / CELL), sign = relief < 0 ? 1 : -1;
    float reach = mul(FLANK_DISTANCE, print->scale);
    float dx = mul(reach, cosf(angle)), dy = mul(reach, sinf(angle));
    float flanks =
        fminf(flank(&print->grey, x, y, dx, dy, sign), flank(&print->grey, x, y, -dx, -dy, sign));
    return sub(flanks, sign * grey) > least;
}

static int reduced(int position, float reduction)
{
    return (int)divide((float)position, reduction);
}

/* Marks the cells that hold an edge of a line, in the picture reduced to 500 ppi. */
static bool mark_lines(const analysis *print, float reduction, int width, int height,
                       uint8_t *cells)
{
    bool *lines = calloc((size_t)height, sizeof *lines); /* of the column before */
    if (!lines)
        return false;
    float contrast = contrast_of(&print->relief);
    for (int u = 0; u < width; u++) {
        int x = (int)mul((float)u, reduction);
        float bias = column_bias(&print->relief, x, contrast);
        for (int v = 0; v < height; v++) {
            bool line = on_line(print, x, (int)mul((float)v, reduction), contrast, bias);
            if ((u && line != lines[v]) || (v && line != lines[v - 1]))
                cells[v / CELL * ((width + CELL - 1) / CELL) + u / CELL] = 1;
            lines[v] = line;
        }
    }
    free(lines);
    return true;
}

static bool find_finger(analysis *print)
{
    float reduction = fmaxf(print->scale, 1);
    int width = reduced(print->grey.width - 1, reduction) + 1, columns = (width + CELL - 1) / CELL;
    int height = reduced(print->grey.height - 1, reduction) + 1, rows = (height + CELL - 1) / CELL;
    uint8_t *cells = calloc((size_t)columns, (size_t)rows);
    bool done = cells && mark_lines(print, reduction, width, height, cells) &&
                !rdz_join_cells(cells, columns, rows) &&
                create(&print->mask, print->grey.width, print->grey.height);
    for (int y = 0; done && y < print->mask.height; y++)
        for (int x = 0; x < print->mask.width; x++)
            *at(&print->mask, x, y) =
                cells[reduced(y, reduction) / CELL * columns + reduced(x, reduction) / CELL] !=
                RDZ_CELL_OUTSIDE;
    free(cells);
    return done && blur_in_place(&print->mask, mul(OUTLINE_SIGMA, reduction));
}

/* A Gaussian along a line. One of the two components of its step is 1 or -1. */
typedef struct {
    float step_x, step_y;
    int reach;
    float taps[2 * MAX_REACH + 1];
} line_filter;

static void aim(line_filter *filter, int direction, float sigma)
{
    float angle = mul((float)PI, (float)direction / DIRECTIONS + 0.5F);
    float x = rounded(cosf(angle)), y = rounded(sinf(angle)), major = fmaxf(fabsf(x), fabsf(y));
    filter->step_x = divide(x, major);
    filter->step_y = divide(y, major);
    filter->reach = rdz_clamp((int)add(mul(2 * sigma, major), 0.5F), 1, MAX_REACH);
    float total = 0;
    for (int i = 0; i <= 2 * filter->reach; i++) {
        float distance = divide(mul((float)(i - filter->reach), divide(1, major)), sigma);
        filter->taps[i] = rounded(expf(mul(-distance, distance) / 2));
        total = add(total, filter->taps[i]);
    }
    for (int i = 0; i <= 2 * filter->reach; i++)
        filter->taps[i] = divide(filter->taps[i], total);
}

/* The taps that take the pixel's cell past the picture's edge have a sum of their own. */
static float filter_pixel(const line_filter *filter, const plane *relief, int x, int y)
{
    const int bias = MAX_REACH + 1; /* makes truncation round down */
    int down = fabsf(filter->step_x) == 1, across = !down;
    float inner = 0, outer = 0;
    for (int i = -filter->reach; i <= filter->reach; i++) {
        float u = add((float)bias, mul((float)i, filter->step_x));
        float v = add((float)bias, mul((float)i, filter->step_y));
        int dx = (int)u - bias, dy = (int)v - bias;
        float tap = filter->taps[i + filter->reach];
        float far = mul(tap, sub(add(sub(u, (float)(int)u), v), (float)(int)v));
        float first = mul(sub(tap, far), nearest(relief, x + dx, y + dy));
        float second = mul(far, nearest(relief, x + dx + across, y + dy + down));
        int left = x / CELL * CELL + dx, top = y / CELL * CELL + dy;
        if (left < 0 || top < 0 || left + across + CELL > relief->width ||
            top + down + CELL > relief->height)
            outer = add(add(outer, first), second);
        else
            inner = add(inner, add(first, second));
    }
    return add(inner, outer);
}

static bool smooth_along_ridges(analysis *print)
{
    plane smooth;
    if (!create(&smooth, print->grey.width, print->grey.height))
        return false;
    line_filter filters[DIRECTIONS];
    for (int i = 0; i < DIRECTIONS; i++)
        aim(&filters[i], i, mul(ALONG_SIGMA, print->scale));
    for (int y = 0; y < smooth.height; y++)
        for (int x = 0; x < smooth.width; x++) {
            float turn = mul(*at(&print->normal, x / CELL, y / CELL), (float)(DIRECTIONS / PI));
            const line_filter *filter = &filters[(int)add(turn, 0.5F) % DIRECTIONS];
            *at(&smooth, x, y) = filter_pixel(filter, &print->relief, x, y);
        }
    free(print->relief.values);
    print->relief = smooth;
    return blur_in_place(&print->relief, mul(NOISE_SIGMA, print->scale));
}

static float otsu_threshold(const analysis *print)
{
    double counts[OTSU_LEVELS] = {0}, count = 0, sum = 0;
    for (size_t i = 0; i < count_of(&print->grey); i++)
        if (print->mask.values[i] > 0.5F) {
            int level = (int)(print->grey.values[i] * (OTSU_LEVELS / 256.0F));
            level = rdz_min(level, OTSU_LEVELS - 1);
            counts[level]++;
            count++;
            sum += level;
        }
    double dark_count = 0, dark_sum = 0, best = 0;
    int first_light = 0;
    for (int level = 0; (dark_count += counts[level]) < count; level++) {
        dark_sum += level * counts[level];
        double gap = sum * dark_count - dark_sum * count;
        if (gap * gap > best * dark_count * (count - dark_count)) {
            best = gap * gap / (dark_count * (count - dark_count));
            first_light = level + 1;
        }
    }
    return (float)first_light * (256.0F / OTSU_LEVELS);
}

static ridgez_status draw(const analysis *print, bool otsu, ridgez_bitmap *bitmap)
{
    const plane *source = otsu ? &print->grey : &print->relief;
    float threshold = otsu ? otsu_threshold(print) : -FLAT_MARGIN;
    ridgez_status status =
        rdz_bitmap_create(bitmap, (uint32_t)source->width, (uint32_t)source->height);
    for (int y = 0; !status && y < source->height; y++)
        for (int x = 0; x < source->width; x++)
            rdz_bitmap_set(bitmap, (uint32_t)x, (uint32_t)y,
                           *at(source, x, y) < threshold && *at(&print->mask, x, y) > 0.5F);
    return status;
}

/* What follows a step that can fail only for want of memory. */
static ridgez_status after(bool done, const ridgez_binarize_options *options, unsigned step)
{
    return done ? rdz_progress(options->monitor, "binarizing", step, 4) : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_binarize_legacy(const ridgez_image *page, const ridgez_binarize_options *options,
                                  bool new_libm, ridgez_bitmap *bitmap)
{
    analysis print = {
        .scale = scale_of(options->resolution.unit ? &options->resolution : &page->resolution)};
    ridgez_status status = after(read_greys(page, &print.grey) && find_relief(&print), options, 1);
    if (!status)
        status = after(find_flow(&print, new_libm ? exact_atan2 : series_atan2), options, 2);
    if (!status)
        status = after(find_finger(&print), options, 3);
    if (!status)
        status = after(options->method != RIDGEZ_BINARIZE_RIDGE || smooth_along_ridges(&print),
                       options, 4);
    if (!status)
        status = draw(&print, options->method == RIDGEZ_BINARIZE_OTSU, bitmap);
    free(print.grey.values);
    free(print.relief.values);
    free(print.normal.values);
    free(print.coherence.values);
    free(print.mask.values);
    return status;
}
