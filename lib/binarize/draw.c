/* The binarizer: from a grey or colour page to its print.
 *
 * A stream may be coded by the print of a grey page, which its decoder must then draw again. So
 * all is integer arithmetic, and ridgez(5) specifies it. The steps: read the greys, settle the
 * scale, survey a copy reduced to 500 ppi, find the fingers in that, and threshold the page. */
#include "lib/binarize/draw.h"

#include "lib/base/bitmap.h"
#include "lib/base/image.h"
#include "lib/base/monitor.h"
#include "lib/binarize/mask.h"
#include "lib/binarize/otsu.h"
#include "lib/binarize/scale.h"

#include <stdlib.h>

/* The format fixes them all but the last. */
enum {
    CELL = RDZ_SURVEY_CELL,
    OUTLINE_RADIUS = 3 * RDZ_UNIT, /* in cells; rounds off their corners */
    INSIDE = 4096,                 /* the outline field on a finger, before it is blurred */
    ALONG_RADIUS = 11,             /* of the smoothing along the ridges, in pixels at 500 ppi */
    FLAT_MARGIN = 1,               /* keeps rounding errors from drawing on flat areas */
    STEPS = 3                      /* for the progress */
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
static int white_of(const ridgez_image *page)
{
    int white = 255, maxval = rdz_colour_maxval(page);
    for (size_t i = 0; white < maxval && i < rdz_raster_pixels(&page->raster); i++)
        for (unsigned channel = RDZ_RED; channel <= RDZ_BLUE; channel++)
            while (rdz_pixel_channel(page, i, channel) > white)
                white = 2 * white + 1;
    return rdz_min(white, maxval);
}

/* As seen on white, from 0 to RDZ_LUMA_PARTS times `white`. */
RDZ_INLINE int64_t lightness(const ridgez_image *page, size_t index, int white, bool invert)
{
    int full = RDZ_LUMA_PARTS * white;
    int luma = rdz_pixel_luma(page, index);
    int64_t darkness = invert ? luma : full - luma;
    int alpha = rdz_pixel_channel(page, index, RDZ_ALPHA), opaque = rdz_colour_maxval(page);
    if (alpha < opaque)
        darkness = darkness * alpha / opaque;
    return full - darkness;
}

/* The lightest pixel becomes white. */
static ridgez_status read_greys(const ridgez_image *page, bool invert, rdz_field *grey)
{
    ridgez_status status =
        rdz_field_create(grey, (int)page->raster.width, (int)page->raster.height);
    int white = white_of(page);
    int64_t lightest = 1;
    for (size_t i = 0; i < rdz_field_count(grey); i++) {
        int64_t value = lightness(page, i, white, invert);
        lightest = value > lightest ? value : lightest;
    }
    for (size_t i = 0; i < rdz_field_count(grey); i++)
        grey->values[i] = (int16_t)(lightness(page, i, white, invert) * RDZ_WHITE / lightest);
    return status;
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
    int tagged = stated->unit ? 0 : rdz_scale_of(&page->resolution);
    int scale = tagged ? tagged : RDZ_UNIT;
    rdz_field grey;
    ridgez_status status = read_greys(page, binarizer->invert, &grey);
    if (!status)
        status = rdz_check_scale(&grey, &scale);
    rdz_field_free(&grey);
    binarizer->scale = (uint16_t)scale;
    return status;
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

static ridgez_status judge_cells(drawing *work, const ridgez_binarizer *binarizer)
{
    uint8_t *cells = calloc(rdz_field_count(&work->survey.normal), 1);
    ridgez_status status = cells ? rdz_find_fingers(&work->survey, cells) : RIDGEZ_ERROR_MEMORY;
    if (!status && !binarizer->no_mask)
        status = trace_outline(work, cells);
    if (!status && binarizer->method == RIDGEZ_BINARIZE_OTSU)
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

static ridgez_status after(ridgez_status status, const ridgez_monitor *monitor, unsigned step)
{
    return status ? status : rdz_progress(monitor, "binarizing", step, STEPS);
}

ridgez_status rdz_draw_print(const ridgez_image *page, const ridgez_binarizer *binarizer,
                             const ridgez_monitor *monitor, ridgez_bitmap *print)
{
    drawing work = {.scale = binarizer->scale};
    ridgez_status status = after(read_greys(page, binarizer->invert, &work.grey), monitor, 0);
    if (!status)
        status = after(rdz_survey_create(&work.survey, &work.grey, work.scale), monitor, 1);
    if (!status)
        status = after(judge_cells(&work, binarizer), monitor, 2);
    if (!status)
        status = after(filter_page(&work, binarizer->method), monitor, STEPS);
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
