/* The binarizer: from a grey or colour page to its print.
 *
 * A stream may be coded by the print of a grey page, and its decoder must then draw the very same
 * print. So all is integer arithmetic, and ridgez(5) specifies it. The steps are:
 *
 *     1. Read the page as greys, and choose its scale.
 *     2. Survey a copy that is reduced to 500 ppi, for the relief and direction of its ridges.
 *     3. Find the fingers in that copy. Their outline masks the print.
 *     4. Threshold the page at its full size. The local method inks what is darker than its
 *        surroundings. The ridge method first smooths along the ridges. Otsu's method inks what is
 *        darker than one threshold for the whole finger. */
#include "lib/binarize/draw.h"

#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/binarize/steps.h"

#include <stdlib.h>

/* The format fixes these. */
enum {
    CELL = RDZ_SURVEY_CELL,
    OUTLINE_RADIUS = 3 * RDZ_UNIT, /* in cells; this blur rounds off their corners */
    INSIDE = 4096,                 /* the outline field on a finger, before it is blurred */
    ALONG_RADIUS = 11,             /* of the smoothing along the ridges, in pixels at 500 ppi */
    FLAT_MARGIN = 1                /* keeps rounding errors from drawing on flat areas */
};

/* The progress that is reported. */
enum {
    GREYS_READ,
    SURVEYED,
    FINGERS_FOUND,
    FILTERED
};

typedef struct {
    const ridgez_binarizer *binarizer;
    int scale;
    rdz_field grey;
    rdz_survey survey;
    rdz_field outline;    /* by cell; over half of INSIDE on a finger; only with a mask */
    rdz_field thresholds; /* by cell; only for Otsu's method */
    rdz_field relief;     /* by pixel of the page; only for the other methods */
} drawing;

/* 16-bit files often hold only 10 or 12 bits, so white is where the bits in use end. */
static int white_of(const ridgez_image *page)
{
    const int maxval = rdz_colour_maxval(page);
    int white = UINT8_MAX;
    for (size_t i = 0; white < maxval && i < rdz_raster_pixels(&page->raster); i++)
        for (unsigned channel = RDZ_RED; channel <= RDZ_BLUE; channel++)
            while (rdz_pixel_channel(page, i, channel) > white)
                white = 2 * white + 1;
    return rdz_min(white, maxval);
}

/* How light a pixel looks on a white background, from 0 to RDZ_LUMA_PARTS times `white`. */
RDZ_INLINE int64_t lightness(const ridgez_image *page, size_t index, int white, bool invert)
{
    int full = RDZ_LUMA_PARTS * white;
    int luma = rdz_pixel_luma(page, index);
    int64_t darkness = invert ? luma : full - luma;
    int alpha = rdz_pixel_channel(page, index, RDZ_ALPHA);
    int opaque = rdz_colour_maxval(page);
    if (alpha < opaque)
        darkness = darkness * alpha / opaque;
    return full - darkness;
}

/* The greys are stretched so that the lightest pixel becomes RDZ_WHITE. */
static ridgez_status read_each_pixel(const ridgez_image *page, bool invert, rdz_field *grey)
{
    ridgez_status status =
        rdz_field_create(grey, (int)page->raster.width, (int)page->raster.height);
    if (status)
        return status;
    int white = white_of(page);
    int64_t lightest = 1;
    for (size_t i = 0; i < rdz_field_count(grey); i++) {
        int64_t value = lightness(page, i, white, invert);
        if (value > lightest)
            lightest = value;
    }
    for (size_t i = 0; i < rdz_field_count(grey); i++)
        grey->values[i] = (int16_t)(lightness(page, i, white, invert) * RDZ_WHITE / lightest);
    return RIDGEZ_OK;
}

/* Lists the samples that a grey page uses, and gives each its place in that list. */
static uint32_t list_samples(const ridgez_raster *raster, uint16_t *used, uint16_t *places)
{
    for (size_t i = 0; i < rdz_raster_pixels(raster); i++)
        places[raster->samples[i]] = true;
    uint32_t count = 0;
    for (uint32_t sample = 0; sample <= raster->maxval; sample++)
        if (places[sample]) {
            places[sample] = (uint16_t)count;
            used[count++] = (uint16_t)sample;
        }
    return count;
}

/* Where a pixel's sample alone decides its grey, this reads a page that has each sample once, and
 * uses that as a table. */
static ridgez_status read_by_table(const ridgez_image *page, bool invert, rdz_field *grey)
{
    const ridgez_raster *raster = &page->raster;
    const size_t values = (size_t)raster->maxval + 1;
    uint16_t *places = calloc(2 * values, sizeof *places);
    if (!places)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_image samples = *page;
    samples.raster.samples = places + values;
    samples.raster.width = list_samples(raster, samples.raster.samples, places);
    samples.raster.height = 1;
    rdz_field table;
    ridgez_status status = read_each_pixel(&samples, invert, &table);
    if (!status)
        status = rdz_field_create(grey, (int)raster->width, (int)raster->height);
    for (size_t i = 0; !status && i < rdz_raster_pixels(raster); i++)
        grey->values[i] = table.values[places[raster->samples[i]]];
    rdz_field_free(&table);
    free(places);
    return status;
}

static ridgez_status read_greys(const ridgez_image *page, bool invert, rdz_field *grey)
{
    *grey = (rdz_field){0};
    if (page->kind == RIDGEZ_KIND_GREY && !page->appearance.alpha)
        return read_by_table(page, invert, grey);
    return read_each_pixel(page, invert, grey);
}

bool rdz_binarizer_valid(const ridgez_binarizer *binarizer)
{
    bool in_range = binarizer->scale >= RIDGEZ_MIN_SCALE && binarizer->scale <= RIDGEZ_MAX_SCALE;
    return (unsigned)binarizer->method <= RIDGEZ_BINARIZE_OTSU && (in_range || !binarizer->scale);
}

ridgez_status rdz_choose_scale(const ridgez_image *page, const ridgez_resolution *stated,
                               ridgez_binarizer *binarizer)
{
    binarizer->scale = (uint16_t)rdz_scale_of(stated);
    if (binarizer->scale)
        return RIDGEZ_OK;
    /* A stated resolution overrides the page's own, even if it is not plausible itself. */
    int scale = stated->unit ? 0 : rdz_scale_of(&page->resolution);
    if (!scale)
        scale = RDZ_UNIT;
    rdz_field grey;
    ridgez_status status = read_greys(page, binarizer->invert, &grey);
    if (!status)
        status = rdz_check_scale(&grey, &scale);
    rdz_field_free(&grey);
    binarizer->scale = (uint16_t)scale;
    return status;
}

ridgez_status rdz_choose_binarizer(const ridgez_image *page, const ridgez_binarize_options *options,
                                   ridgez_binarizer *binarizer)
{
    ridgez_binarizer chosen = {
        .method = options->method, .no_mask = options->no_mask, .invert = options->invert};
    ridgez_status status = rdz_choose_scale(page, &options->resolution, &chosen);
    if (!status)
        *binarizer = chosen;
    return status;
}

static ridgez_status trace_outline(drawing *work, const uint8_t *cells)
{
    rdz_field *outline = &work->outline;
    ridgez_status status =
        rdz_field_create(outline, work->survey.normal.width, work->survey.normal.height);
    if (status)
        return status;
    for (size_t i = 0; i < rdz_field_count(outline); i++)
        outline->values[i] = cells[i] == RDZ_CELL_OUTSIDE ? 0 : INSIDE;
    return rdz_field_blur(outline, OUTLINE_RADIUS, outline);
}

/* Finds the fingers, and makes their outline and their thresholds if those are needed. */
static ridgez_status find_fingers(drawing *work)
{
    uint8_t *cells = calloc(rdz_field_count(&work->survey.normal), 1);
    if (!cells)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_status status = rdz_find_fingers(&work->survey, cells);
    if (!status && !work->binarizer->no_mask)
        status = trace_outline(work, cells);
    if (!status && work->binarizer->method == RIDGEZ_BINARIZE_OTSU)
        status = rdz_find_thresholds(&work->survey, cells, &work->thresholds);
    free(cells);
    return status;
}

/* Gives the value of the cell that a pixel of the page lies in. */
static int cell_value(const drawing *work, const rdz_field *cells, int x, int y)
{
    int cell_side = CELL * work->scale; /* in pixels of the page, in fixed point */
    return rdz_field_at(cells, x * RDZ_UNIT / cell_side, y * RDZ_UNIT / cell_side);
}

/* Gives the weighted sum of the relief along the ridge through a pixel. */
static int sum_along_ridge(const drawing *work, const int taps[ALONG_RADIUS], int x, int y)
{
    const int quarter_turn = RDZ_SURVEY_DIRECTIONS / 2;
    rdz_step along = rdz_step_towards(cell_value(work, &work->survey.normal, x, y) + quarter_turn);
    int step_x = rdz_round_shift(along.x * work->scale, RDZ_UNIT_BITS);
    int step_y = rdz_round_shift(along.y * work->scale, RDZ_UNIT_BITS);
    int sum = 0;
    for (int i = 1 - ALONG_RADIUS; i < ALONG_RADIUS; i++) {
        int dx = rdz_round_shift(i * step_x, RDZ_UNIT_BITS);
        int dy = rdz_round_shift(i * step_y, RDZ_UNIT_BITS);
        sum += taps[abs(i)] * rdz_field_at(&work->relief, x + dx, y + dy);
    }
    return sum;
}

/* Replaces the relief with one in which pores and small breaks in the ridges are closed. */
static ridgez_status smooth_along_ridges(drawing *work)
{
    rdz_field smooth;
    ridgez_status status = rdz_field_create(&smooth, work->grey.width, work->grey.height);
    if (status)
        return status;
    int taps[ALONG_RADIUS];
    int total = 0;
    for (int i = 1 - ALONG_RADIUS; i < ALONG_RADIUS; i++) {
        taps[abs(i)] = rdz_bell(i, ALONG_RADIUS);
        total += taps[abs(i)];
    }
    for (int y = 0; y < smooth.height; y++)
        for (int x = 0; x < smooth.width; x++)
            rdz_field_row(&smooth, y)[x] = (int16_t)(sum_along_ridge(work, taps, x, y) / total);
    rdz_field_free(&work->relief);
    status = rdz_remove_noise(&smooth, work->scale, &work->relief);
    rdz_field_free(&smooth);
    return status;
}

/* Makes the relief of the page at its full size, if the method needs it. */
static ridgez_status filter_page(drawing *work)
{
    ridgez_binarize_method method = work->binarizer->method;
    if (method == RIDGEZ_BINARIZE_OTSU)
        return RIDGEZ_OK;
    ridgez_status status = RIDGEZ_OK;
    if (work->scale == RDZ_UNIT) { /* the survey is at the full size, and no longer needs its own */
        work->relief = work->survey.relief;
        work->survey.relief = (rdz_field){0};
    } else {
        rdz_field smooth = {0};
        status = rdz_find_relief(&work->grey, work->scale, &smooth, &work->relief);
        rdz_field_free(&smooth);
    }
    if (!status && method == RIDGEZ_BINARIZE_RIDGE)
        status = smooth_along_ridges(work);
    return status;
}

static bool is_dark(const drawing *work, int x, int y)
{
    if (work->relief.values)
        return rdz_field_row(&work->relief, y)[x] < -FLAT_MARGIN;
    return rdz_field_row(&work->grey, y)[x] < cell_value(work, &work->thresholds, x, y);
}

/* Turns a column or a row of the page into a fixed-point position in a field of cells. The value of
 * a cell stands at its centre. */
static int position_in_cells(int pixel, int scale)
{
    const int centre = (CELL - 1) * RDZ_UNIT / (2 * CELL);
    return pixel * RDZ_UNIT * (RDZ_UNIT / CELL) / scale - centre;
}

static bool passes_mask(const drawing *work, int x, int y)
{
    if (!work->outline.values)
        return true;
    int outline = rdz_field_sample(&work->outline, position_in_cells(x, work->scale),
                                   position_in_cells(y, work->scale));
    return outline > INSIDE / 2;
}

static ridgez_status threshold_page(const drawing *work, ridgez_bitmap *print)
{
    ridgez_status status =
        rdz_bitmap_create(print, (uint32_t)work->grey.width, (uint32_t)work->grey.height);
    if (status)
        return status;
    for (int y = 0; y < work->grey.height; y++)
        for (int x = 0; x < work->grey.width; x++)
            if (is_dark(work, x, y) && passes_mask(work, x, y))
                rdz_bitmap_set(print, (uint32_t)x, (uint32_t)y, true);
    if (ridgez_bitmap_count_ink(print))
        return RIDGEZ_OK;
    ridgez_bitmap_free(print);
    return RIDGEZ_ERROR_NO_FINGER;
}

/* Passes on the failure of a step, or else reports its progress. */
static ridgez_status finish_step(ridgez_status status, const ridgez_monitor *monitor, unsigned step)
{
    return status ? status : rdz_progress(monitor, "binarizing", step, FILTERED);
}

ridgez_status rdz_draw_print(const ridgez_image *page, const ridgez_binarizer *binarizer,
                             const ridgez_monitor *monitor, ridgez_bitmap *print)
{
    drawing work = {.binarizer = binarizer, .scale = binarizer->scale};
    ridgez_status status =
        finish_step(read_greys(page, binarizer->invert, &work.grey), monitor, GREYS_READ);
    if (!status)
        status =
            finish_step(rdz_survey_create(&work.survey, &work.grey, work.scale), monitor, SURVEYED);
    if (!status)
        status = finish_step(find_fingers(&work), monitor, FINGERS_FOUND);
    if (!status)
        status = finish_step(filter_page(&work), monitor, FILTERED);
    if (!status)
        status = threshold_page(&work, print);
    rdz_field_free(&work.grey);
    rdz_survey_free(&work.survey);
    rdz_field_free(&work.outline);
    rdz_field_free(&work.thresholds);
    rdz_field_free(&work.relief);
    return status;
}

ridgez_status rdz_binarize_page(const ridgez_image *page, const ridgez_binarize_options *options,
                                ridgez_bitmap *print)
{
    ridgez_binarizer binarizer;
    ridgez_status status = rdz_choose_binarizer(page, options, &binarizer);
    return status ? status : rdz_draw_print(page, &binarizer, options->monitor, print);
}
