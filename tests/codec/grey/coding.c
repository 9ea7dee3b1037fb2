/* Grey pages come back, alone or by a reference, from every kernel. */
#include "codec/coder/symbols.h"
#include "codec/grey/models.h"
#include "tests/codec/grey/pages.h"
#include "tests/support/kernels.h"

Test(grey, every_depth_and_shape_comes_back)
{
    const uint32_t shapes[][2] = {{1, 1}, {1, 40}, {40, 1}, {2, 3}, {23, 17}};
    const uint16_t maxvals[] = {1, 2, 3, 15, 200, 255, 1023, 4095, 65535};
    for (size_t s = 0; s < RDZ_COUNT(shapes); s++)
        for (size_t m = 0; m < RDZ_COUNT(maxvals); m++) {
            ridgez_image page = wavy_page(shapes[s][0], shapes[s][1], maxvals[m], s + m);
            size_t raw =
                (shapes[s][0] * shapes[s][1] * (size_t)learn_bit_length(maxvals[m]) + 7) / 8;
            for (size_t l = 0; l < RDZ_COUNT(all_levels); l++)
                cr_assert_leq(coded_size(&page, (ridgez_options){.level = all_levels[l]}, NULL),
                              raw);
            ridgez_image_free(&page);
        }
}

Test(grey, a_page_wider_than_the_fits_span_costs_no_more)
{
    ridgez_image wide = wavy_page(9000, 12, 255, 1), narrow = wavy_page(3000, 12, 255, 1);
    ridgez_options fast = {.level = RIDGEZ_LEVEL_FAST};
    cr_assert_lt(coded_size(&wide, fast, NULL), 3.05 * coded_size(&narrow, fast, NULL));
    ridgez_image_free(&wide);
    ridgez_image_free(&narrow);
}

Test(grey, flat_areas_cost_next_to_nothing)
{
    ridgez_image page = blank_page(500, 400, 255);
    cr_assert_leq(coded_size(&page, (ridgez_options){0}, NULL), 4);
    page.raster.samples[200 * 500 + 250] = 90;
    page.raster.samples[300 * 500 + 50] = 91;
    cr_assert_leq(coded_size(&page, (ridgez_options){0}, NULL), 40);
    ridgez_image_free(&page);
}

Test(grey, the_vector_kernel_writes_what_plain_c_does)
{
    need_a_vector_kernel();
    ridgez_image page = wavy_page(40, 30, 4095, 1), reference = wavy_page(45, 28, 255, 1);
    for (size_t l = 0; l < RDZ_COUNT(all_levels); l++) {
        ridgez_options options = {.level = all_levels[l], .given_page = &reference};
        rdz_coding coding;
        unsetenv("RIDGEZ_CPU");
        ridgez_buffer fastest = encode_page(&page, &options, &RDZ_IDENTITY_WARP, &coding);
        setenv("RIDGEZ_CPU", "c", 1);
        ridgez_buffer plain = encode_page(&page, &options, &RDZ_IDENTITY_WARP, &coding);
        cr_assert_eq(plain.size, fastest.size);
        cr_assert_arr_eq(plain.data, fastest.data, plain.size);
        ridgez_buffer_free(&plain);
        ridgez_buffer_free(&fastest);
    }
    ridgez_image_free(&page);
    ridgez_image_free(&reference);
}

Test(grey, an_unknown_kernel_is_refused)
{
    ridgez_image page = wavy_page(40, 30, 255, 1);
    ridgez_options options = {.level = RIDGEZ_LEVEL_FAST};
    rdz_coding coding;
    ridgez_buffer payload = encode_page(&page, &options, NULL, &coding);
    setenv("RIDGEZ_CPU", "abacus", 1);
    cr_assert_eq(decode_page(&page, &options, &coding, NULL), RIDGEZ_ERROR_CPU);
    ridgez_buffer_free(&payload);
    ridgez_image_free(&page);
}

Test(grey, the_costs_of_the_pixels_add_up_to_the_payload)
{
    enum {
        SIDE = 48,
        SIDE_BITS = 300 /* at most, for the list of samples and the end of the code */
    };
    ridgez_image page = wavy_page(SIDE, SIDE, 255, 2);
    for (size_t l = 0; l < RDZ_COUNT(all_levels); l++) {
        ridgez_options options = {.level = all_levels[l]};
        float costs[SIDE * SIDE];
        rdz_account account = {.costs = costs};
        rdz_coding coding;
        ridgez_buffer payload = encode_page(&page, &options, NULL, &coding);
        cr_assert_eq(decode_page(&page, &options, &coding, &account), RIDGEZ_OK);
        double sum = 0;
        for (size_t i = 0; i < RDZ_COUNT(costs); i++)
            sum += costs[i];
        cr_assert_float_eq(account.pixel_bits, 8.0 * payload.size, 16);
        cr_assert(sum < account.pixel_bits && sum > account.pixel_bits - SIDE_BITS);
        ridgez_buffer_free(&payload);
    }
    ridgez_image_free(&page);
}

Test(grey, a_reference_saves_what_it_tells_in_either_polarity)
{
    ridgez_image page = wavy_page(96, 96, 255, 3), reference = wavy_page(96, 96, 255, 3);
    ridgez_options options = {.given_page = &reference};
    rdz_warp warp = RDZ_IDENTITY_WARP;
    size_t alone = coded_size(&page, options, NULL);
    cr_assert_eq(coded_size(&page, options, &warp), 1);
    reference.raster.samples[0] ^= 1;
    size_t conditional = coded_size(&page, options, &warp);
    cr_assert_lt(conditional, alone / 2);
    for (size_t i = 0; i < 96 * 96; i++)
        reference.raster.samples[i] = 255 - reference.raster.samples[i];
    warp.negated = 1;
    cr_assert_leq(coded_size(&page, options, &warp), conditional + 1);
    ridgez_image_free(&page);
    ridgez_image_free(&reference);
}

/* The altered square has a sixteenth of the pixels. */
Test(grey, a_near_copy_costs_little_more_than_its_altered_pixels)
{
    ridgez_image reference = wavy_page(96, 96, 255, 3), other = wavy_page(96, 96, 255, 8);
    ridgez_image page = wavy_page(96, 96, 255, 3);
    for (size_t y = 40; y < 64; y++)
        for (size_t x = 30; x < 54; x++)
            page.raster.samples[y * 96 + x] = other.raster.samples[y * 96 + x];
    for (size_t l = 0; l < RDZ_COUNT(all_levels); l++) {
        ridgez_options options = {.level = all_levels[l], .given_page = &reference};
        const size_t alone = coded_size(&page, options, NULL);
        cr_expect_lt(coded_size(&page, options, &RDZ_IDENTITY_WARP), alone / 10, "level %zu", l);
    }
    ridgez_image_free(&page);
    ridgez_image_free(&other);
    ridgez_image_free(&reference);
}

Test(grey, only_the_right_reference_is_taken)
{
    ridgez_image page = wavy_page(20, 20, 255, 4), reference = wavy_page(20, 20, 255, 5);
    ridgez_image bilevel = {.bitmap = {1, 1, (uint8_t[]){0}}};
    rdz_coding coding;
    ridgez_buffer payload = encode_page(&page, &(ridgez_options){.given_page = &reference},
                                        &RDZ_IDENTITY_WARP, &coding);
    cr_assert_eq(decode_page(&page, &(ridgez_options){0}, &coding, NULL),
                 RIDGEZ_ERROR_NEED_REFERENCE);
    cr_assert_eq(decode_page(&page, &(ridgez_options){.given_page = &page}, &coding, NULL),
                 RIDGEZ_ERROR_WRONG_REFERENCE);
    cr_assert_eq(decode_page(&page, &(ridgez_options){.given_page = &bilevel}, &coding, NULL),
                 RIDGEZ_ERROR_WRONG_REFERENCE);
    ridgez_buffer_free(&payload);
    ridgez_image_free(&page);
    ridgez_image_free(&reference);
}

Test(grey, a_short_payload_or_a_new_model_is_refused)
{
    ridgez_image page = wavy_page(30, 30, 255, 6);
    ridgez_options options = {0};
    rdz_coding coding;
    ridgez_buffer payload = encode_page(&page, &options, NULL, &coding);
    coding.payload_size /= 2;
    cr_assert_eq(decode_page(&page, &options, &coding, NULL), RIDGEZ_ERROR_DAMAGED);
    coding.model = 0;
    cr_assert_eq(decode_page(&page, &options, &coding, NULL), RIDGEZ_ERROR_DAMAGED);
    coding.model = RDZ_MODEL_FILE - 1;
    cr_assert_eq(decode_page(&page, &options, &coding, NULL), RIDGEZ_ERROR_UNSUPPORTED);
    ridgez_buffer_free(&payload);
    ridgez_image_free(&page);
}

static bool stop_half_way(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)stage;
    *(uint64_t *)context = done;
    return 2 * done < total;
}

Test(grey, a_monitor_cancels)
{
    ridgez_image page = wavy_page(30, 30, 255, 7);
    uint64_t rows = 0;
    ridgez_options options = {.monitor =
                                  &(ridgez_monitor){.progress = stop_half_way, .context = &rows}};
    rdz_coding coding;
    ridgez_buffer payload;
    const rdz_page_job job = {.options = &options};
    cr_assert_eq(rdz_payload_encode(&rdz_grey_codec, &page, &job, &coding, &payload),
                 RIDGEZ_ERROR_CANCELLED);
    cr_assert(rows == 15 && !payload.data);
    ridgez_image_free(&page);
}

/* Returns the status of a page of one pixel and two ranks, whose row has so many refined bits. */
static ridgez_status decode_with_refined_bits(unsigned bits)
{
    const unsigned opening = 0x4; /* no pattern, samples from 0 to 1, rank 0 first, not refined */
    rdz_writer writer = {0};
    rdz_coder coder = rdz_encoder(&writer);
    rdz_code_bits(&coder, opening, 5);
    rdz_code_flag(&coder, &(rdz_flag){0}, true);
    rdz_code_bits(&coder, bits, 5);
    rdz_code_flag(&coder, &(rdz_flag){0}, true); /* the pixel stays flat */
    ridgez_buffer payload;
    cr_assert(rdz_coder_finish(&coder) && !rdz_writer_finish(&writer, &payload));

    ridgez_image page = blank_page(1, 1, 1);
    const rdz_coding coding = {.model = 19, .payload = payload.data, .payload_size = payload.size};
    const rdz_page_job job = {.options = &(ridgez_options){0}};
    const ridgez_status status = rdz_grey_codec.decode(&coding, &job, &page);
    ridgez_image_free(&page);
    ridgez_buffer_free(&payload);
    return status;
}

Test(grey, more_refined_bits_than_a_rank_has_are_damage)
{
    cr_assert_eq(decode_with_refined_bits(16), RIDGEZ_OK);
    cr_assert_eq(decode_with_refined_bits(17), RIDGEZ_ERROR_DAMAGED);
}

static void parts_fit_together(const grey_model *model)
{
    cr_assert(model);
    const grey_design *design = &grey_designs[model->design];
    const unsigned outputs = learn_output_count(&design->network);
    cr_assert_eq(model->weights_size, rdz_learn_weights_size(&design->network));
    cr_assert_eq(design->network.inputs, grey_own_features(design) + GREY_SIDE_FEATURES);
    cr_assert_geq(outputs, 2 * design->mixture.components + design->mixture.free_components);
    cr_assert_leq(outputs, GREY_MAX_OUTPUTS);
    cr_assert(design->run >= 1 && design->run <= design->interval);
    for (unsigned f = 0; f <= design->fits; f++) {
        const grey_fit_design fit = f < design->fits ? design->fit[f] : design->row_fit;
        cr_assert_leq(fit.block, GREY_MAX_BLOCK);
        cr_assert_leq(fit.block << fit.memory_bits, 256);
    }
}

Test(grey, the_parts_of_each_model_fit_together)
{
    for (unsigned number = 16; number <= 21; number++)
        parts_fit_together(rdz_grey_model_numbered(number));
}

/* Ridgez 0.2.0 decodes models 16 to 18, and calls the others newer. */
Test(grey, each_level_takes_its_newest_model_unless_an_older_one_is_the_same)
{
    const unsigned plain_models[] = {19, 20, 18};
    ridgez_image page = wavy_page(30, 30, 255, 8), reference = wavy_page(30, 30, 255, 9);
    for (unsigned l = 0; l < RDZ_COUNT(all_levels); l++) {
        const ridgez_options options = {.level = all_levels[l], .given_page = &reference};
        rdz_coding plain, conditional;
        ridgez_buffer alone = encode_page(&page, &options, NULL, &plain);
        ridgez_buffer given = encode_page(&page, &options, &RDZ_IDENTITY_WARP, &conditional);
        cr_assert_eq(plain.model, plain_models[l]);
        cr_assert_eq(conditional.model, 19 + l);
        ridgez_buffer_free(&alone);
        ridgez_buffer_free(&given);
    }
    ridgez_image_free(&page);
    ridgez_image_free(&reference);
}
