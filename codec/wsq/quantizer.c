/* Codes the quantization table, which is most of what the headers cost.
 *
 * An encoder derives a subband's bin width from its variance, which is much like that of a subband
 * of similar frequency and direction. It makes the bin around zero 1.2 times as wide, and rounds
 * each of the two to as many decimal places as 16 bits can hold. */
#include "codec/wsq/image.h"

#include <string.h>

/* The format fixes all these numbers. */
enum {
    MAX_DIGITS = UINT16_MAX,
    RATIO_ONE = 64,
    ZERO_NUMERATOR = 6,
    ZERO_DENOMINATOR = 5,
    FIRST_RELATED = 4, /* the subbands before it share one width */
    FIRST_FINE = 52    /* from here on they hold mostly noise, and vary more */
};

/* For each subband from FIRST_RELATED on: the earlier one whose bin width tells its own best, and
 * the median ratio of the two, over RATIO_ONE. They were measured on the training fingers. */
static const struct {
    uint8_t subband, ratio;
} related[RDZ_WSQ_USUAL_SUBBANDS - FIRST_RELATED] = {
    {3, 72},  {4, 63},  {4, 59},  {4, 65},   {7, 61},  {6, 62},  {8, 62},  {5, 63},
    {6, 63},  {12, 65}, {13, 65}, {12, 65},  {10, 70}, {14, 68}, {17, 67}, {8, 72},
    {19, 72}, {10, 74}, {21, 69}, {20, 67},  {23, 70}, {23, 62}, {24, 63}, {16, 74},
    {22, 68}, {18, 70}, {29, 67}, {25, 67},  {26, 68}, {30, 65}, {32, 63}, {13, 74},
    {14, 74}, {11, 81}, {37, 63}, {17, 75},  {18, 72}, {38, 67}, {40, 68}, {37, 68},
    {43, 64}, {44, 71}, {45, 64}, {44, 66},  {42, 66}, {46, 68}, {49, 63}, {48, 73},
    {32, 55}, {51, 79}, {34, 67}, {32, 124}, {49, 56}, {50, 66}, {50, 79}, {49, 104}};

/* 0.44, as NBIS and NIST's reference encoder write it. */
static const wsq_decimal usual_centres[] = {{.digits = 44, .places = 2},
                                            {.digits = 44000, .places = 5}};
static const wsq_decimal usual_first_width = {.digits = 20000, .places = 3};

/* Subbands that behave alike share their flags. */
typedef enum {
    GROUP_LOWEST,
    GROUP_RIDGES,
    GROUP_FINE,
    GROUP_FINEST,
    GROUPS
} group;

/* What is usual in each group. A bin width differs from its prediction by about that prediction,
 * shifted right by `error_shift`. The flags start with these counts of 0s and 1s. */
typedef struct {
    unsigned error_shift;
    rdz_flag repeats, is_unused;
} habits;

static const habits usual_habits[GROUPS] = {[GROUP_LOWEST] = {0, {{0, 16}}, {{16, 0}}},
                                            [GROUP_RIDGES] = {5, {{32, 0}}, {{32, 0}}},
                                            [GROUP_FINE] = {3, {{8, 0}}, {{4, 0}}},
                                            [GROUP_FINEST] = {3, {{0, 1}}, {{0, 8}}}};

typedef struct {
    rdz_coder *coder;
    wsq_decimal bin_widths[RDZ_WSQ_SUBBANDS];
    wsq_decimal latest; /* of the bin widths that are not 0 */
    habits groups[GROUPS];
    rdz_flag has_usual_places, is_nearest, is_off_by_one, is_inward;
} quantizer;

static group group_of(unsigned subband)
{
    if (subband < FIRST_RELATED)
        return GROUP_LOWEST;
    if (subband < FIRST_FINE)
        return GROUP_RIDGES;
    return subband < RDZ_WSQ_USUAL_SUBBANDS ? GROUP_FINE : GROUP_FINEST;
}

static bool are_equal(wsq_decimal a, wsq_decimal b)
{
    return a.digits == b.digits && a.places == b.places;
}

static wsq_decimal code_plainly(rdz_coder *coder, wsq_decimal actual)
{
    wsq_decimal number = {0};
    number.places = (uint8_t)rdz_code_bits(coder, actual.places, 8);
    number.digits = rdz_code_bits(coder, actual.digits, 16);
    return number;
}

static wsq_decimal code_centre(rdz_coder *coder, wsq_decimal actual)
{
    const bool is_second = are_equal(actual, usual_centres[1]);
    if (rdz_code_rare(coder, !is_second && !are_equal(actual, usual_centres[0])))
        return code_plainly(coder, actual);
    return usual_centres[rdz_code_bits(coder, is_second, 1)];
}

typedef struct {
    wsq_decimal number;
    bool is_rounded_up;
} product;

/* Multiplies by a ratio and rounds. The result drops a place if its digits would be too many. */
static product multiply(wsq_decimal number, uint32_t numerator, uint32_t denominator)
{
    const uint32_t scaled = number.digits * numerator;
    if (scaled / denominator >= MAX_DIGITS && number.places > 0) {
        denominator *= 10;
        number.places--;
    }
    number.digits = (scaled + denominator / 2) / denominator;
    return (product){number, number.digits * denominator > scaled};
}

static wsq_decimal predict_bin_width(const quantizer *self, unsigned subband)
{
    if (subband < FIRST_RELATED || subband >= RDZ_WSQ_USUAL_SUBBANDS)
        return self->latest;
    const wsq_decimal other = self->bin_widths[related[subband - FIRST_RELATED].subband];
    const uint32_t ratio = related[subband - FIRST_RELATED].ratio;
    return multiply(other.digits ? other : self->latest, ratio, RATIO_ONE).number;
}

/* The digits of a number if it had so many places, or as many as there can be. */
static int32_t digits_at(wsq_decimal number, int32_t places)
{
    int32_t digits = (int32_t)number.digits;
    for (int32_t at = number.places; at > places; at--)
        digits /= 10;
    for (int32_t at = number.places; at < places && digits < MAX_DIGITS; at++)
        digits *= 10;
    return rdz_min(digits, MAX_DIGITS);
}

/* False if the code gives a number that the table cannot hold. */
static bool code_bin_width(quantizer *self, unsigned subband, wsq_decimal actual,
                           wsq_decimal *width)
{
    const wsq_decimal predicted = predict_bin_width(self, subband);
    int32_t places = predicted.places;
    if (!rdz_code_flag(self->coder, &self->has_usual_places, actual.places == places))
        places += rdz_code_signed(self->coder, actual.places - places, 0);
    if (places < 0 || places > UINT8_MAX)
        return false;

    int32_t digits = digits_at(predicted, places);
    const uint32_t usual_error = (uint32_t)digits >> self->groups[group_of(subband)].error_shift;
    const unsigned scale = rdz_top_bit(usual_error | 1);
    digits += rdz_code_signed(self->coder, (int32_t)actual.digits - digits, scale);
    *width = (wsq_decimal){.digits = (uint32_t)digits, .places = (uint8_t)places};
    return digits >= 0 && digits <= MAX_DIGITS;
}

/* The encoder multiplied before it rounded the bin width, so the last digit may be off by one. */
static wsq_decimal code_zero_width(quantizer *self, wsq_decimal bin_width, wsq_decimal actual)
{
    const product predicted = multiply(bin_width, ZERO_NUMERATOR, ZERO_DENOMINATOR);
    wsq_decimal width = predicted.number;
    if (rdz_code_flag(self->coder, &self->is_nearest, are_equal(actual, width)))
        return width;
    const bool is_above = actual.digits == width.digits + 1;
    const bool is_below = actual.digits + 1 == width.digits;
    const bool is_off_by_one = actual.places == width.places && (is_above || is_below);
    if (!rdz_code_flag(self->coder, &self->is_off_by_one, is_off_by_one))
        return code_plainly(self->coder, actual);
    /* It is mostly the number on the other side of the exact product. */
    const bool is_inward =
        rdz_code_flag(self->coder, &self->is_inward, is_above != predicted.is_rounded_up);
    if (is_inward != predicted.is_rounded_up)
        width.digits++;
    else
        width.digits--;
    return width;
}

typedef struct {
    wsq_decimal bin, zero;
} widths;

static bool are_equal_widths(widths a, widths b)
{
    return are_equal(a.bin, b.bin) && are_equal(a.zero, b.zero);
}

/* `coded` comes with the widths of the subband before. False if the code is damaged. */
static bool code_widths(quantizer *self, unsigned subband, widths actual, widths *coded)
{
    static const widths unused;
    habits *usual = &self->groups[group_of(subband)];
    const bool repeats = are_equal_widths(actual, *coded);
    if (subband > 0 && rdz_code_flag(self->coder, &usual->repeats, repeats))
        return true;
    *coded = unused;
    if (rdz_code_flag(self->coder, &usual->is_unused, are_equal_widths(actual, unused)))
        return true;
    if (!code_bin_width(self, subband, actual.bin, &coded->bin))
        return false;
    coded->zero = code_zero_width(self, coded->bin, actual.zero);
    return coded->zero.digits <= MAX_DIGITS;
}

static void put_decimal(rdz_writer *content, wsq_decimal number)
{
    rdz_put_uint(content, number.places, 1);
    rdz_put_uint(content, number.digits, 2);
}

ridgez_status rdz_wsq_code_quantizer(wsq_job *job, rdz_reader actual)
{
    wsq_frame stated;
    rdz_wsq_read_quantizer(&actual, &stated);
    quantizer self = {.coder = &job->coder,
                      .latest = usual_first_width,
                      .has_usual_places = wsq_likely_flag(),
                      .is_off_by_one = wsq_likely_flag(),
                      .is_inward = wsq_likely_flag()};
    memcpy(self.groups, usual_habits, sizeof self.groups);
    put_decimal(&job->contents, code_centre(self.coder, stated.bin_centre));
    widths coded = {0};
    for (unsigned i = 0; i < RDZ_WSQ_SUBBANDS; i++) {
        if (!code_widths(&self, i, (widths){stated.bin_widths[i], stated.zero_widths[i]}, &coded))
            return RIDGEZ_ERROR_DAMAGED;
        self.bin_widths[i] = coded.bin;
        if (coded.bin.digits)
            self.latest = coded.bin;
        put_decimal(&job->contents, coded.bin);
        put_decimal(&job->contents, coded.zero);
    }
    return RIDGEZ_OK;
}
