/* Which pixels of a print are measured. */
#include "tools/ridgez/region.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ALL_PIXELS "all"

enum {
    /* A mask seems to be a negative if its white holds so many times more of the finger than its
     * black does, and its black so many times more of the background than its white. */
    NEGATIVE_RATIO = 4
};

bool region_has_file(const region_choice *region)
{
    return region->mask_name && strcmp(region->mask_name, ALL_PIXELS) != 0;
}

bool region_open(region_choice *region, const image_settings *settings)
{
    if (!region_has_file(region))
        return true;
    /* The options for prints, such as --binarize and --raw, do not apply to a mask. */
    const image_settings as_it_is = {.greys = true, .max_pixels = settings->max_pixels};
    if (!load_print(region->mask_name, &as_it_is, &region->mask))
        return false;
    const char *name = input_name(region->mask_name);
    if (region->mask.kind != RIDGEZ_KIND_BILEVEL)
        return fail(name, "has more than two values; a mask is black where pixels count, and white "
                          "elsewhere");
    if (!ridgez_bitmap_count_ink(&region->mask.bitmap))
        return fail(name, "has no black pixel, so none would count; --mask all counts every pixel");
    return true;
}

void region_close(region_choice *region)
{
    ridgez_image_free(&region->mask);
}

/* Many tools draw a mask in white, and that would measure the background. */
static bool warn_if_negative(const char *name, const ridgez_image *page, const ridgez_bitmap *mask)
{
    ridgez_bitmap finger;
    if (!check_status(name, ridgez_page_area(page, &finger)))
        return false;
    uint64_t counts[2][2] = {{0}}; /* by the finger's pixel, and the mask's */
    for (uint32_t row = 0; row < mask->height; row++)
        for (uint32_t column = 0; column < mask->width; column++)
            counts[ridgez_bitmap_get(&finger, column, row)][ridgez_bitmap_get(mask, column, row)]++;
    ridgez_bitmap_free(&finger);
    if (counts[true][false] > NEGATIVE_RATIO * counts[true][true] &&
        counts[false][true] > NEGATIVE_RATIO * counts[false][false])
        warning(name, "the mask is white on the finger, but its black pixels are those that count; "
                      "invert it to measure the finger");
    return true;
}

bool region_make_mask(const region_choice *region, const char *name, const ridgez_image *page,
                      ridgez_bitmap *mask)
{
    *mask = (ridgez_bitmap){0};
    if (!region->mask_name)
        return true;
    const ridgez_bitmap *from_file = region_has_file(region) ? &region->mask.bitmap : NULL;
    uint32_t width = ridgez_image_width(page);
    uint32_t height = ridgez_image_height(page);
    if (from_file && (from_file->width != width || from_file->height != height))
        return fail(name,
                    "has %" PRIu32 "x%" PRIu32 " pixels, but the mask has %" PRIu32 "x%" PRIu32,
                    width, height, from_file->width, from_file->height);
    size_t size = ((size_t)width + 7) / 8 * height;
    *mask = (ridgez_bitmap){width, height, malloc(size)};
    if (!mask->bits)
        return fail_status(name, RIDGEZ_ERROR_MEMORY);
    if (!from_file) {
        memset(mask->bits, UINT8_MAX, size);
        return true;
    }
    memcpy(mask->bits, from_file->bits, size);
    return warn_if_negative(name, page, mask);
}

void region_describe(const region_choice *region)
{
    if (region_has_file(region)) {
        fputs("The pixels that count are those that are black in ", stdout);
        print_safely(stdout, input_name(region->mask_name));
        puts(".");
    } else if (region->mask_name) {
        puts("All pixels count, whether or not they show a finger.");
    }
    if (region->crop)
        printf("Each figure is of random squares of %d pixels a side, from seed %d.\n",
               region->crop, region->seed);
}

void region_to_json(json_writer *json, const region_choice *region)
{
    json_string(json, "mask", region->mask_name);
    json_real(json, "crop_side", region->crop ? (double)region->crop : NAN);
}

void square_print(ridgez_square square)
{
    if (square.side)
        printf(", square at %" PRIu32 ",%" PRIu32, square.left, square.top);
}

void square_to_json(json_writer *json, ridgez_square square)
{
    if (!square.side) {
        json_null(json, "crop");
        return;
    }
    json_begin_object(json, "crop");
    json_uint(json, "left", square.left);
    json_uint(json, "top", square.top);
    json_uint(json, "side", square.side);
    json_end_object(json);
}
