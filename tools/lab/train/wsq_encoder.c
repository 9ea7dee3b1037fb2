/* The lossy half of a WSQ encoder, by the FBI's specification (IAFIS-IC-0110): it normalizes a
 * print, analyses it, and quantizes each subband by its variance. It uses the model's own integer
 * transform, which is exact enough for training. */
#include "tools/lab/train/wsq.h"

#include "codec/wsq/model/transform.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    EQUAL_SUBBANDS = 4, /* the first so many have one bin width, whatever their variance */
    FIRST_WEIGHTED = 52,
    NORMAL_RANGE = 128, /* normalized pixels lie so near to 0 */
    PLACES = 4          /* of the decimals */
};

#define ZERO_BIN 1.2F       /* its width over that of the others */
#define LEAST_VARIANCE 1.01 /* of a subband that is coded */

/* The 9/7 pair. */
static const wsq_filter lowpass = {9,
                                   {{852699, 6, false},
                                    {377403, 6, false},
                                    {110624, 6, true},
                                    {23849, 6, true},
                                    {37828, 6, false}}};
static const wsq_filter highpass = {
    7, {{788486, 6, false}, {418092, 6, true}, {40689, 6, true}, {64539, 6, false}}};

/* These make the bins of the finest subbands narrower. */
static const double subband_weights[RDZ_WSQ_USUAL_SUBBANDS - FIRST_WEIGHTED] = {
    1.32, 1.08, 1.42, 1.08, 1.32, 1.42, 1.08, 1.08};

static wsq_decimal decimal_of(double number)
{
    return (wsq_decimal){.digits = (uint32_t)lround(number * pow(10, PLACES)), .places = PLACES};
}

static void normalize(const ridgez_raster *print, wsq_frame *frame, const wsq_plane *picture)
{
    const size_t count = (size_t)print->width * print->height;
    double sum = 0;
    int32_t darkest = UINT8_MAX;
    int32_t lightest = 0;
    for (size_t i = 0; i < count; i++) {
        sum += print->samples[i];
        darkest = rdz_min(darkest, print->samples[i]);
        lightest = rdz_max(lightest, print->samples[i]);
    }
    const double mean = sum / (double)count;
    const double scale = fmax(fmax(lightest - mean, mean - darkest), 1) / NORMAL_RANGE;
    frame->mean = decimal_of(mean);
    frame->scale = decimal_of(scale);

    int16_t values[UINT8_MAX + 1] = {0};
    for (int32_t grey = darkest; grey <= lightest; grey++)
        values[grey] = (int16_t)lround((grey - mean) / scale * (1 << WSQ_VALUE_BITS));
    const uint16_t *sample = print->samples;
    for (int y = 0; y < picture->height; y++)
        for (int x = 0; x < picture->width; x++)
            wsq_row(picture, y)[x] = values[*sample++];
}

static void copy_row(const void *context, int y, int16_t *row)
{
    const wsq_plane *picture = context;
    memcpy(row, wsq_row(picture, y), (size_t)picture->width * sizeof *row);
}

static float coefficient_at(const wsq_plane *subband, int x, int y)
{
    return (float)wsq_row(subband, y)[x] / (1 << WSQ_VALUE_BITS);
}

/* Only the middle counts, since the finger is there. The mean is taken to be 0. */
static double variance_of(const wsq_plane *subband)
{
    double sum = 0;
    double count = 0;
    for (int y = subband->height / 4; y < subband->height - subband->height / 4; y++) {
        for (int x = subband->width / 8; x < subband->width - subband->width / 8; x++) {
            sum += coefficient_at(subband, x, y) * coefficient_at(subband, x, y);
            count++;
        }
    }
    return sum / count;
}

/* 0 for a subband that is left out. */
static float bin_width_of(const wsq_plane *subband, int index, float lowest_width)
{
    if (index < EQUAL_SUBBANDS)
        return lowest_width;
    const double variance = variance_of(subband);
    if (variance < LEAST_VARIANCE)
        return 0;
    const double weight = index < FIRST_WEIGHTED ? 1 : subband_weights[index - FIRST_WEIGHTED];
    return (float)(lowest_width * 10 / (weight * log(variance)));
}

/* Returns where the next subband's coefficients go. */
static int32_t *quantize(const wsq_plane *subband, float width, int32_t *coefficients)
{
    for (int y = 0; y < subband->height; y++) {
        for (int x = 0; x < subband->width; x++) {
            const float value = coefficient_at(subband, x, y);
            const float beyond_zero = fabsf(value) / width - ZERO_BIN / 2;
            const int32_t bin = beyond_zero > 0 ? (int32_t)beyond_zero + 1 : 0;
            *coefficients++ = value < 0 ? -bin : bin;
        }
    }
    return coefficients;
}

/* `room` is for the values of any one subband. */
static void quantize_all(wsq_example *example, const wsq_transform *transform,
                         const wsq_plane *picture, float lowest_width, int16_t *room)
{
    int32_t *next = example->coefficients;
    for (int i = 0; i < RDZ_WSQ_USUAL_SUBBANDS; i++) {
        const rdz_wsq_node *node = &transform->tree.subbands[i];
        if (!node->region.width || !node->region.height)
            continue;
        const wsq_plane subband = wsq_plane_for(node->region, room);
        rdz_wsq_analyse(transform, copy_row, picture, 0, node, &subband);
        const float width = bin_width_of(&subband, i, lowest_width);
        example->frame.bin_widths[i] = decimal_of(width);
        example->frame.zero_widths[i] = decimal_of(ZERO_BIN * width);
        if (width > 0)
            next = quantize(&subband, width, next);
    }
}

ridgez_status wsq_example_make(wsq_example *example, const ridgez_raster *print, float bin_width)
{
    const rdz_wsq_region whole = {.width = (int)print->width, .height = (int)print->height};
    example->frame = (wsq_frame){.width = print->width,
                                 .height = print->height,
                                 .lowpass = lowpass,
                                 .highpass = highpass,
                                 .subbands = RDZ_WSQ_USUAL_SUBBANDS};
    example->coefficients = calloc((size_t)print->width * print->height, sizeof(int32_t));
    const wsq_plane picture = wsq_plane_for(whole, malloc(wsq_plane_size(whole)));
    int16_t *room = malloc(wsq_plane_size(whole));
    wsq_transform transform;
    ridgez_status status = rdz_wsq_transform_create(&transform, &example->frame);
    if (!example->coefficients || !picture.values || !room)
        status = RIDGEZ_ERROR_MEMORY;
    if (!status) {
        normalize(print, &example->frame, &picture);
        quantize_all(example, &transform, &picture, bin_width, room);
    }
    rdz_wsq_transform_free(&transform);
    free(picture.values);
    free(room);
    return status;
}
