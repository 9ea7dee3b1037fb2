/* WSQ FILES: The scans and The tokens. */
#include "wsq.h"

/* The escapes, named by the bits of their m. */
enum {
    POSITIVE_8 = 101,
    NEGATIVE_8,
    POSITIVE_16,
    NEGATIVE_16,
    ZEROS_8,
    ZEROS_16
};

typedef struct {
    Flag USUAL[256], SYMBOL, RUN;
    Int last[3];
} Corrections;

void read_scans(Code *code, const Outline *outline, const Int S[SUBBANDS + 1])
{
    Flag COUNT[2] = {likely, likely}, PADDING = likely;
    Int at = 0, count = 0;
    for (const Marker *marker = outline->markers; marker; marker = marker->next) {
        Scan *scan = marker->scan;
        if (!scan)
            continue;
        Int end = S[scan->block == 1 ? 19 : scan->block == 2 ? 52 : 64];
        if (marker->next && is_restart(marker->next->code))
            count = fix(code, &COUNT[1], count, 0);
        else
            count = fix(code, &COUNT[0], max(end - at, 0), 0);
        scan->first = at;
        scan->count = count;
        at += count;
        if (flag(code, &PADDING)) {
            scan->spare = 0;
            scan->padding = 0xFF;
        } else {
            scan->spare = bits(code, 1);
            scan->padding = bits(code, 8);
        }
    }
    require(at == S[SUBBANDS], "the scans do not share out the coefficients");
}

Int bits_of_m(Int symbol)
{
    if (symbol == POSITIVE_8 || symbol == NEGATIVE_8 || symbol == ZEROS_8)
        return 8;
    if (symbol == POSITIVE_16 || symbol == NEGATIVE_16 || symbol == ZEROS_16)
        return 16;
    return 0;
}

/* The number of coefficients that a token stands for. */
static Int span(Token token)
{
    if (token.symbol <= 100)
        return token.symbol;
    return token.symbol == ZEROS_8 || token.symbol == ZEROS_16 ? token.m : 1;
}

static Int value_of(Token token)
{
    if (token.symbol == POSITIVE_8 || token.symbol == POSITIVE_16)
        return token.m;
    if (token.symbol == NEGATIVE_8 || token.symbol == NEGATIVE_16)
        return -token.m;
    return token.symbol > ZEROS_16 ? token.symbol - 180 : 0;
}

static Token usual_token(Int v, Int n)
{
    if (v == 0 && n <= 100)
        return (Token){n, 0};
    if (v == 0)
        return (Token){n <= 255 ? ZEROS_8 : ZEROS_16, n};
    if (v + 180 >= 107 && v + 180 <= 254)
        return (Token){v + 180, 0};
    if (v > 0)
        return (Token){v <= 255 ? POSITIVE_8 : POSITIVE_16, v};
    return (Token){-v <= 255 ? NEGATIVE_8 : NEGATIVE_16, -v};
}

static Token corrected_token(Code *code, Corrections *kept, Int v, Int n)
{
    Token token = usual_token(v, n);
    if (flag(code, &kept->USUAL[token.symbol]))
        return token;
    Int c = v == 0 ? 0 : v > 0 ? 1 : 2;
    kept->last[c] = fix(code, &kept->SYMBOL, kept->last[c], 8);
    token = (Token){kept->last[c], 0};
    if (token.symbol >= POSITIVE_8 && token.symbol <= NEGATIVE_16)
        token.m = magnitude(v);
    if (token.symbol == ZEROS_8 || token.symbol == ZEROS_16)
        token.m = fix(code, &kept->RUN, n, 16);
    require(token.symbol >= 1 && token.symbol <= 254 && token.m < power(bits_of_m(token.symbol)) &&
                span(token) >= 1 && span(token) <= n && value_of(token) == v,
            "a token does not stand for its coefficients");
    return token;
}

void read_tokens(Code *code, const Outline *outline, const Int *coefficients)
{
    Int corrected = rare(code);
    Corrections kept = {.last = {ZEROS_8, POSITIVE_8, NEGATIVE_8}};
    for (Int symbol = 0; symbol < 256; symbol++)
        kept.USUAL[symbol] = likely;
    for (const Marker *marker = outline->markers; marker; marker = marker->next) {
        Scan *scan = marker->scan;
        if (!scan)
            continue;
        scan->tokens = allocate(scan->count, sizeof *scan->tokens);
        const Int end = scan->first + scan->count;
        for (Int at = scan->first; at < end;) {
            Int v = coefficients[at], n = 1;
            while (v == 0 && at + n < end && coefficients[at + n] == 0 && n < 65535)
                n++;
            Token token = corrected ? corrected_token(code, &kept, v, n) : usual_token(v, n);
            scan->tokens[scan->token_count++] = token;
            scan->table->F[token.symbol]++;
            at += span(token);
        }
    }
}
