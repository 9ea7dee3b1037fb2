/* A FORECAST: page features and local features, which count what the finished rows hold. */
#include "scene.h"

enum {
    ACROSS,
    DOWN,
    THIN_ACROSS,
    THIN_DOWN,
    CORNERS,
    ODD_ACROSS,
    ODD_DOWN,
    BLOCK_ACROSS,
    BLOCK_DOWN
};

enum {
    INK,
    EDGE,
    CORNER,
    THIN,
    WIDE_X,
    WIDE_Y,
    FALLING,
    RISING
};

static Int EX(const Scene *s, Int c, Int r)
{
    return P(s, c, r) ^ P(s, c + 1, r);
}

static Int EY(const Scene *s, Int c, Int r)
{
    return P(s, c, r) ^ P(s, c, r - 1);
}

static void count_for_page(Scene *s)
{
    Int *n = s->page_counts, y = s->y;
    for (Int c = 0; c < 8 * ((s->page.width + 7) / 8); c++) {
        n[ACROSS] += EX(s, c, y);
        n[DOWN] += EY(s, c, y);
        n[THIN_ACROSS] += EX(s, c, y) * EX(s, c - 1, y);
        n[THIN_DOWN] += EY(s, c, y) * EY(s, c, y - 1);
        n[CORNERS] += EY(s, c, y) ^ EY(s, c + 1, y);
        n[ODD_ACROSS] += EX(s, c, y) * (c % 2 == 1);
        n[ODD_DOWN] += EY(s, c, y) * (y % 2 == 1);
        n[BLOCK_ACROSS] += EX(s, c, y) * (c % 8 == 7);
        n[BLOCK_DOWN] += EY(s, c, y) * (y % 8 == 0);
    }
    while (n[ACROSS] + n[DOWN] > 65536)
        for (Int i = 0; i < 9; i++)
            n[i] /= 2;
}

static void count_for_block(Scene *s, Int b)
{
    Int t[8] = {0}, y = s->y;
    for (Int c = 8 * b; c <= 8 * b + 7; c++) {
        t[INK] += P(s, c, y);
        t[EDGE] += EX(s, c, y) + EY(s, c, y);
        t[CORNER] += EY(s, c, y) ^ EY(s, c + 1, y);
        t[THIN] += EX(s, c, y) * EX(s, c - 1, y) + EY(s, c, y) * EY(s, c, y - 1);
        t[WIDE_X] += P(s, c - 1, y) ^ P(s, c + 1, y);
        t[WIDE_Y] += P(s, c, y) ^ P(s, c, y - 2);
        t[FALLING] += P(s, c + 1, y) ^ P(s, c - 1, y - 2);
        t[RISING] += P(s, c - 1, y) ^ P(s, c + 1, y - 2);
    }
    Int *n = s->block_counts[b];
    for (Int i = 0; i < 8; i++)
        n[i] = n[i] - shift(n[i], 4) + 16 * t[i];
}

void count_finished_row(Scene *s)
{
    count_for_page(s);
    for (Int b = 0; b <= (s->page.width - 1) / 8; b++)
        count_for_block(s, b);
}

void append_page_features(Values *inputs, const Scene *s)
{
    const Int *n = s->page_counts;
    Int across = n[ACROSS], down = n[DOWN], e = across + down + 64;
    Int raw[8] = {
        1200 * n[THIN_ACROSS] / (across + 64),
        1200 * n[THIN_DOWN] / (down + 64),
        260 * n[CORNERS] / e - 100,
        64 + 128 * (across - down) / e,
        64 + 400 * (2 * n[ODD_ACROSS] - across) / (across + 512),
        64 + 400 * (2 * n[ODD_DOWN] - down) / (down + 512),
        64 + 100 * (8 * n[BLOCK_ACROSS] - across) / (across + 512),
        64 + 100 * (8 * n[BLOCK_DOWN] - down) / (down + 512),
    };
    append_features(inputs, raw, 8);
}

static Int sum_over_blocks(const Scene *s, Int n, Int first, Int last)
{
    Int sum = 0;
    for (Int b = max(first, 0); b <= min(last, (s->page.width - 1) / 8); b++)
        sum += s->block_counts[b][n];
    return sum;
}

void append_local_features(Values *inputs, const Scene *s, Int x)
{
    Int b = x / 8, S[8], T[8];
    for (Int n = 0; n < 8; n++) {
        S[n] = shift(sum_over_blocks(s, n, b - 2, b + 2), 4);
        T[n] = sum_over_blocks(s, n, b + 1, b + 2) - sum_over_blocks(s, n, b - 2, b - 1);
    }
    Int e = S[EDGE] + 16, q = square(S[WIDE_X]) + square(S[WIDE_Y]) + 200;
    Int raw[8] = {
        S[INK] / 5,
        e / 4,
        64 + 64 * (square(S[WIDE_X]) - square(S[WIDE_Y])) / q,
        64 + 32 * (square(S[FALLING]) - square(S[RISING])) / q,
        128 * S[CORNER] / e,
        1000 * S[THIN] / e,
        64 + T[INK] / 48,
        64 + (T[WIDE_X] - T[WIDE_Y]) / 32,
    };
    append_features(inputs, raw, 8);
}
