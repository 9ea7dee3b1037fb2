/* The arithmetic coder and its symbols. */
#include "codec/coder/symbols.h"
#include "lib/base/integer.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>
#include <math.h>

/* The codes were worked out with unbounded integers, so with no carry logic. */
Test(coder, known_answers)
{
    static const struct {
        uint32_t bits, count, chance, size;
        const char *code;
    } vectors[] = {
        {0xdeadbeef, 32, 32768, 4, "\x21\x52\x41\x0f"},
        {0xdeadbeef, 32, 12345, 8, "\x01\xb6\x91\x04\xba\xcd\xc2\xa1"},
        {0x16, 5, 1, 7, "\x00\x00\x00\x00\xff\xff\x01"},
        {0x16, 5, 65535, 5, "\xff\xfe\xff\xfc\x01"},
    };
    for (size_t v = 0; v < RDZ_COUNT(vectors); v++) {
        rdz_writer writer = {0};
        rdz_coder encoder = rdz_encoder(&writer);
        rdz_coder decoder = rdz_decoder((const uint8_t *)vectors[v].code, vectors[v].size);
        for (uint32_t i = vectors[v].count; i--;) {
            bool bit = vectors[v].bits >> i & 1;
            rdz_code_bit(&encoder, bit, vectors[v].chance);
            cr_assert_eq(rdz_code_bit(&decoder, false, vectors[v].chance), bit);
        }
        cr_assert(rdz_coder_finish(&encoder) && rdz_coder_finish(&decoder));
        cr_assert_eq(writer.size, vectors[v].size);
        cr_assert_arr_eq(writer.data, vectors[v].code, writer.size);
        rdz_writer_free(&writer);
    }
}

/* Codes random bits, each with the fixed chance or, if that is 0, with a random one. Returns their
 * ideal length in bits, or -1 if one came back wrong. */
static double run_source(rdz_coder *coder, uint64_t seed, uint32_t fixed_chance, size_t count)
{
    rdz_random random = {seed};
    double ideal = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t chance = fixed_chance ? fixed_chance : 1 + rdz_random_below(&random, 65535);
        bool bit = rdz_random_below(&random, RDZ_CERTAIN) < chance;
        ideal -= log2((bit ? chance : RDZ_CERTAIN - chance) / (double)RDZ_CERTAIN);
        if (rdz_code_bit(coder, rdz_coder_encodes(coder) && bit, chance) != bit)
            return -1;
    }
    return ideal;
}

Test(coder, stays_near_the_ideal_length)
{
    static const uint32_t chances[] = {0, 1, 7, 300, 32768, 65000, 65535};
    static const size_t counts[] = {0, 1, 9, 1000, 400000};
    for (size_t c = 0; c < RDZ_COUNT(chances); c++)
        for (size_t n = 0; n < RDZ_COUNT(counts); n++) {
            rdz_writer writer = {0};
            rdz_coder coder = rdz_encoder(&writer);
            double ideal = run_source(&coder, c + n, chances[c], counts[n]);
            cr_assert(rdz_coder_finish(&coder));
            cr_assert_leq(fabs(writer.size - ideal / 8), ideal / 8 * 0.001 + 2);
            coder = rdz_decoder(writer.data, writer.size);
            double counted = 0;
            coder.ideal_bits = &counted;
            cr_assert_eq(run_source(&coder, c + n, chances[c], counts[n]), ideal);
            cr_assert(rdz_coder_finish(&coder));
            cr_assert_float_eq(counted, ideal, 1e-3);
            rdz_writer_free(&writer);
        }
}

Test(coder, notices_a_byte_too_many_or_too_few)
{
    rdz_writer writer = {0};
    rdz_coder coder = rdz_encoder(&writer);
    run_source(&coder, 1, 0, 500);
    rdz_coder_finish(&coder);
    rdz_put_uint(&writer, 0, 1);
    for (size_t size = writer.size - 2; size <= writer.size; size += 2) {
        coder = rdz_decoder(writer.data, size);
        run_source(&coder, 1, 0, 500);
        cr_assert_not(rdz_coder_finish(&coder));
    }
    rdz_writer_free(&writer);
}

/* With so many marks, some follow FF bytes that the abandoned bits then carry into. */
Test(coder, rewinding_leaves_no_trace)
{
    rdz_writer straight_code = {0};
    rdz_writer rewound_code = {0};
    rdz_coder straight = rdz_encoder(&straight_code);
    rdz_coder rewound = rdz_encoder(&rewound_code);
    size_t carries_through_ff = 0;
    for (uint64_t seed = 0; seed < 50000; seed++) {
        rdz_coder_mark mark = rdz_mark_encoder(&rewound);
        run_source(&rewound, ~seed, 0, 40);
        carries_through_ff += mark.ff_start < mark.size && rewound_code.data[mark.ff_start] != 0xff;
        rdz_rewind_encoder(&rewound, &mark);
        run_source(&rewound, seed, 0, 10);
        run_source(&straight, seed, 0, 10);
    }
    cr_assert_gt(carries_through_ff, 0);
    cr_assert(rdz_coder_finish(&straight) && rdz_coder_finish(&rewound));
    cr_assert_eq(rewound_code.size, straight_code.size);
    cr_assert_arr_eq(rewound_code.data, straight_code.data, straight_code.size);
    rdz_writer_free(&straight_code);
    rdz_writer_free(&rewound_code);
}

Test(coder, numbers_come_back)
{
    static const int32_t numbers[] = {0, 1, -1, 2, -7, 8, 255, -256, (1 << 24) - 1, 1 - (1 << 24)};
    for (unsigned scale = 0; scale < 12; scale++) {
        rdz_writer writer = {0};
        rdz_coder coder = rdz_encoder(&writer);
        for (size_t i = 0; i < RDZ_COUNT(numbers); i++)
            rdz_code_signed(&coder, numbers[i], scale);
        rdz_coder_finish(&coder);
        coder = rdz_decoder(writer.data, writer.size);
        for (size_t i = 0; i < RDZ_COUNT(numbers); i++)
            cr_assert_eq(rdz_code_signed(&coder, 0, scale), numbers[i]);
        rdz_writer_free(&writer);
    }
}

Test(coder, a_flag_learns_its_odds_either_way)
{
    for (int usual = 0; usual < 2; usual++) {
        rdz_writer writer = {0};
        rdz_coder coder = rdz_encoder(&writer);
        rdz_flag flag = {0};
        for (int i = 1; i <= 200000; i++)
            rdz_code_flag(&coder, &flag, i % 100 ? usual : !usual);
        rdz_coder_finish(&coder);
        double entropy = -(0.01 * log2(0.01) + 0.99 * log2(0.99));
        cr_assert_float_eq(writer.size, 200000 * entropy / 8, 8);
        rdz_writer_free(&writer);
    }
}
