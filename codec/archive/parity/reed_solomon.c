/* The arithmetic of the field, and the classical decoder: Berlekamp and Massey's algorithm finds
 * the polynomial that locates the errors, and Forney's formula gives their values. */
#include "codec/archive/parity/reed_solomon.h"

enum {
    FIELD_POLYNOMIAL = 0x11d,
    ORDER = RDZ_RS_MAX_LENGTH, /* of 2: the powers repeat after so many */
    TERMS = RDZ_RS_MAX_CHECKS + 1
};

/* With its constant term first. */
typedef struct {
    uint8_t terms[TERMS];
} polynomial;

static uint8_t multiply(const rdz_rs_code *code, uint8_t a, uint8_t b)
{
    return a && b ? code->powers[code->logs[a] + code->logs[b]] : 0;
}

/* The divisor must not be 0. */
static uint8_t divide(const rdz_rs_code *code, uint8_t a, uint8_t b)
{
    return a ? code->powers[code->logs[a] + ORDER - code->logs[b]] : 0;
}

static uint8_t evaluate(const rdz_rs_code *code, const polynomial *p, uint8_t x)
{
    uint8_t sum = 0;
    for (unsigned i = code->checks + 1; i-- > 0;)
        sum = multiply(code, sum, x) ^ p->terms[i];
    return sum;
}

/* Gives a + factor * x * b. */
static polynomial add_shifted(const rdz_rs_code *code, polynomial a, uint8_t factor, polynomial b)
{
    for (unsigned i = 1; i < TERMS; i++)
        a.terms[i] ^= multiply(code, factor, b.terms[i - 1]);
    return a;
}

/* Term n of the product of two polynomials. */
static uint8_t product_term(const rdz_rs_code *code, const polynomial *a, const polynomial *b,
                            unsigned n)
{
    uint8_t sum = 0;
    for (unsigned i = 0; i <= n; i++)
        sum ^= multiply(code, a->terms[i], b->terms[n - i]);
    return sum;
}

void rdz_rs_init(rdz_rs_code *code, unsigned checks)
{
    *code = (rdz_rs_code){.checks = checks};
    unsigned power = 1;
    for (unsigned i = 0; i < ORDER; i++) {
        code->powers[i] = (uint8_t)power;
        code->powers[i + ORDER] = (uint8_t)power;
        code->logs[power] = (uint8_t)i;
        power <<= 1;
        if (power > UINT8_MAX)
            power ^= FIELD_POLYNOMIAL;
    }

    /* The product of the factors 1 + root * x has the generator's terms, from the highest down. */
    polynomial reversed = {{1}};
    for (unsigned i = 0; i < checks; i++)
        reversed = add_shifted(code, reversed, code->powers[i], reversed);
    for (unsigned factor = 0; factor <= UINT8_MAX; factor++) {
        for (unsigned i = 0; i < checks; i++) {
            const rdz_rs_checks term = multiply(code, (uint8_t)factor, reversed.terms[i + 1]);
            code->multiples[factor] |= term << rdz_rs_shift_of(i);
        }
    }
}

/* The SYNDROMES are the codeword's values at the generator's roots. They depend only on the errors,
 * and the difference of the checks has the same ones. */
static polynomial find_syndromes(const rdz_rs_code *code, rdz_rs_checks difference)
{
    polynomial remainder = {0};
    for (unsigned i = 0; i < code->checks; i++)
        remainder.terms[code->checks - 1 - i] = (uint8_t)(difference >> rdz_rs_shift_of(i));
    polynomial syndromes = {0};
    for (unsigned i = 0; i < code->checks; i++)
        syndromes.terms[i] = evaluate(code, &remainder, code->powers[i]);
    return syndromes;
}

/* The LOCATOR has the root 2^-p for each wrong place p. It starts with those of the erasures, and
 * each further syndrome that it fails to predict corrects it. Returns how many roots it should
 * have. */
static unsigned find_locator(const rdz_rs_code *code, const polynomial *syndromes,
                             const rdz_rs_places *erasures, polynomial *locator)
{
    *locator = (polynomial){{1}};
    for (unsigned i = 0; i < erasures->count; i++)
        *locator = add_shifted(code, *locator, code->powers[erasures->at[i]], *locator);

    unsigned degree = erasures->count;
    polynomial correction = *locator;
    for (unsigned n = erasures->count; n < code->checks; n++) {
        const uint8_t miss = product_term(code, locator, syndromes, n);
        const polynomial before = *locator;
        *locator = add_shifted(code, before, miss, correction);
        if (miss && 2 * degree <= n + erasures->count) {
            degree = n + 1 + erasures->count - degree;
            for (unsigned i = 0; i < TERMS; i++)
                correction.terms[i] = divide(code, before.terms[i], miss);
        } else {
            correction = add_shifted(code, (polynomial){0}, 1, correction);
        }
    }
    return degree;
}

bool rdz_rs_find_errors(const rdz_rs_code *code, rdz_rs_checks difference,
                        const rdz_rs_places *suspects, const rdz_rs_places *erasures,
                        rdz_rs_errors *errors)
{
    errors->count = 0;
    if (erasures->count > code->checks)
        return false;
    const polynomial syndromes = find_syndromes(code, difference);
    polynomial locator;
    const unsigned degree = find_locator(code, &syndromes, erasures, &locator);
    if (2 * degree > code->checks + erasures->count)
        return false;

    /* In this field, x times the locator's derivative is just its odd terms. */
    polynomial evaluator = {0};
    polynomial odd_terms = {0};
    for (unsigned n = 0; n < code->checks; n++)
        evaluator.terms[n] = product_term(code, &locator, &syndromes, n);
    for (unsigned n = 1; n < TERMS; n += 2)
        odd_terms.terms[n] = locator.terms[n];

    for (unsigned i = 0; i < suspects->count && errors->count < degree; i++) {
        const uint8_t x = code->powers[ORDER - suspects->at[i]];
        if (evaluate(code, &locator, x) != 0)
            continue;
        const uint8_t slope = evaluate(code, &odd_terms, x);
        if (slope == 0)
            return false;
        errors->places[errors->count] = suspects->at[i];
        errors->values[errors->count] = divide(code, evaluate(code, &evaluator, x), slope);
        errors->count++;
    }
    return errors->count == degree;
}
