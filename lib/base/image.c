/* Images in memory: pages with their palette, resolution and text. */
#include "lib/base/bitmap.h"

#include <stdlib.h>
#include <string.h>

void ridgez_image_free(ridgez_image *image)
{
    for (ridgez_image *page = image, *next; page; page = next) {
        next = page->next;
        free(page->bitmap.bits);
        free(page->raster.samples);
        free(page->text.data);
        if (page != image)
            free(page);
    }
    if (image)
        *image = (ridgez_image){0};
}

static bool same_palette(const ridgez_palette *a, const ridgez_palette *b)
{
    return a->maxval == b->maxval && (!a->maxval || memcmp(a, b, sizeof *a) == 0);
}

static bool same_resolution(const ridgez_resolution *a, const ridgez_resolution *b)
{
    return a->unit == b->unit && (!a->unit || (memcmp(&a->x, &b->x, sizeof a->x) == 0 &&
                                               memcmp(&a->y, &b->y, sizeof a->y) == 0));
}

static bool same_text(const ridgez_buffer *a, const ridgez_buffer *b)
{
    return a->size == b->size && (!a->size || memcmp(a->data, b->data, a->size) == 0);
}

static bool same_raster(const ridgez_image *a, const ridgez_image *b)
{
    const ridgez_raster *x = &a->raster, *y = &b->raster;
    size_t samples = (size_t)x->width * x->height * (a->kind == RIDGEZ_KIND_COLOUR ? 4 : 1);
    return x->width == y->width && x->height == y->height && x->maxval == y->maxval &&
           memcmp(x->samples, y->samples, samples * sizeof *x->samples) == 0;
}

bool ridgez_same_pixels(const ridgez_image *a, const ridgez_image *b)
{
    if (!a || !b || a->kind != b->kind)
        return false;
    return a->kind == RIDGEZ_KIND_BILEVEL ? rdz_bitmap_equal(&a->bitmap, &b->bitmap)
                                          : same_raster(a, b);
}

bool ridgez_image_equal(const ridgez_image *a, const ridgez_image *b)
{
    for (; a && b; a = a->next, b = b->next)
        if (!ridgez_same_pixels(a, b) || a->binarized != b->binarized ||
            !same_palette(&a->palette, &b->palette) ||
            !same_resolution(&a->resolution, &b->resolution) || a->format != b->format ||
            !same_text(&a->text, &b->text))
            return false;
    return !a && !b;
}

bool ridgez_resolution_ppi(const ridgez_resolution *resolution, double *x, double *y)
{
    double units_per_inch = resolution->unit == RIDGEZ_UNIT_INCH         ? 1
                            : resolution->unit == RIDGEZ_UNIT_CENTIMETRE ? 2.54
                            : resolution->unit == RIDGEZ_UNIT_METRE      ? 0.0254
                                                                         : 0;
    if (units_per_inch == 0 || !resolution->x.denominator || !resolution->y.denominator)
        return false;
    *x = units_per_inch * resolution->x.numerator / resolution->x.denominator;
    *y = units_per_inch * resolution->y.numerator / resolution->y.denominator;
    return *x > 0 && *y > 0;
}
