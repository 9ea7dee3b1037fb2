/* Draws a print's flow and its minutiae on it, for `ridgez omap --overlay`. */
#include "tools/ridgez/omap.h"

#include <math.h>
#include <stdlib.h>

enum {
    CHANNELS = 4,     /* of a colour page: red, green, blue and alpha */
    STROKE_CELLS = 3, /* a stroke shows one cell in so many, each way */
    /* These are in pixels. */
    STROKE_REACH = 4, /* from the middle of a stroke to each end */
    MARK_RADIUS = 4,
    TAIL_LENGTH = 12
};

typedef struct {
    uint8_t channels[CHANNELS];
} colour;

/* The print is pale, so that the marks stand out. Endings and bifurcations differ in shape too, for
 * the colour-blind. */
static const colour PAPER = {{255, 255, 255, 255}};
static const colour INK = {{190, 190, 190, 255}};
static const colour FLOW = {{0, 90, 220, 255}};
static const colour ENDING = {{230, 90, 0, 255}};
static const colour BIFURCATION = {{0, 0, 0, 255}};

/* A point outside the picture is left out. */
static void plot(const ridgez_raster *picture, double x, double y, colour paint)
{
    const long column = lround(x);
    const long row = lround(y);
    if (column < 0 || row < 0 || column >= (long)picture->width || row >= (long)picture->height)
        return;
    uint16_t *pixel = picture->samples + ((size_t)row * picture->width + (size_t)column) * CHANNELS;
    for (int i = 0; i < CHANNELS; i++)
        pixel[i] = paint.channels[i];
}

/* A line through (x, y), whose angle runs anticlockwise on the screen. */
typedef struct {
    double x, y, angle;
} ray;

static void draw_line(const ridgez_raster *picture, ray line, int from, int to, colour paint)
{
    const double across = cos(line.angle);
    const double down = -sin(line.angle);
    for (int distance = from; distance <= to; distance++)
        plot(picture, line.x + distance * across, line.y + distance * down, paint);
}

static void draw_print(const ridgez_raster *picture, const ridgez_bitmap *print)
{
    for (uint32_t y = 0; y < print->height; y++)
        for (uint32_t x = 0; x < print->width; x++)
            plot(picture, x, y, ridgez_bitmap_get(print, x, y) ? INK : PAPER);
}

/* The map has a direction everywhere, but it means nothing outside the finger. */
static void draw_flow(const ridgez_raster *picture, const ridgez_raster *degrees,
                      const ridgez_bitmap *area)
{
    for (uint32_t row = 1; row < degrees->height; row += STROKE_CELLS) {
        for (uint32_t column = 1; column < degrees->width; column += STROKE_CELLS) {
            const uint32_t x = column * RIDGEZ_OMAP_CELL + RIDGEZ_OMAP_CELL / 2;
            const uint32_t y = row * RIDGEZ_OMAP_CELL + RIDGEZ_OMAP_CELL / 2;
            if (x >= area->width || y >= area->height || !ridgez_bitmap_get(area, x, y))
                continue;
            const double angle =
                degrees->samples[(size_t)row * degrees->width + column] * M_PI / 180;
            draw_line(picture, (ray){x, y, angle}, -STROKE_REACH, STROKE_REACH, FLOW);
        }
    }
}

/* An ending gets a circle, and a bifurcation a square. */
static void draw_minutia(const ridgez_raster *picture, const ridgez_minutia *minutia)
{
    const colour paint = minutia->bifurcation ? BIFURCATION : ENDING;
    for (int down = -MARK_RADIUS; down <= MARK_RADIUS; down++) {
        for (int across = -MARK_RADIUS; across <= MARK_RADIUS; across++) {
            const bool on_square = abs(across) == MARK_RADIUS || abs(down) == MARK_RADIUS;
            const bool on_circle = lround(hypot(across, down)) == MARK_RADIUS;
            if (minutia->bifurcation ? on_square : on_circle)
                plot(picture, minutia->x + across, minutia->y + down, paint);
        }
    }
    const ray tail = {minutia->x, minutia->y, minutia->angle};
    draw_line(picture, tail, MARK_RADIUS, TAIL_LENGTH, paint);
}

ridgez_status draw_flow_overlay(const ridgez_bitmap *print, const ridgez_raster *degrees,
                                const ridgez_minutia_list *minutiae, ridgez_image *picture)
{
    uint16_t *samples = calloc((size_t)print->width * print->height, CHANNELS * sizeof *samples);
    *picture = (ridgez_image){.kind = RIDGEZ_KIND_COLOUR,
                              .raster = {print->width, print->height, UINT8_MAX, samples}};
    if (!samples)
        return RIDGEZ_ERROR_MEMORY;
    ridgez_bitmap area;
    ridgez_status status = ridgez_finger_area(print, &area);
    if (status)
        return status;
    draw_print(&picture->raster, print);
    draw_flow(&picture->raster, degrees, &area);
    for (size_t i = 0; i < minutiae->count; i++)
        draw_minutia(&picture->raster, &minutiae->minutiae[i]);
    ridgez_bitmap_free(&area);
    return RIDGEZ_OK;
}
