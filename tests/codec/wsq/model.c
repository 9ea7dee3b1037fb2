/* The model of the coefficients: any come back from every kernel, and those of a print are small.
 */
#include "codec/wsq/model/walk.h"
#include "codec/wsq/wsq.h"
#include "lib/base/random.h"
#include "tests/support/kernels.h"
#include "tests/support/wsq.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const ridgez_level levels[] = {RIDGEZ_LEVEL_FAST, RIDGEZ_LEVEL_DEFAULT};

typedef struct {
    wsq_frame frame;
    int32_t *coefficients;
} image;

static rdz_writer encode(const image *in, ridgez_level level)
{
    rdz_writer code = {0};
    rdz_coder coder = rdz_encoder(&code);
    cr_assert(!rdz_wsq_code_coefficients(&coder, rdz_wsq_model_at_level(level), &in->frame, NULL,
                                         in->coefficients));
    cr_assert(rdz_coder_finish(&coder));
    return code;
}

/* The size of a code that has been shown to decode. */
static size_t code_size(const image *in, ridgez_level level)
{
    rdz_writer code = encode(in, level);
    const size_t size = rdz_wsq_coefficient_count(&in->frame) * sizeof(int32_t);
    int32_t *decoded = malloc(size + 1);
    memset(decoded, 0x55, size);
    rdz_coder coder = rdz_decoder(code.data, code.size);
    cr_assert(!rdz_wsq_code_coefficients(&coder, rdz_wsq_model_at_level(level), &in->frame, NULL,
                                         decoded));
    cr_assert(rdz_coder_finish(&coder));
    cr_assert(!memcmp(decoded, in->coefficients, size));
    free(decoded);
    const size_t result = code.size;
    rdz_writer_free(&code);
    return result;
}

static uint32_t of_any_size(rdz_random *random, unsigned bits)
{
    return rdz_random_below(random, 2U << rdz_random_below(random, bits));
}

static wsq_decimal wild_decimal(rdz_random *random)
{
    return (wsq_decimal){of_any_size(random, 16), (uint8_t)rdz_random_below(random, 6), false};
}

static wsq_filter wild_filter(rdz_random *random, unsigned parity)
{
    wsq_filter filter = {.length = 2 * of_any_size(random, 6) + 2 - parity};
    for (unsigned i = 0; i < (filter.length + 1) / 2; i++) {
        filter.half[i] = wild_decimal(random);
        filter.half[i].negative = rdz_random_below(random, 2);
    }
    return filter;
}

/* No encoder makes such an image, but a file may hold it, and every sum then overflows. */
static image wild_image(uint64_t seed)
{
    rdz_random random = {seed};
    const unsigned parity = rdz_random_below(&random, 2);
    image out = {.frame = {.subbands = seed % 2 ? 60 : 64}};
    wsq_frame *frame = &out.frame;
    frame->width = 1 + of_any_size(&random, 7);
    frame->height = 1 + of_any_size(&random, 7);
    frame->mean = wild_decimal(&random);
    frame->scale = wild_decimal(&random);
    frame->lowpass = wild_filter(&random, parity);
    frame->highpass = wild_filter(&random, parity);
    for (int k = 0; k < RDZ_WSQ_SUBBANDS; k++) {
        frame->bin_widths[k] = wild_decimal(&random);
        frame->zero_widths[k] = wild_decimal(&random);
    }
    const size_t count = rdz_wsq_coefficient_count(frame);
    const unsigned bits = 1 + rdz_random_below(&random, 16);
    const unsigned sparseness = 1 + of_any_size(&random, 5);
    out.coefficients = calloc(count + 1, sizeof *out.coefficients);
    for (size_t i = 0; i < count; i++) {
        const int32_t magnitude = (int32_t)of_any_size(&random, bits);
        if (!rdz_random_below(&random, sparseness))
            out.coefficients[i] = rdz_random_below(&random, 2) ? -magnitude : magnitude;
    }
    return out;
}

/* Curved ridges that are clipped at white, as a sensor clips them. */
static image ridged_image(const rdz_wsq_filter *filters)
{
    enum {
        SIDE = 256
    };
    static uint8_t greys[SIDE * SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            greys[y * SIDE + x] =
                (uint8_t)fmin(200 + 170 * sin(0.65 * hypot(x - 90, y - 140)), 255);
    rdz_writer file = {0};
    put_sample_wsq(&file, (sample_wsq){SIDE, SIDE, .greys = greys, .filters = filters});
    image out;
    cr_assert(!rdz_wsq_read_coefficients(file.data, file.size, &out.frame, &out.coefficients));
    rdz_writer_free(&file);
    return out;
}

Test(model, any_frame_and_coefficients_come_back)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        image wild = wild_image(seed);
        code_size(&wild, levels[seed / 2 % 2]);
        free(wild.coefficients);
    }
}

Test(model, the_vector_kernel_writes_what_plain_c_does)
{
    need_a_vector_kernel();
    for (uint64_t seed = 0; seed < 40; seed++) {
        image in = seed < 2 ? ridged_image(NULL) : wild_image(seed);
        unsetenv("RIDGEZ_CPU");
        rdz_writer fastest = encode(&in, levels[seed % 2]);
        setenv("RIDGEZ_CPU", "c", 1);
        rdz_writer plain = encode(&in, levels[seed % 2]);
        cr_assert_eq(plain.size, fastest.size);
        cr_assert_arr_eq(plain.data, fastest.data, plain.size);
        rdz_writer_free(&plain);
        rdz_writer_free(&fastest);
        free(in.coefficients);
    }
}

/* The model sees the picture only through the frame's filters, so zeroing those blinds it. */
Test(model, the_partial_picture_saves_bytes_with_any_filters)
{
    for (size_t p = 0; p < RDZ_COUNT(wavelet_pairs); p++) {
        image in = ridged_image(wavelet_pairs[p]);
        const size_t fast = code_size(&in, RIDGEZ_LEVEL_FAST);
        const size_t usual = code_size(&in, RIDGEZ_LEVEL_DEFAULT);
        memset(in.frame.lowpass.half, 0, sizeof in.frame.lowpass.half);
        memset(in.frame.highpass.half, 0, sizeof in.frame.highpass.half);
        cr_expect_lt(usual, 0.9 * fast, "pair %zu", p);
        cr_expect_lt(fast, 0.97 * code_size(&in, RIDGEZ_LEVEL_FAST), "pair %zu", p);
        cr_expect_lt(usual, 0.9 * code_size(&in, RIDGEZ_LEVEL_DEFAULT), "pair %zu", p);
        free(in.coefficients);
    }
}

Test(model, a_decoder_stops_where_its_code_ends)
{
    image in = ridged_image(NULL);
    rdz_writer code = encode(&in, RIDGEZ_LEVEL_FAST);
    rdz_coder coder = rdz_decoder(code.data, code.size / 8);
    const wsq_model *model = rdz_wsq_model_at_level(RIDGEZ_LEVEL_FAST);
    cr_expect_eq(rdz_wsq_code_coefficients(&coder, model, &in.frame, NULL, in.coefficients),
                 RIDGEZ_ERROR_DAMAGED);
    rdz_writer_free(&code);
    free(in.coefficients);
}

Test(model, each_design_fits_its_arrays_and_its_weights)
{
    size_t all_weights = 0;
    for (size_t l = 0; l < RDZ_COUNT(levels); l++) {
        const wsq_model *model = rdz_wsq_model_at_level(levels[l]);
        const wsq_design *design = &wsq_designs[model->design];
        const unsigned outputs = learn_output_count(&design->network);
        cr_expect_eq(rdz_wsq_model_numbered(model->number), model);
        cr_expect_eq(design->network.inputs, 2 * design->regressors + design->magnitudes +
                                                 design->scalars +
                                                 design->has_cells * WSQ_CELL_FEATURES);
        cr_expect_geq(outputs, design->regressors + 3 * design->mixture.components);
        cr_expect_leq(outputs, WSQ_MAX_OUTPUTS);
        const int32_t limit = rdz_max(design->quiet_limit, design->fine_quiet_limit);
        cr_expect_leq(limit * limit, 1 << WSQ_QUIET_CLASSES);
        cr_expect_eq(model->weights_size, rdz_learn_weights_size(&design->network));
        all_weights += model->weights_size;
    }
    cr_expect_lt(all_weights, 200000);
}
