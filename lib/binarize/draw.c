/* The binarizer: from a grey or colour page to its print.
 *
 * A stream may be coded by the print of a grey page, which its decoder must then draw again. So
 * all is integer arithmetic, and ridgez(5) specifies it. The steps: read the greys, settle the
 * scale, survey a copy reduced to 500 ppi, find the fingers in that, and threshold the page. */
#include "lib/binarize/draw.h"

#include "lib/base/bitmap.h"
#include "lib/base/monitor.h"
#include "lib/binarize/mask.h"
#include "lib/binarize/otsu.h"
#include "lib/binarize/scale.h"

#include <stdlib.h>

/* The format fixes them all but the last. */
enum {
    CELL = RDZ_SURVEY_CELL,
    LUMA_PARTS = 1000,
    OUTLINE_RADIUS = 3 * RDZ_UNIT, /* in cells; rounds off their corners */
    INSIDE = 4096,                 /* the outline field on a finger, before it is blurred */
    ALONG_RADIUS = 11,             /* of the smoothing along the ridges, in pixels at 500 ppi */
    FLAT_MARGIN = 1,               /* keeps rounding errors from drawing on flat areas */
    STEPS = 4                      /* for the progress */
};

typedef struct {
    rdz_field grey;
    int scale;
    rdz_survey survey;
    rdz_field outline;    /* by cell; over half of INSIDE on a finger. Empty without a mask. */
    rdz_field thresholds; /* by cell; only for Otsu's method */
    rdz_field relief;     /* by pixel; only for the others */
} drawing;

/* 16-bit files often hold only 10 or 12 bits, so white is where the bits in use end. */
static int white_of(const ridgez_raster *raster, size_t channels)
{
    int white = 255;
    for (size_t i = 0; i < (size_t)raster->width * raster->height * channels; i++) {
        bool alpha = channels == 4 && i % 4 == 3;
        while (!alpha && raster->samples[i] > white)
            white = 2 * white + 1;
    }
    return rdz_min(white, raster->maxval);
}

/* As seen on white, from 0 to LUMA_PARTS times `white`. */
static int64_t lightness(const ridgez_image *page, size_t index, int white, bool invert)
{
    bool colour = page->kind == RIDGEZ_KIND_COLOUR;
    const uint16_t *pixel = page->raster.samples + index * (colour ? 4 : 1);
    int full = LUMA_PARTS * white, maxval = page->raster.maxval;
    int luma = rdz_min(full, colour ? 299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2]
                                    : LUMA_PARTS * pixel[0]);
    int64_t darkness = invert ? luma : full - luma;
    return full - (colour ? darkness * rdz_min(pixel[3], maxval) / maxval : darkness);
}

/* The lightest pixel becomes white. */
static ridgez_status read_greys(const ridgez_image *page, bool invert, rdz_field *grey)
{
    ridgez_status status =
        rdz_field_create(grey, (int)page->raster.width, (int)page->raster.height);
    int white = white_of(&page->raster, page->kind == RIDGEZ_KIND_COLOUR ? 4 : 1);
    int64_t lightest = 1;
    for (size_t i = 0; i < rdz_field_count(grey); i++) {
        int64_t value = lightness(page, i, white, invert);
        lightest = value > lightest ? value : lightest;
    }
    for (size_t i = 0; i < rdz_field_count(grey); i++)
        grey->values[i] = (int16_t)(lightness(page, i, white, invert) * RDZ_WHITE / lightest);
    return status;
}

/* The caller's resolution is believed, but a file's tag must agree with the ridges. */
static ridgez_status settle_scale(drawing *work, const ridgez_resolution *given,
                                  const ridgez_resolution *tag)
{
    work->scale = rdz_scale_of(given);
    if (work->scale)
        return RIDGEZ_OK;
    int tagged = given->unit ? 0 : rdz_scale_of(tag);
    work->scale = tagged ? tagged : RDZ_UNIT;
    return rdz_check_scale(&work->grey, &work->scale);
}

static ridgez_status trace_outline(drawing *work, const uint8_t *cells)
{
    rdz_field *outline = &work->outline;
    ridgez_status status =
        rdz_field_create(outline, work->survey.normal.width, work->survey.normal.height);
    for (size_t i = 0; i < rdz_field_count(outline); i++)
        outline->values[i] = cells[i] ? INSIDE : 0;
    return status ? status : rdz_field_blur(outline, OUTLINE_RADIUS, outline);
}

static ridgez_status judge_cells(drawing *work, const ridgez_binarize_options *options)
{
    uint8_t *cells = calloc(rdz_field_count(&work->survey.normal), 1);
    ridgez_status status = cells ? rdz_find_fingers(&work->survey, cells) : RIDGEZ_ERROR_MEMORY;
    if (!status && !options->no_mask)
        status = trace_outline(work, cells);
    if (!status && options->method == RIDGEZ_BINARIZE_OTSU)
        status = rdz_find_thresholds(&work->survey, cells, &work->thresholds);
    free(cells);
    return status;
}

/* The value of the cell that a pixel of the page lies in. */
static int of_cell(const drawing *work, const rdz_field *cells, int x, int y)
{
    return rdz_field_at(cells, x * RDZ_UNIT / (CELL * work->scale),
                        y * RDZ_UNIT / (CELL * work->scale));
}

static ridgez_status smooth_along_ridges(drawing *work)
{
    rdz_field smooth;
    ridgez_status status = rdz_field_create(&smooth, work->grey.width, work->grey.height);
    int taps[ALONG_RADIUS], total = 0;
    for (int i = 1 - ALONG_RADIUS; i < ALONG_RADIUS; i++)
        total += taps[abs(i)] = rdz_bell(i, ALONG_RADIUS);
    for (int y = 0; y < smooth.height; y++)
        for (int x = 0; x < smooth.width; x++) {
            rdz_step step = rdz_step_towards(of_cell(work, &work->survey.normal, x, y) +
                                             RDZ_SURVEY_DIRECTIONS / 2);
            int dx = rdz_round_shift(step.x * work->scale, RDZ_UNIT_BITS);
            int dy = rdz_round_shift(step.y * work->scale, RDZ_UNIT_BITS), sum = 0;
            for (int i = 1 - ALONG_RADIUS; i < ALONG_RADIUS; i++)
                sum += taps[abs(i)] * rdz_field_at(&work->relief,
                                                   x + rdz_round_shift(i * dx, RDZ_UNIT_BITS),
                                                   y + rdz_round_shift(i * dy, RDZ_UNIT_BITS));
            rdz_field_row(&smooth, y)[x] = (int16_t)(sum / total);
        }
    rdz_field_free(&work->relief);
    if (!status)
        status = rdz_remove_noise(&smooth, work->scale, &work->relief);
    rdz_field_free(&smooth);
    return status;
}

static ridgez_status filter_page(drawing *work, ridgez_binarize_method method)
{
    if (method == RIDGEZ_BINARIZE_OTSU)
        return RIDGEZ_OK;
    rdz_field smooth = {0};
    ridgez_status status = rdz_find_relief(&work->grey, work->scale, &smooth, &work->relief);
    rdz_field_free(&smooth);
    return status || method != RIDGEZ_BINARIZE_RIDGE ? status : smooth_along_ridges(work);
}

/* A pixel's position in the field of cells, whose values stand at the cells' centres. */
static int among_cells(int position, int scale)
{
    return position * RDZ_UNIT * (RDZ_UNIT / CELL) / scale - (CELL - 1) * RDZ_UNIT / (2 * CELL);
}

static bool is_ink(const drawing *work, int x, int y)
{
    bool dark = work->relief.values
                    ? rdz_field_row(&work->relief, y)[x] < -FLAT_MARGIN
                    : rdz_field_row(&work->grey, y)[x] < of_cell(work, &work->thresholds, x, y);
    return dark &&
           (!work->outline.values || rdz_field_sample(&work->outline, among_cells(x, work->scale),
                                                      among_cells(y, work->scale)) > INSIDE / 2);
}

static ridgez_status after(ridgez_status status, const ridgez_binarize_options *options,
                           unsigned step)
{
    return status ? status : rdz_progress(options->monitor, "binarizing", step, STEPS);
}

ridgez_status rdz_draw_print(const ridgez_image *page, const ridgez_binarize_options *options,
                             ridgez_bitmap *print)
{
    drawing work = {0};
    ridgez_status status = after(read_greys(page, options->invert, &work.grey), options, 0);
    if (!status)
        status = after(settle_scale(&work, &options->resolution, &page->resolution), options, 1);
    if (!status)
        status = after(rdz_survey_create(&work.survey, &work.grey, work.scale), options, 2);
    if (!status)
        status = after(judge_cells(&work, options), options, 3);
    if (!status)
        status = after(filter_page(&work, options->method), options, STEPS);
    if (!status)
        status = rdz_bitmap_create(print, page->raster.width, page->raster.height);
    for (int y = 0; !status && y < work.grey.height; y++)
        for (int x = 0; x < work.grey.width; x++)
            if (is_ink(&work, x, y))
                rdz_bitmap_set(print, (uint32_t)x, (uint32_t)y, true);
    rdz_field_free(&work.grey);
    rdz_survey_free(&work.survey);
    rdz_field_free(&work.outline);
    rdz_field_free(&work.thresholds);
    rdz_field_free(&work.relief);
    return status;
}
