/* RECIPES: Packings, but for fax and Deflate. */
#include "recipe.h"
#include <stdio.h>

void put_end(Code *code, Packing *kept, Output *out, Int marker, Int n)
{
    if (flag(code, &kept->MARKER))
        put(out, marker, n);
    Int k = mod(-out->bits, 8);
    if (k > 0)
        put(out, fix(code, &kept->SPARE, 0, k), k);
}

static Bytes read_separator(Code *code)
{
    Int size = bits(code, 7);
    uint8_t *bytes = allocate(size, 1);
    for (Int i = 0; i < size; i++)
        bytes[i] = (uint8_t)bits(code, 8);
    return (Bytes){bytes, size, 0};
}

void pack_decimal(Code *code, Packing *kept, Data data, Output *out)
{
    Int count = 0, start = 0;
    for (Int row = 0; row < data.N; row += data.S)
        for (Int i = 0; i < data.row_bits; i += data.depth, count++) {
            char digits[16];
            Int n =
                snprintf(digits, sizeof digits, "%d", (int)bits_at(data.D + row, i, data.depth));
            Int length = out->bits / 8 - start, r = i == 0;
            Int b = flag(code, &kept->BREAK[r][count == kept->usual][length + n >= kept->longest]);
            Int k = b * (1 + r);
            if (!flag(code, &kept->SAME[k]))
                kept->sep[k][n] = read_separator(code);
            put_bytes(out, kept->sep[k][n].data, kept->sep[k][n].size);
            if (k == 1) {
                kept->usual = count;
                kept->longest = max(kept->longest, length);
            }
            if (b) {
                count = 0;
                start = out->bits / 8;
            }
            put_bytes(out, (const uint8_t *)digits, n);
        }
}

static Int run(const uint8_t *D, Int i, Int m)
{
    Int n = 0;
    while (n < m && D[i + n] == D[i])
        n++;
    return n;
}

static Flag *context(Flag flags[4][4], const uint8_t *D, Int i, Int R)
{
    Int left = R - i % R, a = run(D, i, min(left, 3));
    return &flags[a][a == 3 ? 0 : run(D, i + a, min(left - a, 3))];
}

/* Its n, which is negative for a run. */
static Int packet(Code *code, Packing *kept, const uint8_t *D, Int i, Int R, Int most)
{
    Int n = 1;
    if (flag(code, context(kept->RUN, D, i, R))) {
        n = fix(code, &kept->WHOLE, run(D, i, min(R - i % R, most)), 8);
        require(n >= 1 && n <= most, "bad length of a run");
        return -n;
    }
    while (n < most && !flag(code, context(kept->ENDS[(i + n) % R == 0], D, i + n, R)))
        n++;
    return n;
}

void pack_packbits(Code *code, Packing *kept, Data data, Output *out)
{
    for (Int i = 0, n; i < data.N; i += magnitude(n)) {
        n = packet(code, kept, data.D, i, data.S, min(128, data.N - i));
        put(out, n < 0 ? 257 + n : n - 1, 8);
        put_bytes(out, data.D + i, max(n, 1));
    }
}

void pack_rle8(Code *code, Packing *kept, Data data, Output *out)
{
    for (Int row = 0, E = data.S, i, n; row < data.N; row += data.S, E = i) {
        put(out, 0, row ? 16 : 0);
        for (i = 0; i < data.S; i += magnitude(n)) {
            if (8 * i >= data.row_bits && flag(code, &kept->ROW_END))
                break;
            Int R = i < E ? E : data.S;
            n = packet(code, kept, data.D + row, i, R, min(255, R - i));
            put(out, magnitude(n), n < 0 ? 8 : 16);
            put_bytes(out, data.D + row + i, max(n, 1));
            put(out, 0, n > 0 && n % 2 ? 8 : 0);
        }
    }
}

static Int code_bits(Int next)
{
    return 9 + (next >= 512) + (next >= 1024) + (next >= 2048);
}

void pack_lzw(Code *code, Packing *kept, Data data, Output *out)
{
    /* A string is a shorter one's code and a byte. */
    Int next = 258, usual = 4094, *strings = allocate(4096, sizeof *strings);
    put(out, 256, 9);
    for (Int i = 0; i < data.N;) {
        Int s = data.D[i++];
        for (Int longer = 258; longer < min(next, 4096) && i < data.N; longer++)
            if (strings[longer] == 256 * s + data.D[i]) {
                s = longer;
                i++;
            }
        put(out, s, code_bits(next));
        if (next < 4096 && i < data.N)
            strings[next] = 256 * s + data.D[i];
        next++;
        if (flag(code, &kept->CLEAR[next == usual || next == 4094])) {
            put(out, 256, code_bits(next));
            usual = next;
            next = 258;
        }
    }
    put_end(code, kept, out, 257, code_bits(next));
}
