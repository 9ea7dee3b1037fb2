/* WSQ FILES: The quantization table. */
#include "curves.h"
#include "wsq.h"

/* J[k] and R[k], from k = 4 on. */
static const struct {
    Int J, R;
} related[56] = {{3, 72},  {4, 63},  {4, 59},  {4, 65},   {7, 61},  {6, 62},  {8, 62},  {5, 63},
                 {6, 63},  {12, 65}, {13, 65}, {12, 65},  {10, 70}, {14, 68}, {17, 67}, {8, 72},
                 {19, 72}, {10, 74}, {21, 69}, {20, 67},  {23, 70}, {23, 62}, {24, 63}, {16, 74},
                 {22, 68}, {18, 70}, {29, 67}, {25, 67},  {26, 68}, {30, 65}, {32, 63}, {13, 74},
                 {14, 74}, {11, 81}, {37, 63}, {17, 75},  {18, 72}, {38, 67}, {40, 68}, {37, 68},
                 {43, 64}, {44, 71}, {45, 64}, {44, 66},  {42, 66}, {46, 68}, {49, 63}, {48, 73},
                 {32, 55}, {51, 79}, {34, 67}, {32, 124}, {49, 56}, {50, 66}, {50, 79}, {49, 104}};

typedef struct {
    Int last, shift;
    Flag REPEATS, UNUSED;
} Group;

typedef struct {
    Flag PLACES, NEAREST, NEAR, INWARD;
    Decimal latest, bin[SUBBANDS], zero[SUBBANDS];
} Widths;

static Decimal plain(Code *code)
{
    Int p = bits(code, 8);
    return (Decimal){bits(code, 16), p};
}

static Decimal scaled(Decimal decimal, Int a, Int b, bool *up)
{
    Int d = decimal.digits, p = decimal.places;
    if (d * a / b >= 65535 && p > 0) {
        b = 10 * b;
        p = p - 1;
    }
    Int e = (d * a + b / 2) / b;
    *up = e * b > d * a;
    return (Decimal){e, p};
}

static Decimal in_range(Decimal width)
{
    require(width.places >= 0 && width.places <= 255 && width.digits >= 0 && width.digits <= 65535,
            "a width is out of range");
    return width;
}

static Decimal bin_width(Code *code, Widths *w, Int k, const Group *group)
{
    Decimal guess = w->latest;
    bool up;
    if (k >= 4 && k <= 59) {
        if (w->bin[related[k - 4].J].digits != 0)
            guess = w->bin[related[k - 4].J];
        guess = scaled(guess, related[k - 4].R, 64, &up);
    }
    Int d = guess.digits, p = guess.places;
    Int q = flag(code, &w->PLACES) ? p : p + signed_number(code, 0);
    for (; p > q; p--)
        d = d / 10;
    for (; p < q; p++)
        d = min(10 * d, 65535);
    d = min(d, 65535);
    Int s = length(max(1, shift(d, group->shift))) - 1;
    return (Decimal){d + signed_number(code, s), q};
}

static Decimal zero_width(Code *code, Widths *w, Decimal bin)
{
    bool up;
    Decimal guess = scaled(bin, 6, 5, &up);
    if (flag(code, &w->NEAREST))
        return guess;
    if (!flag(code, &w->NEAR))
        return plain(code);
    guess.digits += flag(code, &w->INWARD) == up ? -1 : 1;
    return guess;
}

static Decimal read_centre(Code *code)
{
    if (rare(code))
        return plain(code);
    return bits(code, 1) ? (Decimal){44000, 5} : (Decimal){44, 2};
}

static void put_decimal(Output *out, Decimal decimal)
{
    put(out, decimal.places, 8);
    put(out, decimal.digits, 16);
}

Bytes read_quantization_table(Code *code)
{
    Group groups[4] = {{3, 0, {{0, 16}}, {{16, 0}}},
                       {51, 5, {{32, 0}}, {{32, 0}}},
                       {59, 3, {{8, 0}}, {{4, 0}}},
                       {63, 3, {{0, 1}}, {{0, 8}}}};
    Group *group = groups;
    Widths w = {.PLACES = likely, .NEAR = likely, .INWARD = likely, .latest = {20000, 3}};
    Output out = {0};
    put_decimal(&out, read_centre(code));
    for (Int k = 0; k < SUBBANDS; k++) {
        if (k > group->last)
            group++;
        if (k > 0 && flag(code, &group->REPEATS)) {
            w.bin[k] = w.bin[k - 1];
            w.zero[k] = w.zero[k - 1];
        } else if (flag(code, &group->UNUSED)) {
            w.bin[k] = w.zero[k] = (Decimal){0, 0};
        } else {
            w.bin[k] = in_range(bin_width(code, &w, k, group));
            w.zero[k] = in_range(zero_width(code, &w, w.bin[k]));
        }
        if (w.bin[k].digits != 0)
            w.latest = w.bin[k];
        put_decimal(&out, w.bin[k]);
        put_decimal(&out, w.zero[k]);
    }
    return bytes_of(out);
}
