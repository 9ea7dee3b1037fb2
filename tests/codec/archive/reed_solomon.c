/* The Reed-Solomon code is the classical one, and mends all that it should. */
#include "codec/archive/parity/reed_solomon.h"
#include "lib/base/random.h"

#include <criterion/criterion.h>
#include <string.h>

#ifdef HAVE_FEC
#include <fec.h>
#endif

enum {
    TRIALS = 4000
};

typedef struct {
    rdz_rs_code code;
    unsigned length;
    uint8_t bytes[RDZ_RS_MAX_LENGTH];
} codeword;

static rdz_rs_checks difference_of(const codeword *word)
{
    const unsigned data = word->length - word->code.checks;
    rdz_rs_checks checks = 0;
    for (unsigned i = 0; i < data; i++)
        checks = rdz_rs_add(&word->code, checks, word->bytes[i]);
    for (unsigned i = 0; i < word->code.checks; i++)
        checks ^= (rdz_rs_checks)word->bytes[data + i] << rdz_rs_shift_of(i);
    return checks;
}

static codeword random_codeword(rdz_random *random)
{
    codeword word = {0};
    const unsigned checks = 1 + rdz_random_below(random, RDZ_RS_MAX_CHECKS);
    const unsigned data = 1 + rdz_random_below(random, RDZ_RS_MAX_LENGTH - checks);
    rdz_rs_init(&word.code, checks);
    word.length = data + checks;
    for (unsigned i = 0; i < data; i++)
        word.bytes[i] = (uint8_t)rdz_random_below(random, 256);
    const rdz_rs_checks sum = difference_of(&word);
    for (unsigned i = 0; i < checks; i++)
        word.bytes[data + i] = (uint8_t)(sum >> rdz_rs_shift_of(i));
    return word;
}

static rdz_rs_places shuffled_places(unsigned length, rdz_random *random)
{
    rdz_rs_places places = {length};
    for (unsigned i = 0; i < length; i++) {
        const unsigned other = rdz_random_below(random, i + 1);
        places.at[i] = places.at[other];
        places.at[other] = (uint8_t)i;
    }
    return places;
}

Test(reed_solomon, the_checks_are_those_of_libfec)
{
#ifdef HAVE_FEC
    rdz_random random = {1};
    for (int trial = 0; trial < TRIALS; trial++) {
        codeword word = random_codeword(&random);
        const int checks = (int)word.code.checks;
        void *theirs = init_rs_char(8, 0x11d, 0, 1, checks, RDZ_RS_MAX_LENGTH - (int)word.length);
        uint8_t their_checks[RDZ_RS_MAX_CHECKS];
        cr_assert(theirs);
        encode_rs_char(theirs, word.bytes, their_checks);
        cr_assert_arr_eq(word.bytes + word.length - checks, their_checks, checks);
        free_rs_char(theirs);
    }
#else
    cr_skip_test("libfec is not installed (Debian: libfec-dev)");
#endif
}

Test(reed_solomon, errors_and_erasures_are_mended_up_to_the_bound)
{
    rdz_random random = {2};
    for (int trial = 0; trial < TRIALS; trial++) {
        const codeword right = random_codeword(&random);
        const unsigned checks = right.code.checks;
        const rdz_rs_places all = shuffled_places(right.length, &random);
        rdz_rs_places erasures = all;
        erasures.count = rdz_random_below(&random, checks + 1);
        const unsigned most_errors = (checks - erasures.count) / 2;
        const unsigned spoilt = erasures.count + rdz_random_below(&random, most_errors + 1);

        /* An erased byte may happen to be right. */
        codeword word = right;
        for (unsigned i = 0; i < spoilt; i++)
            if (i >= erasures.count || rdz_random_below(&random, 4))
                word.bytes[word.length - 1 - all.at[i]] ^= 1 + rdz_random_below(&random, 255);
        rdz_rs_errors errors;
        cr_assert(rdz_rs_find_errors(&word.code, difference_of(&word), &all, &erasures, &errors));
        for (unsigned i = 0; i < errors.count; i++)
            word.bytes[word.length - 1 - errors.places[i]] ^= errors.values[i];
        cr_assert_arr_eq(word.bytes, right.bytes, word.length, "trial %d", trial);
    }
}

Test(reed_solomon, no_error_is_found_outside_the_suspects)
{
    rdz_random random = {3};
    for (int trial = 0; trial < TRIALS; trial++) {
        codeword word = random_codeword(&random);
        rdz_rs_places suspects = shuffled_places(word.length, &random);
        suspects.count--;
        word.bytes[word.length - 1 - suspects.at[suspects.count]] ^= 0x5a;
        rdz_rs_errors errors;
        cr_assert(!rdz_rs_find_errors(&word.code, difference_of(&word), &suspects,
                                      &(rdz_rs_places){0}, &errors));
    }
}
