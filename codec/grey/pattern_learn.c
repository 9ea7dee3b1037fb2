/* Learns a sensor's pattern from the residuals of its prints, and tells which prints have it.
 *
 * A residual is what the linear predictor misses, over the size of the errors nearby. Ridges are
 * predictable and noise is not, so little of the finger is in it, and that averages out. */
#include "codec/grey/grey.h"
#include "codec/grey/pattern.h"
#include "codec/grey/pixels.h"
#include "lib/base/monitor.h"

#include <math.h>

enum {
    MAX_RESIDUAL = 4 * GREY_ONE, /* larger ones are the finger's */
    PROBES = 4096,               /* places at which two touches are compared */
    PROBE_SPAN = 3,              /* a third of a ridge's period */
    BANDS = 3,                   /* of rows, from which a saving is estimated */
    BAND_ROWS = 12
};

/* For each plane, against its noise: the step in deviations, and the least variance that is worth
 * storing. The spread saves less than the bias does, so it gets fewer bits. */
static const struct {
    double step, least_signal;
} planes[GREY_PATTERN_PLANES] = {{3, 1}, {5, 4}};

/* A model gains about twice what a correlation shows, since it also sees the pattern at the
 * neighbours, and knows where it is strong. */
#define BIAS_WORTH 2
#define SAME_TOUCH 0.5 /* the correlation of slopes from which two pages count as one */
#define LEAST_SIGMAS 5 /* by which a correlation must stand out from chance */

/* Of a pixel's residuals. */
typedef struct {
    float count, sum, squares;
} tally;

/* A figure of a pixel, and the variance that chance gives it. */
typedef struct {
    double value, noise;
} estimate;

static ridgez_status find_residuals(const ridgez_raster *page, int16_t *residuals)
{
    grey_task task = {RDZ_GREY_FAST, rdz_grey_builtin_weights(RDZ_GREY_FAST),
                      .residuals = residuals};
    grey_levels levels;
    ridgez_status status = rdz_grey_levels_find(&levels, page);
    if (!status)
        status = rdz_grey_code_pixels(NULL, &task, &levels, page);
    rdz_grey_levels_free(&levels);
    return status;
}

static double tamed(int16_t residual)
{
    return (double)rdz_clamp(residual, -MAX_RESIDUAL, MAX_RESIDUAL) / GREY_ONE;
}

/* Which way the page slopes after a pixel, or 0 if hardly at all. */
static int slope_at(const ridgez_raster *page, size_t at, size_t span)
{
    int rise = page->samples[at + span] - page->samples[at];
    return abs(rise) <= page->maxval / 32 ? 0 : rise > 0 ? 1 : -1;
}

/* Copies of a print, or frames of one touch, would add up to a picture of it. */
static bool same_touch(const ridgez_raster *a, const ridgez_raster *b)
{
    size_t pixels = (size_t)a->width * a->height, span = PROBE_SPAN * ((size_t)a->width + 1);
    double both = 0, in_a = 0, in_b = 0;
    for (uint64_t probe = 0; span < pixels && probe < PROBES; probe++) {
        size_t at = (size_t)(probe * (pixels - span) / PROBES);
        int slope_a = slope_at(a, at, span), slope_b = slope_at(b, at, span);
        both += slope_a * slope_b;
        in_a += abs(slope_a);
        in_b += abs(slope_b);
    }
    return both > SAME_TOUCH * sqrt(in_a * in_b);
}

static ridgez_status gather(const ridgez_raster *const *pages, size_t count,
                            const ridgez_monitor *monitor, tally *tallies)
{
    size_t pixels = (size_t)pages[0]->width * pages[0]->height;
    int16_t *residuals = calloc(pixels, sizeof *residuals);
    ridgez_status status = residuals ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
    for (size_t p = 0; !status && p < count; p++) {
        size_t earlier = 0;
        while (earlier < p && !same_touch(pages[earlier], pages[p]))
            earlier++;
        if (earlier < p)
            continue;
        status = find_residuals(pages[p], residuals);
        for (size_t i = 0; !status && i < pixels; i++)
            if (residuals[i] != GREY_NO_RESIDUAL) {
                float residual = (float)tamed(residuals[i]);
                tallies[i].count++;
                tallies[i].sum += residual;
                tallies[i].squares += residual * residual;
            }
        if (!status)
            status = rdz_progress(monitor, "learning the sensor", p + 1, count);
    }
    free(residuals);
    return status;
}

/* The bias is the mean, and the spread is the logarithm of the deviation. */
static estimate estimate_pixel(const tally *pixel, unsigned plane)
{
    const double least_variance = 0.01;
    double count = pixel->count, mean = pixel->sum / count;
    double variance = fmax(pixel->squares / count - mean * mean, least_variance);
    return plane ? (estimate){log(variance) / 2, 0.75 / count} : (estimate){mean, variance / count};
}

/* Rounds a plane to steps of a few times its noise, since finer ones would cost more to store than
 * they save. Returns the step, or 0 if the plane is mostly noise. */
static int32_t quantize(const tally *tallies, unsigned index, ridgez_raster *plane)
{
    size_t pixels = (size_t)plane->width * plane->height;
    double known = 0, sum = 0, squares = 0, noise = 0;
    for (size_t i = 0; i < pixels; i++)
        if (tallies[i].count >= RDZ_PATTERN_LEAST_TOUCHES) {
            estimate pixel = estimate_pixel(&tallies[i], index);
            known++;
            sum += pixel.value;
            squares += pixel.value * pixel.value;
            noise += pixel.noise;
        }
    if (known == 0 || squares - sum * sum / known - noise < planes[index].least_signal * noise)
        return 0;
    int32_t step = (int32_t)ceil(planes[index].step * sqrt(noise / known) * GREY_ONE);
    for (size_t i = 0; i < pixels; i++) {
        double value = tallies[i].count >= RDZ_PATTERN_LEAST_TOUCHES
                           ? estimate_pixel(&tallies[i], index).value - sum / known
                           : 0;
        plane->samples[i] = (uint16_t)rdz_clamp(
            (int32_t)lround(value * GREY_ONE / step) + GREY_PATTERN_ZERO, 0, GREY_PATTERN_MAXVAL);
    }
    return step;
}

static ridgez_status put_plane(rdz_writer *writer, const ridgez_raster *plane)
{
    rdz_coding coding;
    ridgez_buffer payload;
    ridgez_status status = rdz_grey_encode(plane, &(ridgez_options){0}, NULL, &coding, &payload);
    rdz_put_uint(writer, coding.model, 1);
    rdz_put_varint(writer, payload.size);
    if (!status)
        rdz_put_bytes(writer, payload.data, payload.size);
    ridgez_buffer_free(&payload);
    return status;
}

static ridgez_status write_pattern(const tally *tallies, ridgez_raster *plane, ridgez_buffer *bytes)
{
    ridgez_status status = RIDGEZ_OK;
    rdz_writer writer = {0};
    bool any = false;
    rdz_put_uint(&writer, plane->width, 2);
    rdz_put_uint(&writer, plane->height, 2);
    for (unsigned index = 0; !status && index < GREY_PATTERN_PLANES; index++) {
        int32_t step = quantize(tallies, index, plane);
        rdz_put_uint(&writer, (uint64_t)step, 2);
        any |= step != 0;
        if (step)
            status = put_plane(&writer, plane);
    }
    if (!status && any)
        status = rdz_writer_finish(&writer, bytes);
    rdz_writer_free(&writer);
    return status;
}

ridgez_status rdz_pattern_learn(const ridgez_raster *const *pages, size_t count,
                                const ridgez_monitor *monitor, ridgez_buffer *bytes)
{
    *bytes = (ridgez_buffer){0};
    if (count < RDZ_PATTERN_LEAST_TOUCHES)
        return RIDGEZ_OK;
    ridgez_raster plane = {pages[0]->width, pages[0]->height, GREY_PATTERN_MAXVAL, NULL};
    for (size_t p = 1; p < count; p++)
        if (pages[p]->width != plane.width || pages[p]->height != plane.height)
            return RIDGEZ_ERROR_ARGUMENT;
    size_t pixels = (size_t)plane.width * plane.height;
    tally *tallies = calloc(pixels, sizeof *tallies);
    plane.samples = calloc(pixels, sizeof *plane.samples);
    ridgez_status status =
        tallies && plane.samples ? gather(pages, count, monitor, tallies) : RIDGEZ_ERROR_MEMORY;
    if (!status)
        status = write_pattern(tallies, &plane, bytes);
    free(plane.samples);
    free(tallies);
    return status;
}

typedef struct {
    double count, x, y, xx, yy, xy;
} moments;

static void add_pair(moments *m, double x, double y)
{
    *m = (moments){m->count + 1, m->x + x, m->y + y, m->xx + x * x, m->yy + y * y, m->xy + x * y};
}

/* What one Gaussian of each pair tells of the other, or 0 if that may be chance. */
static double shared_bits(const moments *m)
{
    double covariance = m->count * m->xy - m->x * m->y;
    double variances = (m->count * m->xx - m->x * m->x) * (m->count * m->yy - m->y * m->y);
    if (covariance <= 0 || variances <= 0)
        return 0;
    double explained = fmin(covariance * covariance / variances, 0.99);
    return explained * m->count < LEAST_SIGMAS * LEAST_SIGMAS ? 0
                                                              : -m->count * log2(1 - explained) / 2;
}

double rdz_pattern_saving(const ridgez_pattern *pattern, const ridgez_raster *page)
{
    if (page->width != pattern->width || page->height != pattern->height)
        return 0;
    ridgez_raster band = *page;
    band.height = (uint32_t)rdz_clamp((int32_t)page->height / BANDS, 1, BAND_ROWS);
    int16_t *residuals = calloc((size_t)band.width * band.height, sizeof *residuals);
    moments bias = {0}, spread = {0};
    for (size_t b = 0; residuals && b < BANDS; b++) {
        size_t first = (page->height - band.height) * (2 * b + 1) / (2 * BANDS);
        band.samples = page->samples + first * page->width;
        if (find_residuals(&band, residuals))
            break;
        for (size_t y = 0; y < band.height; y++)
            for (size_t x = 0; x < band.width; x++) {
                const grey_mark *mark = pattern->marks + (first + y) * (size_t)pattern->stride + x;
                int16_t residual = residuals[y * band.width + x];
                if (residual == GREY_NO_RESIDUAL)
                    continue;
                add_pair(&bias, mark->bias, tamed(residual));
                add_pair(&spread, mark->spread,
                         fabs(tamed(residual) - (double)mark->bias / GREY_ONE));
            }
    }
    free(residuals);
    /* The sizes of the residuals alone could follow the outline of another sensor's prints. */
    double bits = BIAS_WORTH * shared_bits(&bias);
    bits += bits != 0 || bias.xx == 0 ? shared_bits(&spread) / 2 : 0;
    return bits / 8 * page->height / (BANDS * band.height);
}
