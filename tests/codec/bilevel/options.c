/* The cache, the two model files and the monitor. */
#include "codec/bilevel/bilevel.h"
#include "lib/base/bitmap.h"
#include "tests/support/patterns.h"

#include <criterion/criterion.h>

static const uint8_t plain_file[] = {
#include "codec/bilevel/weights/default_plain.inc"
};

static const uint8_t channel_file[] = {
#include "codec/bilevel/weights/fast_channel.inc"
};

typedef struct {
    rdz_coding coding;
    ridgez_buffer payload;
} coded_page;

static ridgez_status encode(const ridgez_bitmap *bitmap, ridgez_options options,
                            const rdz_warp *warp, coded_page *coded)
{
    const ridgez_image page = {.bitmap = *bitmap};
    const ridgez_image reference = {.bitmap = warp ? *options.given : (ridgez_bitmap){0}};
    const rdz_page_job job = {.options = &options, .reference = &reference, .warp = warp};
    return rdz_payload_encode(&rdz_bilevel_codec, &page, &job, &coded->coding, &coded->payload);
}

static coded_page encoded(const ridgez_bitmap *bitmap, ridgez_options options, const rdz_warp *warp)
{
    coded_page page;
    cr_assert(!encode(bitmap, options, warp, &page));
    page.coding.version = 2;
    return page;
}

static ridgez_status decode(const coded_page *coded, ridgez_options options,
                            const ridgez_bitmap *expected)
{
    ridgez_image page = {.bitmap = {expected->width, expected->height, NULL}};
    const ridgez_image reference = {.bitmap = options.given ? *options.given : (ridgez_bitmap){0}};
    const rdz_page_job job = {.options = &options, .reference = &reference};
    ridgez_status status = rdz_payload_decode(&coded->coding, &job, &page);
    cr_assert(status || rdz_bitmap_equal(&page.bitmap, expected));
    ridgez_image_free(&page);
    return status;
}

static void expect_same(coded_page a, coded_page b)
{
    cr_expect(a.payload.size == b.payload.size &&
              !memcmp(a.payload.data, b.payload.data, a.payload.size));
    ridgez_buffer_free(&a.payload);
    ridgez_buffer_free(&b.payload);
}

Test(options, a_cache_changes_no_byte)
{
    ridgez_cache *cache;
    cr_assert_eq(ridgez_cache_create(NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_assert(!ridgez_cache_create(&cache));
    ridgez_bitmap x = ridge_bitmap(70, 40, 1), y = ridge_bitmap(70, 40, 2);
    for (unsigned turn = 0; turn < 12; turn++) {
        const rdz_warp *warp = turn % 2 ? &RDZ_IDENTITY_WARP : NULL;
        ridgez_options without = {.level = turn % 3, .given = &y};
        ridgez_options with = without;
        with.cache = cache;
        coded_page page = encoded(&x, without, warp);
        cr_assert(!decode(&page, with, &x));
        expect_same(page, encoded(&x, with, warp));
    }
    ridgez_cache_free(cache);
    ridgez_bitmap_free(&x);
    ridgez_bitmap_free(&y);
}

Test(options, each_page_takes_the_model_file_of_its_kind)
{
    ridgez_model *models[2];
    cr_assert(!ridgez_model_load(plain_file, sizeof plain_file, models));
    cr_assert(!ridgez_model_load(channel_file, sizeof channel_file, models + 1));
    ridgez_bitmap x = ridge_bitmap(70, 40, 1), y = ridge_bitmap(70, 40, 2);
    const ridgez_options both = {.model = models[0], .second_model = models[1], .given = &y};
    for (int channel = 0; channel < 2; channel++) {
        cr_assert_eq(ridgez_model_is_channel(models[channel]), channel);
        coded_page page = encoded(&x, both, channel ? &RDZ_IDENTITY_WARP : NULL);
        cr_assert_eq(page.coding.model, RDZ_MODEL_FILE);
        cr_assert_eq(page.coding.model_checksum, ridgez_model_checksum(models[channel]));
        cr_assert(!decode(&page, both, &x));
        cr_assert_eq(decode(&page, (ridgez_options){.given = &y}, &x), RIDGEZ_ERROR_NEED_MODEL);
        cr_assert_eq(decode(&page, (ridgez_options){.model = models[!channel], .given = &y}, &x),
                     RIDGEZ_ERROR_WRONG_MODEL);
        ridgez_buffer_free(&page.payload);
    }
    ridgez_bitmap_free(&x);
    ridgez_bitmap_free(&y);
    ridgez_model_free(models[0]);
    ridgez_model_free(models[1]);
}

Test(options, a_model_file_adapts_as_a_built_in_model_does)
{
    ridgez_model *model;
    cr_assert(!ridgez_model_load(plain_file, sizeof plain_file, &model));
    ridgez_bitmap noise = noise_bitmap(128, 128, 0.1F, 1);
    expect_same(encoded(&noise, (ridgez_options){0}, NULL),
                encoded(&noise, (ridgez_options){.model = model, .omap = RIDGEZ_OMAP_NONE}, NULL));
    ridgez_bitmap_free(&noise);
    ridgez_model_free(model);
}

typedef struct {
    uint64_t calls, done, most_calls;
} listener;

static bool listen(void *context, const char *stage, uint64_t done, uint64_t total)
{
    listener *self = context;
    cr_assert(*stage && done <= total);
    self->done = done;
    return ++self->calls < self->most_calls;
}

/* The noise is coded by counts alone, and the ridges by the network. */
Test(options, a_monitor_hears_of_rows_and_can_cancel)
{
    ridgez_bitmap bitmaps[] = {ridge_bitmap(400, 300, 1), noise_bitmap(400, 300, 0.1F, 1)};
    for (int i = 0; i < 2; i++) {
        listener heard = {.most_calls = UINT64_MAX};
        const ridgez_monitor monitor = {.progress = listen, .context = &heard};
        const ridgez_options options = {.level = RIDGEZ_LEVEL_FAST, .monitor = &monitor};
        coded_page page = encoded(bitmaps + i, options, NULL), cancelled;
        cr_assert(heard.calls > 2 && heard.done == 300);
        heard = (listener){.most_calls = 1};
        cr_assert_eq(decode(&page, options, bitmaps + i), RIDGEZ_ERROR_CANCELLED);
        cr_assert(heard.calls == 1 && heard.done < 300);
        cr_assert_eq(encode(bitmaps + i, options, NULL, &cancelled), RIDGEZ_ERROR_CANCELLED);
        cr_assert_null(cancelled.payload.data);
        ridgez_buffer_free(&page.payload);
        ridgez_bitmap_free(bitmaps + i);
    }
}
