/* Images in memory: pages with their palette, resolution and text. */
#include "lib/base/image.h"

#include "lib/base/bitmap.h"
#include "lib/base/bytes.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static void free_pixels(ridgez_image *page)
{
    free(page->bitmap.bits);
    free(page->raster.samples);
    free(page->appearance.alpha);
    free(page->appearance.tints);
}

void ridgez_image_free(ridgez_image *image)
{
    ridgez_image *page = image;
    while (page) {
        ridgez_image *next = page->next;
        free_pixels(page);
        free(page->text.data);
        if (page != image)
            free(page);
        page = next;
    }
    if (image)
        *image = (ridgez_image){0};
}

bool rdz_any_appearance(const ridgez_image *image)
{
    while (image && !rdz_has_appearance(image))
        image = image->next;
    return image != NULL;
}

static size_t count_samples(const ridgez_image *page)
{
    size_t channels = page->kind == RIDGEZ_KIND_COLOUR ? RDZ_CHANNELS : 1;
    return rdz_raster_pixels(&page->raster) * channels;
}

static bool all_within(const uint16_t *numbers, size_t count, uint16_t maxval)
{
    bool over = false;
    for (size_t i = 0; i < count; i++)
        over |= numbers[i] > maxval;
    return maxval && !over;
}

static bool appearance_valid(const ridgez_image *page)
{
    const ridgez_appearance *appearance = &page->appearance;
    if (!rdz_has_appearance(page))
        return true;
    if (page->kind != RIDGEZ_KIND_GREY || (appearance->alpha && appearance->tints))
        return false;
    if (appearance->alpha)
        return all_within(appearance->alpha, rdz_raster_pixels(&page->raster), page->raster.maxval);
    return all_within(appearance->tints, rdz_tints_size(page), appearance->tint_maxval);
}

bool rdz_pixels_valid(const ridgez_image *page)
{
    const ridgez_raster *raster = &page->raster;
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_valid(&page->bitmap) && appearance_valid(page);
    if (page->kind != RIDGEZ_KIND_GREY && page->kind != RIDGEZ_KIND_COLOUR)
        return false;
    if (!raster->samples || rdz_check_size(raster->width, raster->height, UINT64_MAX))
        return false;
    return all_within(raster->samples, count_samples(page), raster->maxval) &&
           appearance_valid(page);
}

ridgez_status rdz_page_allocate(ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_create(&page->bitmap, page->bitmap.width, page->bitmap.height);
    page->raster.samples = calloc(count_samples(page), sizeof *page->raster.samples);
    return page->raster.samples ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

/* Takes each word high byte first, in batches, since zlib is quick only on long runs. */
static uLong crc_of_words(uLong crc, const uint16_t *words, size_t count)
{
    enum {
        BATCH = 2048
    };
    uint8_t bytes[2 * BATCH];
    for (size_t done = 0; done < count; done += BATCH) {
        size_t batch = count - done < BATCH ? count - done : BATCH;
        for (size_t i = 0; i < batch; i++) {
            bytes[2 * i] = (uint8_t)(words[done + i] >> 8);
            bytes[2 * i + 1] = (uint8_t)words[done + i];
        }
        crc = crc32_z(crc, bytes, 2 * batch);
    }
    return crc;
}

uint32_t rdz_page_checksum(const ridgez_image *page)
{
    if (page->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_checksum(&page->bitmap);
    const ridgez_raster *raster = &page->raster;
    const uint16_t shape[] = {(uint16_t)raster->width, (uint16_t)raster->height, raster->maxval};
    uLong crc = crc_of_words(0, shape, 3);
    return (uint32_t)crc_of_words(crc, raster->samples, rdz_raster_pixels(raster));
}

/* The copy of NULL is NULL. False if memory runs out. */
static bool copy_numbers(uint16_t **copy, const uint16_t *numbers, size_t count)
{
    if (!numbers)
        return true;
    *copy = malloc(count * sizeof *numbers);
    if (*copy)
        memcpy(*copy, numbers, count * sizeof *numbers);
    return *copy != NULL;
}

ridgez_status rdz_copy_pixels(ridgez_image *page, const ridgez_image *from)
{
    free_pixels(page);
    page->kind = from->kind;
    page->bitmap = (ridgez_bitmap){0};
    page->raster = (ridgez_raster){0};
    page->appearance = (ridgez_appearance){.tint_maxval = from->appearance.tint_maxval};
    if (from->kind == RIDGEZ_KIND_BILEVEL)
        return rdz_bitmap_copy(&page->bitmap, &from->bitmap);
    const ridgez_raster *raster = &from->raster;
    page->raster = (ridgez_raster){raster->width, raster->height, raster->maxval, NULL};
    bool copied =
        copy_numbers(&page->raster.samples, raster->samples, count_samples(from)) &&
        copy_numbers(&page->appearance.alpha, from->appearance.alpha, rdz_raster_pixels(raster)) &&
        copy_numbers(&page->appearance.tints, from->appearance.tints, rdz_tints_size(from));
    return copied ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

static ridgez_status copy_page(const ridgez_image *page, ridgez_image *copy)
{
    *copy = (ridgez_image){.palette = page->palette,
                           .resolution = page->resolution,
                           .format = page->format,
                           .binarized = page->binarized};
    ridgez_status status = rdz_copy_pixels(copy, page);
    if (status)
        return status;
    return rdz_buffer_copy(&copy->text, page->text.data, page->text.size);
}

ridgez_status rdz_image_copy(const ridgez_image *image, ridgez_image *copy)
{
    ridgez_status status = copy_page(image, copy);
    for (const ridgez_image *page = image->next; page && !status; page = page->next) {
        copy->next = calloc(1, sizeof *copy);
        if (!copy->next)
            return RIDGEZ_ERROR_MEMORY;
        copy = copy->next;
        status = copy_page(page, copy);
    }
    return status;
}

static bool same_palette(const ridgez_palette *a, const ridgez_palette *b)
{
    return a->maxval == b->maxval && (!a->maxval || memcmp(a, b, sizeof *a) == 0);
}

static bool same_resolution(const ridgez_resolution *a, const ridgez_resolution *b)
{
    if (a->unit != b->unit)
        return false;
    if (a->unit == RIDGEZ_UNIT_UNKNOWN) /* its numbers mean nothing */
        return true;
    return memcmp(&a->x, &b->x, sizeof a->x) == 0 && memcmp(&a->y, &b->y, sizeof a->y) == 0;
}

static bool same_text(const ridgez_buffer *a, const ridgez_buffer *b)
{
    return a->size == b->size && (!a->size || memcmp(a->data, b->data, a->size) == 0);
}

static bool same_numbers(const uint16_t *a, const uint16_t *b, size_t count)
{
    return a == b || (a && b && memcmp(a, b, count * sizeof *a) == 0);
}

static bool same_raster(const ridgez_image *a, const ridgez_image *b)
{
    const ridgez_raster *x = &a->raster, *y = &b->raster;
    return x->width == y->width && x->height == y->height && x->maxval == y->maxval &&
           rdz_colour_maxval(a) == rdz_colour_maxval(b) &&
           same_numbers(x->samples, y->samples, count_samples(a)) &&
           same_numbers(a->appearance.alpha, b->appearance.alpha, rdz_raster_pixels(x)) &&
           same_numbers(a->appearance.tints, b->appearance.tints, rdz_tints_size(a));
}

bool ridgez_same_pixels(const ridgez_image *a, const ridgez_image *b)
{
    if (!a || !b || a->kind != b->kind)
        return false;
    return a->kind == RIDGEZ_KIND_BILEVEL ? rdz_bitmap_equal(&a->bitmap, &b->bitmap)
                                          : same_raster(a, b);
}

static bool same_page(const ridgez_image *a, const ridgez_image *b)
{
    return ridgez_same_pixels(a, b) && a->binarized == b->binarized && a->format == b->format &&
           same_palette(&a->palette, &b->palette) &&
           same_resolution(&a->resolution, &b->resolution) && same_text(&a->text, &b->text);
}

bool ridgez_image_equal(const ridgez_image *a, const ridgez_image *b)
{
    for (; a && b; a = a->next, b = b->next)
        if (!same_page(a, b))
            return false;
    return !a && !b;
}

/* 0 for a unit that is no length. */
static double units_in_an_inch(ridgez_unit unit)
{
    switch (unit) {
    case RIDGEZ_UNIT_INCH:
        return 1;
    case RIDGEZ_UNIT_CENTIMETRE:
        return 2.54;
    case RIDGEZ_UNIT_METRE:
        return 0.0254;
    default:
        return 0;
    }
}

bool ridgez_resolution_ppi(const ridgez_resolution *resolution, double *x, double *y)
{
    double units_per_inch = units_in_an_inch(resolution->unit);
    if (units_per_inch == 0 || !resolution->x.denominator || !resolution->y.denominator)
        return false;
    *x = units_per_inch * resolution->x.numerator / resolution->x.denominator;
    *y = units_per_inch * resolution->y.numerator / resolution->y.denominator;
    return *x > 0 && *y > 0;
}
