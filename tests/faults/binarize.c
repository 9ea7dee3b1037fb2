/* Binarizing when memory runs out. */
#include "tests/faults/attempts.h"

enum {
    SIDE = 48
};

static ridgez_image page, print;
static ridgez_binarize_options options;

static ridgez_status try_binarize(void)
{
    ridgez_image found;
    return check_image(ridgez_binarize(&page, &options, &found), &found, &print);
}

/* No print has this checksum, so every binarizer is tried. */
static ridgez_status try_reference(void)
{
    ridgez_bitmap found;
    ridgez_status status = ridgez_binarize_reference(&page, &options, 0, &found);
    return found.bits ? WRONG : status == RIDGEZ_ERROR_WRONG_REFERENCE ? RIDGEZ_OK : status;
}

Test(no_memory, for_binarizing)
{
    static uint16_t samples[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        samples[i] = (i % SIDE + i / SIDE) % 12 < 6 ? 60 : 200;
    static ridgez_image second = {.bitmap = {1, 1, (uint8_t *)"\x80"}};
    page = (ridgez_image){.kind = RIDGEZ_KIND_GREY,
                          .raster = {SIDE, SIDE, 255, samples},
                          .text = TEXT_OF(SAMPLE_TEXT),
                          .next = &second};
    for (options.method = RIDGEZ_BINARIZE_RIDGE; options.method <= RIDGEZ_BINARIZE_OTSU;
         options.method++) {
        cr_assert(!ridgez_binarize(&page, &options, &print));
        sweep("binarize", try_binarize);
        ridgez_image_free(&print);
    }
    options = (ridgez_binarize_options){.method = RIDGEZ_BINARIZE_RIDGE,
                                        .resolution = {RIDGEZ_UNIT_INCH, {500, 1}, {500, 1}}};
    sweep("reference", try_reference);
}
