/* Bi-level prints from grey ones. Each method leaves a plane that is below a threshold on ink. */
#include "lib/binarize/read.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/binarize/finger.h"
#include "lib/ridgez_types.h"

#include <math.h>

/* In pixels at 500 ppi. */
#define NOISE_SIGMA 0.7F
#define MEAN_SIGMA 4.0F
#define FLOW_SIGMA 8.0F
#define ALONG_SIGMA 4.0F

/* In grey levels. It keeps rounding errors from drawing on flat areas. */
#define FLAT_MARGIN 0.01F

enum {
    LEVELS = 1024
};

typedef struct {
    rdz_binarize_method method;
    const ridgez_resolution *resolution;
    bool left_blank;
} request;

/* Tags outside this range, such as 72 and 96, are a program's default and no sensor's. */
static float scale_of(const ridgez_resolution *resolution)
{
    double x = 0, y = 0;
    if (!ridgez_resolution_ppi(resolution, &x, &y) || fmin(x, y) < 250 || fmax(x, y) > 2500)
        return 1;
    return (float)(sqrt(x * y) / 500);
}

/* Makes the lightest pixel white, since 16-bit files often hold only 10 or 12 bits. */
static void brighten(rdz_plane *grey)
{
    float lightest = 0;
    for (size_t i = 0; i < rdz_plane_count(grey); i++)
        if (grey->values[i] > lightest)
            lightest = grey->values[i];
    float gain = lightest > 0 ? 255 / lightest : 1;
    for (size_t i = 0; i < rdz_plane_count(grey); i++)
        grey->values[i] *= gain;
}

static ridgez_status find_relief(const rdz_plane *grey, float scale, rdz_plane *relief)
{
    rdz_plane mean = {0};
    ridgez_status status = rdz_plane_copy(&mean, grey);
    if (!status)
        status = rdz_plane_blur(&mean, MEAN_SIGMA * scale);
    if (!status)
        status = rdz_plane_copy(relief, grey);
    if (!status)
        status = rdz_plane_blur(relief, NOISE_SIGMA * scale);
    for (size_t i = 0; !status && i < rdz_plane_count(relief); i++)
        relief->values[i] -= mean.values[i];
    rdz_plane_free(&mean);
    return status;
}

/* Otsu's threshold: it parts the finger's greys with the most variance between the parts. */
static float otsu_threshold(const rdz_plane *grey, const rdz_plane *mask)
{
    double counts[LEVELS] = {0}, count = 0, sum = 0;
    for (size_t i = 0; i < rdz_plane_count(grey); i++)
        if (mask->values[i] > 0.5F) {
            int level = rdz_min((int)(grey->values[i] * (LEVELS / 256.0F)), LEVELS - 1);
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
    return (float)first_light * (256.0F / LEVELS);
}

static void draw(const rdz_plane *plane, float threshold, const rdz_plane *mask,
                 ridgez_bitmap *print)
{
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++)
            rdz_bitmap_set(print, (uint32_t)x, (uint32_t)y,
                           rdz_plane_row(plane, y)[x] < threshold &&
                               rdz_plane_row(mask, y)[x] > 0.5F);
}

static ridgez_status smooth(rdz_plane *relief, const rdz_flow *flow, float scale)
{
    ridgez_status status = rdz_smooth_along_ridges(relief, flow, ALONG_SIGMA * scale);
    return status ? status : rdz_plane_blur(relief, NOISE_SIGMA * scale);
}

static ridgez_status binarize_page(rdz_plane *grey, ridgez_image *page, void *context)
{
    request *asked = context;
    float scale = scale_of(asked->resolution->unit ? asked->resolution : &page->resolution);
    rdz_grey_print print = {.grey = grey, .scale = scale};
    rdz_plane mask = {0};
    brighten(grey);
    ridgez_status status = find_relief(grey, scale, &print.relief);
    if (!status)
        status = rdz_flow_estimate(&print.flow, &print.relief, FLOW_SIGMA * scale);
    if (!status)
        status = rdz_find_finger(&print, &mask);
    if (!status && asked->method == RDZ_BINARIZE_RIDGE)
        status = smooth(&print.relief, &print.flow, scale);
    if (!status && asked->method == RDZ_BINARIZE_OTSU)
        draw(grey, otsu_threshold(grey, &mask), &mask, &page->bitmap);
    else if (!status)
        draw(&print.relief, -FLAT_MARGIN, &mask, &page->bitmap);
    asked->left_blank = asked->left_blank || !ridgez_bitmap_count_ink(&page->bitmap);
    rdz_flow_free(&print.flow);
    rdz_plane_free(&print.relief);
    rdz_plane_free(&mask);
    return status;
}

ridgez_status rdz_image_read_binarized(const uint8_t *data, size_t size, uint64_t max_pixels,
                                       rdz_binarize_method method,
                                       const ridgez_resolution *resolution, ridgez_image *image,
                                       rdz_remark *remark)
{
    request asked = {method, resolution, false};
    ridgez_status status = rdz_image_read_grey(
        data, size, max_pixels, method ? binarize_page : NULL, &asked, image, remark);
    if (!status && asked.left_blank)
        *remark = (rdz_remark){.text = "no finger was found, so the binarized page is blank"};
    return status;
}
