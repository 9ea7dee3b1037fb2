/* RECIPES: the fax packings, with the codes of ITU-T T.4. */
#include "recipe.h"
#include <string.h>

/* For runs of 0 to 63, and then of 64, 128 and so on to 1728. */
static const char white[] =
    "00110101 000111 0111 1000 1011 1100 1110 1111 10011 10100 00111 01000 001000 000011 110100 "
    "110101 101010 101011 0100111 0001100 0001000 0010111 0000011 0000100 0101000 0101011 "
    "0010011 0100100 0011000 00000010 00000011 00011010 00011011 00010010 00010011 00010100 "
    "00010101 00010110 00010111 00101000 00101001 00101010 00101011 00101100 00101101 00000100 "
    "00000101 00001010 00001011 01010010 01010011 01010100 01010101 00100100 00100101 01011000 "
    "01011001 01011010 01011011 01001010 01001011 00110010 00110011 00110100 11011 10010 010111 "
    "0110111 00110110 00110111 01100100 01100101 01101000 01100111 011001100 011001101 "
    "011010010 011010011 011010100 011010101 011010110 011010111 011011000 011011001 011011010 "
    "011011011 010011000 010011001 010011010 011000 010011011 ";
static const char black[] =
    "0000110111 010 11 10 011 0011 0010 00011 000101 000100 0000100 0000101 0000111 00000100 "
    "00000111 000011000 0000010111 0000011000 0000001000 00001100111 00001101000 00001101100 "
    "00000110111 00000101000 00000010111 00000011000 000011001010 000011001011 000011001100 "
    "000011001101 000001101000 000001101001 000001101010 000001101011 000011010010 000011010011 "
    "000011010100 000011010101 000011010110 000011010111 000001101100 000001101101 000011011010 "
    "000011011011 000001010100 000001010101 000001010110 000001010111 000001100100 000001100101 "
    "000001010010 000001010011 000000100100 000000110111 000000111000 000000100111 000000101000 "
    "000001011000 000001011001 000000101011 000000101100 000001011010 000001100110 000001100111 "
    "0000001111 000011001000 000011001001 000001011011 000000110011 000000110100 000000110101 "
    "0000001101100 0000001101101 0000001001010 0000001001011 0000001001100 0000001001101 "
    "0000001110010 0000001110011 0000001110100 0000001110101 0000001110110 0000001110111 "
    "0000001010010 0000001010011 0000001010100 0000001010101 0000001011010 0000001011011 "
    "0000001100100 0000001100101 ";
/* For runs of 1792, 1856 and so on to 2560, of either colour. */
static const char long_runs[] =
    "00000001000 00000001100 00000001101 000000010010 000000010011 000000010100 000000010101 "
    "000000010110 000000010111 000000011100 000000011101 000000011110 000000011111 ";
/* For a1 - b1 from -3 to 3. */
static const char vertical[] = "0000010 000010 010 1 011 000011 0000011 ";

typedef struct {
    const uint8_t *bytes; /* NULL for the white row above the first */
    Int width;
} Line;

static void put_word(Output *out, const char *words, Int index)
{
    for (; index > 0; index--)
        words += strcspn(words, " ") + 1;
    for (; *words != ' '; words++)
        put(out, *words - '0', 1);
}

static void put_run(Output *out, Int colour, Int length)
{
    for (Int n; length >= 64; length -= n) {
        n = min(length, 2560) / 64 * 64;
        if (n >= 1792)
            put_word(out, long_runs, (n - 1792) / 64);
        else
            put_word(out, colour ? black : white, 63 + n / 64);
    }
    put_word(out, colour ? black : white, length);
}

static Int colour_at(Line line, Int x)
{
    return line.bytes && x >= 0 ? bits_at(line.bytes, x, 1) : 0;
}

/* The first change to the colour after x, or the width. */
static Int change(Line line, Int x, Int colour)
{
    for (x++; x < line.width; x++)
        if (colour_at(line, x) == colour && colour_at(line, x - 1) != colour)
            return x;
    return line.width;
}

static void put_by_runs(Output *out, Line line)
{
    for (Int a0 = -1, colour = 0, a1; a0 < line.width; a0 = a1, colour = !colour) {
        a1 = change(line, a0, !colour);
        put_run(out, colour, a1 - max(a0, 0));
    }
}

static void put_by_above(Output *out, Line line, Line above)
{
    for (Int a0 = -1; a0 < line.width;) {
        Int colour = colour_at(line, a0), a1 = change(line, a0, !colour);
        Int b1 = change(above, a0, !colour), b2 = change(above, b1, colour);
        if (b2 < a1) {
            put(out, 1, 4);
            a0 = b2;
        } else if (magnitude(a1 - b1) <= 3) {
            put_word(out, vertical, a1 - b1 + 3);
            a0 = a1;
        } else {
            put(out, 1, 3);
            put_run(out, colour, a1 - max(a0, 0));
            a0 = change(line, a1, colour);
            put_run(out, !colour, a0 - a1);
        }
    }
}

void pack_fax(Code *code, Packing *kept, Data data, Output *out, Int packing)
{
    Line above = {NULL, data.row_bits};
    for (Int y = 0; y < data.N / data.S; y++) {
        Line line = {data.D + y * data.S, data.row_bits};
        Int by_runs = packing != 9, k = mod(-out->bits - 12, 8);
        if (packing == 6)
            put(out, 0, mod(-out->bits, 8));
        if (packing == 7 || packing == 8)
            put(out, 1, k > 0 && flag(code, &kept->FILL) ? 12 + k : 12);
        if (packing == 8) {
            by_runs = flag(code, &kept->RUNS[y % 4]);
            put(out, by_runs, 1);
        }
        if (by_runs)
            put_by_runs(out, line);
        else
            put_by_above(out, line, above);
        above = line;
    }
    put_end(code, kept, out, 0x001001, 24);
}
