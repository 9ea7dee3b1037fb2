/* Finds the finger in a grey picture: where there are many lines, deep and parallel. */
#include "lib/binarize/finger.h"

#include "lib/base/bitmap.h"
#include "lib/ridgez_print.h"

#include <math.h>

/* In pixels at 500 ppi. */
#define FLANK_DISTANCE 3.0F
#define OUTLINE_SIGMA 4.0F

#define LEAST_COHERENCE 0.18F

/* The mean size of the relief, weighted by itself so that blank surroundings do not count. */
static float contrast_of(const rdz_plane *relief)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < rdz_plane_count(relief); i++) {
        sum += fabsf(relief->values[i]);
        squares += relief->values[i] * relief->values[i];
    }
    return sum > 0 ? (float)(squares / sum) : 0;
}

/* Capacitive sensors shade whole columns, which would pass for faint ridges. */
static float column_bias(const rdz_plane *relief, int x)
{
    float sum = 0;
    for (int y = 0; y < relief->height; y++)
        sum += rdz_plane_row(relief, y)[x];
    return fabsf(sum) / (float)relief->height;
}

static float flank(const rdz_plane *grey, int x, int y, float dx, float dy, float sign)
{
    return fmaxf(sign * rdz_plane_sample(grey, (float)x + dx, (float)y + dy),
                 sign * rdz_plane_sample(grey, (float)x + 2 * dx, (float)y + 2 * dy));
}

/* How far a ridge or a valley stands out from both its flanks. The edge of a sensor's frame or of
 * a shadow has only one. */
static float line_depth(const rdz_grey_print *print, int x, int y)
{
    float angle = rdz_plane_row(&print->flow.normal, y / RDZ_FLOW_CELL)[x / RDZ_FLOW_CELL];
    float reach = FLANK_DISTANCE * print->scale, dx = reach * cosf(angle), dy = reach * sinf(angle);
    float sign = rdz_plane_row(&print->relief, y)[x] < 0 ? 1 : -1;
    return fminf(flank(print->grey, x, y, dx, dy, sign), flank(print->grey, x, y, -dx, -dy, sign)) -
           sign * rdz_plane_row(print->grey, y)[x];
}

/* A share of the contrast, smaller where the picture is dark: wet skin closes the valleys. */
static float least_depth(float contrast, float grey)
{
    return fmaxf(2, contrast * fminf(0.85F, 0.34F + grey / 250));
}

static void draw_sure_lines(const rdz_grey_print *print, float reduction, ridgez_bitmap *lines)
{
    const rdz_plane *relief = &print->relief, *coherence = &print->flow.coherence;
    float contrast = contrast_of(relief);
    for (uint32_t u = 0; u < lines->width; u++) {
        int x = (int)((float)u * reduction);
        /* Bounded, so that true ridges may run down a whole column. */
        float bias = fminf(3 * column_bias(relief, x), 1.5F * contrast);
        for (uint32_t v = 0; v < lines->height; v++) {
            int y = (int)((float)v * reduction);
            float least = least_depth(contrast, rdz_plane_row(print->grey, y)[x]) + bias;
            if (fabsf(rdz_plane_row(relief, y)[x]) > least / 4 &&
                rdz_plane_row(coherence, y / RDZ_FLOW_CELL)[x / RDZ_FLOW_CELL] > LEAST_COHERENCE &&
                line_depth(print, x, y) > least)
                rdz_bitmap_set(lines, u, v, true);
        }
    }
}

static ridgez_status draw_mask(const ridgez_bitmap *area, float reduction, rdz_plane *mask)
{
    for (int y = 0; y < mask->height; y++)
        for (int x = 0; x < mask->width; x++)
            rdz_plane_row(mask, y)[x] = ridgez_bitmap_get(area, (uint32_t)((float)x / reduction),
                                                          (uint32_t)((float)y / reduction));
    return rdz_plane_blur(mask, OUTLINE_SIGMA * reduction);
}

ridgez_status rdz_find_finger(const rdz_grey_print *print, rdz_plane *mask)
{
    /* ridgez_finger_area is made for 500 ppi, so a finer picture is reduced for it. */
    float reduction = fmaxf(print->scale, 1);
    int width = print->grey->width, height = print->grey->height;
    ridgez_bitmap lines = {0}, area = {0};
    ridgez_status status = rdz_bitmap_create(&lines, (uint32_t)((float)(width - 1) / reduction) + 1,
                                             (uint32_t)((float)(height - 1) / reduction) + 1);
    if (!status) {
        draw_sure_lines(print, reduction, &lines);
        status = ridgez_finger_area(&lines, &area);
    }
    if (!status)
        status = rdz_plane_create(mask, width, height);
    if (!status)
        status = draw_mask(&area, reduction, mask);
    ridgez_bitmap_free(&lines);
    ridgez_bitmap_free(&area);
    return status;
}
