/* The arithmetic coder of the public library, with the caller's chances. */
#include "lib/base/integer.h"
#include "lib/base/random.h"

#include <ridgez.h>

#include <criterion/criterion.h>
#include <math.h>

enum {
    COUNT = 512 * 512,
    RANDOM_STEPS = 1 << 30
};

typedef struct {
    uint8_t bits[COUNT], decoded[COUNT];
    double chances[COUNT];
    size_t ones;
} sample;

static double random_share(rdz_random *random)
{
    return rdz_random_below(random, RANDOM_STEPS) / (double)RANDOM_STEPS;
}

/* Independent bits, each with the chance or, if that is NaN, with a random one. */
static sample *draw_sample(double chance)
{
    sample *self = calloc(1, sizeof *self);
    cr_assert(self);
    rdz_random random = {1};
    for (size_t i = 0; i < COUNT; i++) {
        self->chances[i] = isnan(chance) ? random_share(&random) : chance;
        self->bits[i] = random_share(&random) < self->chances[i];
        self->ones += self->bits[i];
    }
    return self;
}

static ridgez_encoder *new_encoder(void)
{
    ridgez_encoder *encoder;
    cr_assert_eq(ridgez_encoder_create(&encoder), RIDGEZ_OK);
    return encoder;
}

static ridgez_decoder *new_decoder(const uint8_t *code, size_t size)
{
    ridgez_decoder *decoder;
    cr_assert_eq(ridgez_decoder_create(code, size, &decoder), RIDGEZ_OK);
    return decoder;
}

static ridgez_buffer finish(ridgez_encoder *encoder)
{
    ridgez_buffer code;
    cr_assert_eq(ridgez_encoder_finish(encoder, &code), RIDGEZ_OK);
    ridgez_encoder_free(encoder);
    return code;
}

/* Gives the code of the sample's first bits, once it has decoded. */
static ridgez_buffer round_trip(sample *self, size_t count)
{
    ridgez_encoder *encoder = new_encoder();
    cr_assert_eq(ridgez_encode_bits(encoder, self->bits, self->chances, count, NULL), RIDGEZ_OK);
    ridgez_buffer code = finish(encoder);
    ridgez_decoder *decoder = new_decoder(code.data, code.size);
    cr_assert_eq(ridgez_decode_bits(decoder, self->chances, count, self->decoded), RIDGEZ_OK);
    cr_assert_eq(ridgez_decoder_finish(decoder), RIDGEZ_OK);
    cr_assert_arr_eq(self->decoded, self->bits, count);
    ridgez_decoder_free(decoder);
    return code;
}

static double bits_of_value(size_t occurrences)
{
    return occurrences ? (double)occurrences * log2((double)COUNT / (double)occurrences) : 0;
}

Test(public_coder, a_constant_chance_reaches_the_entropy_of_the_sample)
{
    static const double chances[] = {0, 1e-5, 1e-4, 0.001, 0.01, 0.3, 0.5, 0.999, 1};
    for (size_t i = 0; i < RDZ_COUNT(chances); i++) {
        sample *source = draw_sample(chances[i]);
        ridgez_buffer code = round_trip(source, COUNT);
        double bytes = (bits_of_value(source->ones) + bits_of_value(COUNT - source->ones)) / 8;
        cr_assert_float_eq(code.size, bytes, 0.002 * bytes + 16, "chance %g", chances[i]);
        ridgez_buffer_free(&code);
        free(source);
    }
}

Test(public_coder, single_bits_and_arrays_give_one_code)
{
    const size_t count = 5000;
    sample *source = draw_sample(NAN);
    ridgez_buffer by_array = round_trip(source, count);
    ridgez_encoder *encoder = new_encoder();
    ridgez_decoder *decoder = new_decoder(by_array.data, by_array.size);
    for (size_t i = 0; i < count; i++) {
        bool bit;
        cr_assert_eq(ridgez_decode_bit(decoder, source->chances[i], &bit), RIDGEZ_OK);
        cr_assert_eq(ridgez_encode_bit(encoder, bit, source->chances[i]), RIDGEZ_OK);
    }
    cr_assert_float_eq(ridgez_encoder_ideal_bits(encoder) / 8, by_array.size, 2);
    ridgez_buffer by_bit = finish(encoder);
    cr_assert_eq(by_bit.size, by_array.size);
    cr_assert_arr_eq(by_bit.data, by_array.data, by_bit.size);
    ridgez_decoder_free(decoder);
    ridgez_buffer_free(&by_bit);
    ridgez_buffer_free(&by_array);
    free(source);
}

/* The code is a known answer of the inner coder, so it also fixes how chances are rounded. */
Test(public_coder, chances_round_to_the_nearest_step)
{
    static const double steps[] = {12344.5, 12345, 12345.49};
    const uint32_t bits = 0xdeadbeef;
    for (size_t i = 0; i < RDZ_COUNT(steps); i++) {
        ridgez_encoder *encoder = new_encoder();
        for (unsigned place = 32; place--;)
            ridgez_encode_bit(encoder, bits >> place & 1, steps[i] * RIDGEZ_MIN_CHANCE);
        ridgez_buffer code = finish(encoder);
        cr_assert_eq(code.size, 8);
        cr_assert_arr_eq(code.data, "\x01\xb6\x91\x04\xba\xcd\xc2\xa1", code.size);
        ridgez_buffer_free(&code);
    }
}

Test(public_coder, an_impossible_bit_costs_16_bits_and_decodes)
{
    const uint8_t bits[] = {255, 0, 1};
    const double chances[] = {0, 1, 0.25};
    float costs[3];
    ridgez_encoder *encoder = new_encoder();
    cr_assert_eq(ridgez_encode_bits(encoder, bits, chances, 3, costs), RIDGEZ_OK);
    cr_assert(costs[0] == 16 && costs[1] == 16 && costs[2] == 2);
    cr_assert_eq(ridgez_encoder_ideal_bits(encoder), 34);
    ridgez_buffer code = finish(encoder);
    ridgez_decoder *decoder = new_decoder(code.data, code.size);
    ridgez_buffer_free(&code);
    uint8_t decoded[3];
    cr_assert_eq(ridgez_decode_bits(decoder, chances, 3, decoded), RIDGEZ_OK);
    cr_assert_arr_eq(decoded, "\1\0\1", 3);
    ridgez_decoder_free(decoder);
}

Test(public_coder, a_bad_chance_codes_nothing)
{
    static const double bad[] = {NAN, INFINITY, -1e-300, 1.0000001};
    sample *source = draw_sample(0.5);
    ridgez_buffer expected = round_trip(source, RDZ_COUNT(bad));
    ridgez_encoder *encoder = new_encoder();
    ridgez_decoder *decoder = new_decoder(expected.data, expected.size);
    for (size_t i = 0; i < RDZ_COUNT(bad); i++) {
        const double chances[] = {0.5, bad[i]};
        uint8_t bits[] = {1, 1};
        cr_assert_eq(ridgez_encode_bits(encoder, bits, chances, 2, NULL), RIDGEZ_ERROR_ARGUMENT);
        cr_assert_eq(ridgez_decode_bits(decoder, chances, 2, bits), RIDGEZ_ERROR_ARGUMENT);
        cr_assert(!bits[0] && !bits[1]);
        cr_assert_eq(ridgez_decode_bits(decoder, chances, 1, bits), RIDGEZ_OK);
        cr_assert_eq(ridgez_encode_bits(encoder, bits, chances, 1, NULL), RIDGEZ_OK);
    }
    ridgez_buffer code = finish(encoder);
    cr_assert_eq(code.size, expected.size);
    cr_assert_arr_eq(code.data, expected.data, code.size);
    ridgez_decoder_free(decoder);
    ridgez_buffer_free(&code);
    ridgez_buffer_free(&expected);
    free(source);
}

Test(public_coder, a_code_of_the_wrong_length_is_damaged)
{
    const size_t count = 1000;
    sample *source = draw_sample(0.5);
    ridgez_buffer code = round_trip(source, count);
    ridgez_decoder *decoder = new_decoder(code.data, code.size);
    cr_assert_eq(ridgez_decode_bits(decoder, source->chances, count / 2, source->decoded),
                 RIDGEZ_OK);
    cr_assert_eq(ridgez_decoder_finish(decoder), RIDGEZ_ERROR_DAMAGED);
    cr_assert_eq(ridgez_decode_bits(decoder, source->chances, count, source->decoded),
                 RIDGEZ_ERROR_DAMAGED);
    ridgez_decoder_free(decoder);

    bool bit = true;
    decoder = new_decoder(NULL, 0);
    cr_assert_eq(ridgez_decode_bit(decoder, 0.5, &bit), RIDGEZ_ERROR_DAMAGED);
    cr_assert_not(bit);
    ridgez_decoder_free(decoder);
    ridgez_buffer_free(&code);
    free(source);
}

Test(public_coder, misuse_is_an_error)
{
    ridgez_buffer code;
    ridgez_decoder *decoder;
    ridgez_encoder *encoder = new_encoder();
    cr_assert_eq(ridgez_encode_bits(encoder, NULL, NULL, 0, NULL), RIDGEZ_OK);
    cr_assert_eq(ridgez_encode_bits(encoder, NULL, NULL, 1, NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_assert_eq(ridgez_encoder_finish(encoder, NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_assert_eq(ridgez_encoder_finish(encoder, &code), RIDGEZ_OK);
    ridgez_buffer_free(&code);
    cr_assert_eq(ridgez_encode_bit(encoder, true, 0.5), RIDGEZ_ERROR_ARGUMENT);
    cr_assert_eq(ridgez_encoder_finish(encoder, &code), RIDGEZ_ERROR_ARGUMENT);
    ridgez_encoder_free(encoder);
    cr_assert_eq(ridgez_encoder_create(NULL), RIDGEZ_ERROR_ARGUMENT);
    cr_assert_eq(ridgez_encode_bit(NULL, true, 0.5), RIDGEZ_ERROR_ARGUMENT);
    cr_assert_eq(ridgez_decoder_create(NULL, 1, &decoder), RIDGEZ_ERROR_ARGUMENT);
    cr_assert_null(decoder);
    cr_assert_eq(ridgez_decoder_finish(NULL), RIDGEZ_ERROR_ARGUMENT);
    ridgez_encoder_free(NULL);
    ridgez_decoder_free(NULL);
}
