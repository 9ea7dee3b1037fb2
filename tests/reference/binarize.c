/* BINARIZING in ridgez(5), step for step and with no care for speed. */
#include "binarize.h"

#include <stdlib.h>

typedef struct Field {
    Int w, h;
    struct Field *older; /* all are freed together, at the end */
    Int values[];
} Field;

typedef struct {
    Field *G, *S, *R, *N, *C;
} Survey;

/* The heads of loops over the places of a field, and over the pixels of a cell. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names to declare
#define EACH(x, y, F)                                                                              \
    Int x = 0, y = 0;                                                                              \
    y < (F)->h;                                                                                    \
    x = (x + 1) % (F)->w, y += !x
#define IN_CELL(x, y, c, r)                                                                        \
    Int x = 4 * (c), y = 4 * (r);                                                                  \
    y < 4 * (r) + 4;                                                                               \
    x = 4 * (c) + (x + 1) % 4, y += x % 4 == 0
// NOLINTEND(bugprone-macro-parentheses)
#define AT(F, x, y) (*place(F, x, y))

static Field *newest;

static Field *field(Int w, Int h)
{
    Field *F = calloc(1, sizeof *F + (size_t)(w * h) * sizeof(Int));
    if (!F)
        abort();
    *F = (Field){w, h, newest};
    return newest = F;
}

static Field *like(const Field *F)
{
    return field(F->w, F->h);
}

static Int *place(Field *F, Int x, Int y)
{
    return &F->values[clamp(y, 0, F->h - 1) * F->w + clamp(x, 0, F->w - 1)];
}

static Int root(Int a)
{
    Int r = a;
    while (r > 0 && r > a / r)
        r = (r + a / r) / 2;
    return r;
}

static Int bell(Int d, Int r)
{
    Int t = max(r * r - d * d, 0) * 4096 / (r * r);
    return shift(t * t * t, 24);
}

static Field *blur(Field *F, Int r)
{
    Int n = (r - 1) / 64, T = 0, rest = power(14), *tap = field(2 * n + 1, 1)->values + n;
    for (Int i = -n; i <= n; i++)
        T += bell(64 * i, r);
    for (Int i = -n; i <= n; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): T includes bell(0, r), which is 4096
        rest -= tap[i] = i ? bell(64 * i, r) * power(14) / T : 0;
    tap[0] = rest;
    for (Int along_x = 0; along_x <= 1; along_x++) {
        Field *result = like(F);
        for (EACH(x, y, F)) {
            Int sum = 0;
            for (Int i = -n; i <= n; i++)
                sum += tap[i] * (along_x ? AT(F, x + i, y) : AT(F, x, y + i));
            AT(result, x, y) = rounded(sum, 14);
        }
        F = result;
    }
    return F;
}

static Int sample(Field *F, Int x, Int y)
{
    Int a = shift(x, 6), p = mod(x, 64), b = shift(y, 6), q = mod(y, 64), row[2];
    for (Int j = 0; j < 2; j++)
        row[j] = (64 - p) * AT(F, a, b + j) + p * AT(F, a + 1, b + j);
    return rounded((64 - q) * row[0] + q * row[1], 12);
}

static Field *smooth(Field *F, Int s)
{
    return blur(F, 134 * s / 64);
}

static Field *relief(Field *F, Int s)
{
    Field *result = smooth(F, s), *mean = blur(F, 12 * s);
    for (EACH(x, y, F))
        AT(result, x, y) -= AT(mean, x, y);
    return result;
}

static Int cosine(Int d)
{
    static const Int table[] = {64, 64, 63, 61, 59, 56, 53, 49, 45, 41, 36, 30, 24, 19, 12, 6, 0};
    d = min(mod(d, 64), mod(-d, 64));
    return d > 16 ? -table[32 - d] : table[d];
}

static Int sine(Int d)
{
    return cosine(d - 16);
}

static Int channel(const Order *order, Int x, Int y, Int i)
{
    const uint16_t *pixel = order->samples + (y * order->width + x) * order->channels;
    return order->channels == 4 ? pixel[i] : i == 3 ? order->maxval : *pixel;
}

static Field *greys(const Order *order)
{
    Field *L = field(order->width, order->height);
    Int w = 255, greatest = 1;
    for (EACH(x, y, L))
        for (Int i = 0; i < 3; i++)
            while (channel(order, x, y, i) > w)
                w = 2 * w + 1;
    w = min(w, order->maxval);
    for (EACH(x, y, L)) {
        Int luma = 299 * channel(order, x, y, 0) + 587 * channel(order, x, y, 1) +
                   114 * channel(order, x, y, 2);
        Int dark = order->invert ? luma : 1000 * w - luma;
        AT(L, x, y) = 1000 * w - dark * channel(order, x, y, 3) / order->maxval;
        greatest = max(greatest, AT(L, x, y));
    }
    for (EACH(x, y, L))
        AT(L, x, y) = AT(L, x, y) * 16320 / greatest;
    return L;
}

static Survey survey(Field *PAGE, Int s)
{
    Field *G = field((PAGE->w - 1) * 64 / s + 1, (PAGE->h - 1) * 64 / s + 1),
          *blurred = blur(PAGE, s);
    for (EACH(x, y, G))
        AT(G, x, y) = sample(blurred, x * s, y * s);
    Field *R = relief(G, 64), *N = field((G->w + 3) / 4, (G->h + 3) / 4), *C = like(N);
    Field *A = like(N), *B = like(N), *E = like(N);
    for (EACH(c, r, N)) {
        Int xx = 0, yy = 0, xy = 0;
        for (IN_CELL(x, y, c, r)) {
            Int gx = AT(R, x + 1, y) - AT(R, x - 1, y), gy = AT(R, x, y + 1) - AT(R, x, y - 1);
            xx += gx * gx, yy += gy * gy, xy += gx * gy;
        }
        Int k = 8 * root(xx + yy) + 1;
        AT(A, c, r) = (xx - yy) / k, AT(B, c, r) = 2 * xy / k, AT(E, c, r) = (xx + yy) / k;
    }
    A = blur(A, 384), B = blur(B, 384), E = blur(E, 384);
    for (EACH(c, r, N)) {
        Int greatest = INT64_MIN;
        for (Int d = 0; d < 32; d++) {
            Int value = AT(A, c, r) * cosine(2 * d) + AT(B, c, r) * sine(2 * d);
            if (value > greatest)
                greatest = value, AT(N, c, r) = d;
        }
        AT(C, c, r) = 4 * greatest / (AT(E, c, r) + 1);
    }
    return (Survey){G, smooth(G, 64), R, N, C};
}

/* The span that a cell votes for, or 0. */
static Int vote(Survey v, Int c, Int r)
{
    if (c % 2 || r % 2 || AT(v.C, c, r) < 128)
        return 0;
    Int starts[80], n = 0, N = AT(v.N, c, r), before = 0;
    for (Int i = 0; i <= 80; i++) {
        Int value = sample(v.R, 256 * c + i * cosine(N), 256 * r + i * sine(N));
        if (i && value < 0 && before >= 0)
            starts[n++] = i;
        before = value;
    }
    Int span = n < 5 ? 0 : starts[4] - starts[0];
    for (Int i = 0; span && i < 4; i++)
        if (4 * magnitude(4 * (starts[i + 1] - starts[i]) - span) > span)
            span = 0;
    return span >= 14 && span <= 64 ? span : 0;
}

static Int scale(const Order *order, Field *PAGE)
{
    Int ppi = order->stated_ppi ? order->stated_ppi : order->own_ppi, greatest = 0;
    bool has_scale = ppi >= 250 && ppi <= 4000;
    Int s = has_scale ? (ppi * 64 + 250) / 500 : 64, m = s;
    for (Int o = 0; o < 4 && !(has_scale && order->stated_ppi); o++) {
        Survey v = survey(PAGE, 64 * power(o));
        Int up_to[65] = {0}, median = 0;
        for (EACH(c, r, v.N))
            for (Int span = vote(v, c, r); span && span <= 64; span++)
                up_to[span]++;
        while (2 * up_to[median] < up_to[64])
            median++;
        if (up_to[64] >= 24 && up_to[64] * power(2 * o) > greatest)
            greatest = up_to[64] * power(2 * o), m = median * power(o) * 64 / 36;
    }
    return 2 * m > 3 * s || 3 * m < 2 * s ? max(m, 32) : s;
}

/* grow() if `wanted` is 1, and shrink() if it is 0. */
static Field *morph(Field *X, Int n, Int wanted, bool around)
{
    Field *result = like(X);
    for (EACH(c, r, X)) {
        bool found = false;
        for (Int y = r - n / 3; y <= r + n / 3; y++)
            for (Int x = c - n / 3; x <= c + n / 3 && !found; x++) {
                Int a = magnitude(x - c), b = magnitude(y - r);
                bool is_cell = x >= 0 && y >= 0 && x < X->w && y < X->h;
                found =
                    3 * max(a, b) + min(a, b) <= n && (is_cell ? AT(X, x, y) == wanted : around);
            }
        AT(result, c, r) = found == wanted;
    }
    return result;
}

static Int depth(Survey v, Int x, Int y, Int N)
{
    Int t = AT(v.R, x, y) < 0 ? 1 : -1, lower = INT64_MAX;
    for (Int e = -1; e <= 1; e += 2) {
        Int flank = INT64_MIN;
        for (Int n = 3; n <= 6; n += 3)
            flank = max(flank, t * AT(v.S, x + e * rounded(n * cosine(N), 6),
                                      y + e * rounded(n * sine(N), 6)));
        lower = min(lower, flank);
    }
    return lower - t * AT(v.S, x, y);
}

static Field *ridged(Survey v)
{
    Field *contrast = like(v.N), *grain = like(v.N), *marked = like(v.N), *sums = field(v.G->w, 1);
    for (EACH(c, r, v.N)) {
        for (IN_CELL(x, y, c, r)) {
            AT(contrast, c, r) += magnitude(AT(v.R, x, y));
            AT(grain, c, r) += magnitude(AT(v.G, x, y) - AT(v.S, x, y));
        }
        AT(contrast, c, r) /= 16, AT(grain, c, r) /= 16;
    }
    contrast = blur(contrast, 1152), grain = blur(grain, 1152);
    Field *order = blur(v.C, 1152);
    for (EACH(x, y, v.R))
        AT(sums, x, 0) += AT(v.R, x, y);
    for (EACH(c, r, v.N)) {
        Int count = 0;
        for (IN_CELL(x, y, c, r)) {
            Int least =
                max(AT(contrast, c, r), min(128 + 28 * max(96 - AT(order, c, r), 0), 1408)) +
                min(3 * magnitude(AT(sums, x, 0)) / v.G->h, 1408);
            count += depth(v, x, y, AT(v.N, c, r)) > least && 4 * magnitude(AT(v.R, x, y)) > least;
        }
        AT(marked, c, r) =
            count >= 3 && !(AT(order, c, r) < 96 && 4 * AT(contrast, c, r) < 5 * AT(grain, c, r));
    }
    Field *RIDGED = morph(morph(morph(marked, 7, 1, false), 20, 0, false), 13, 1, false);
    for (EACH(c, r, RIDGED))
        if (AT(RIDGED, c, r) && AT(order, c, r) >= 64)
            return RIDGED;
    return like(RIDGED);
}

static Field *outline(Field *RIDGED)
{
    Field *AREA = morph(morph(RIDGED, 27, 1, false), 27, 0, true);
    for (EACH(c, r, AREA))
        AT(AREA, c, r) = AT(AREA, c, r) || AT(RIDGED, c, r) ? 4096 : 0;
    return blur(AREA, 192);
}

static Field *along_ridges(Field *F, Survey v, Int s)
{
    Field *D = like(F);
    for (EACH(x, y, F)) {
        Int N = AT(v.N, 16 * x / s, 16 * y / s), sum = 0, total = 0;
        Int dx = rounded(s * cosine(N + 16), 6), dy = rounded(s * sine(N + 16), 6);
        for (Int i = -10; i <= 10; i++) {
            sum += bell(i, 11) * AT(F, x + rounded(i * dx, 6), y + rounded(i * dy, 6));
            total += bell(i, 11);
        }
        AT(D, x, y) = sum / total;
    }
    return smooth(D, s);
}

static Int best_threshold(const Int counts[256])
{
    Int greatest = 0, threshold = 0;
    for (Int t = 1; t < 256; t++) {
        Int n[2] = {0}, s[2] = {0};
        for (Int i = 0; i < 256; i++)
            n[i >= t] += counts[i], s[i >= t] += i * counts[i];
        Int u = n[0] * 4096 / (n[0] + n[1]);
        Int score =
            n[0] && n[1] ? u * (4096 - u) * square(s[1] * 4096 / n[1] - s[0] * 4096 / n[0]) : 0;
        if (score > greatest)
            greatest = score, threshold = t;
    }
    return threshold;
}

/* Numbers the cells of X, and lets each part's highest number spread over it. */
static void threshold_parts(Field *X, Field *G, Field *T)
{
    Field *part = like(X);
    for (EACH(c, r, X))
        AT(part, c, r) = AT(X, c, r) * (1 + r * X->w + c);
    for (bool changed = true; changed;) {
        changed = false;
        for (EACH(c, r, X)) {
            Int highest = max(max(AT(part, c - 1, r), AT(part, c + 1, r)),
                              max(AT(part, c, r - 1), AT(part, c, r + 1)));
            if (AT(X, c, r) && highest > AT(part, c, r))
                AT(part, c, r) = highest, changed = true;
        }
    }
    for (Int number = 1; number <= X->w * X->h; number++) {
        if (part->values[number - 1] != number)
            continue;
        Int counts[256] = {0};
        for (EACH(c, r, X))
            for (IN_CELL(x, y, c, r))
                counts[AT(G, x, y) / 64] += AT(part, c, r) == number;
        Int threshold = best_threshold(counts);
        for (EACH(c, r, X))
            if (AT(part, c, r) == number)
                AT(T, c, r) = threshold;
    }
}

static Field *thresholds(Field *RIDGED, Field *G)
{
    Field *X = like(RIDGED), *T = like(X), *BLANK = like(X), *all = like(X);
    bool empty = true;
    for (EACH(c, r, X))
        empty = empty && !AT(RIDGED, c, r);
    for (EACH(c, r, X))
        AT(BLANK, c, r) = AT(X, c, r) = empty || AT(RIDGED, c, r);
    threshold_parts(X, G, T);
    for (EACH(c, r, X))
        for (IN_CELL(x, y, c, r))
            AT(BLANK, c, r) &= AT(G, x, y) / 64 >= AT(T, c, r);
    threshold_parts(morph(morph(BLANK, 27, 0, false), 27, 1, false), G, T);
    for (EACH(c, r, X)) {
        Int least = INT64_MAX;
        for (EACH(x, y, X))
            if (AT(X, x, y))
                least = min(least, 256 * (magnitude(x - c) + magnitude(y - r)) + AT(T, x, y));
        AT(all, c, r) = least % 256;
    }
    return all;
}

void binarize_by_the_manual(const Order *order, uint8_t *print)
{
    Field *PAGE = greys(order);
    Int s = order->scale >= 32 ? order->scale : scale(order, PAGE);
    Survey v = survey(PAGE, s);
    Field *RIDGED = ridged(v), *OUTLINE = outline(RIDGED), *F = relief(PAGE, s);
    if (order->method == 1)
        F = along_ridges(F, v, s);
    Field *T = order->method == 2 ? thresholds(RIDGED, v.G) : NULL;
    for (EACH(x, y, PAGE)) {
        bool dark = T ? AT(PAGE, x, y) < 64 * AT(T, 16 * x / s, 16 * y / s) : AT(F, x, y) < -1;
        *print++ = dark &&
                   (order->no_mask || sample(OUTLINE, 1024 * x / s - 24, 1024 * y / s - 24) > 2048);
    }
    while (newest) {
        Field *older = newest->older;
        free(newest);
        newest = older;
    }
}
