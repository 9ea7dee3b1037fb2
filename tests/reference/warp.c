/* THE WARP */
#include "code.h"

typedef struct {
    Int m[2][2], shift[2];
    Int order[2], start[2], size[2], scale, w[2][12][12];
    Int middle[2], centre[2]; /* of the page, and of the given print */
} Warp;

static Int lower(const Warp *warp, Int a, Int i, Int j)
{
    if (i + j < 2)
        return 0;
    if (i == 0)
        return 2 * magnitude(warp->w[a][i][j - 1]);
    if (j == 0)
        return 2 * magnitude(warp->w[a][i - 1][j]);
    return magnitude(warp->w[a][i][j - 1]) + magnitude(warp->w[a][i - 1][j]);
}

static Int spread(const Warp *warp, Int a, Int i, Int j)
{
    if (i + j < 2)
        return 4;
    for (Int s = 0; s <= 4; s++)
        if (lower(warp, a, i, j) < power(s))
            return s;
    return 5;
}

static Int weight(Code *code, Flag larger[6][3], Int s)
{
    Int k = 0;
    while (k < 3 && flag(code, &larger[s][k]))
        k++;
    if (k == 0)
        return 0;
    if (k < 3)
        return bits(code, 1) ? -k : k;
    Int e = signed_number(code, max(s - 3, 0));
    k = 3 + magnitude(e);
    require(k <= 4095, "a weight of the warp is out of range");
    if (e == 0)
        return bits(code, 1) ? -k : k;
    return e < 0 ? -k : k;
}

static void decode_pose(Code *code, bool revised, Warp *warp)
{
    warp->m[0][0] = revised && rare(code) ? -1024 : 1024;
    warp->m[0][0] += signed_number(code, 5);
    warp->m[0][1] = signed_number(code, revised ? 6 : 7);
    warp->m[1][0] = signed_number(code, 5) - warp->m[0][1];
    warp->m[1][1] = warp->m[0][0] + signed_number(code, 5);
    for (Int a = 0; a < 2; a++) {
        warp->shift[a] = signed_number(code, 8);
        require(magnitude(warp->m[a][0]) <= 8192 && magnitude(warp->m[a][1]) <= 8192 &&
                    magnitude(warp->shift[a]) <= power(21),
                "the pose is out of range");
    }
}

static void decode_box(Code *code, bool revised, Warp *warp)
{
    for (Int a = 0; a < 2; a++) {
        warp->order[a] = revised ? 5 + signed_number(code, 0) : bits(code, 4);
        warp->start[a] = (revised ? 2 : 3) + signed_number(code, 1);
        warp->size[a] = 16 + signed_number(code, revised ? 1 : 2);
        require(warp->order[a] >= 0 && warp->order[a] <= 12 && warp->start[a] >= 0 &&
                    warp->start[a] <= 4096 && warp->size[a] >= (warp->order[a] > 0) &&
                    warp->size[a] <= 4096,
                "the field is out of range");
    }
}

static Int expected(const Warp *warp, Int a, Int i, Int j)
{
    return 8 + 500000 / (max(warp->scale, 1) * (square(i) + square(j))) +
           64 * lower(warp, a, i, j) + 40 * lower(warp, 1 - a, i, j) +
           288 * a * magnitude(warp->w[0][i][j]);
}

static Int unary(Code *code, Int e)
{
    Int k = 0;
    for (; bit(code, e * 65536 / (e + 1024)); e += 64)
        require(++k <= 4095, "a weight of the warp is out of range");
    return k > 0 && bits(code, 1) ? -k : k;
}

static void decode_revised_field(Code *code, Warp *warp)
{
    static const Int scales[] = {32, 48, 64, 96, 128, 176, 255};
    decode_box(code, true, warp);
    Int n = bits(code, 3);
    warp->scale = n == 7 ? bits(code, 8) : scales[n];
    Int constant = rare(code);
    for (Int i = 0; i < warp->order[1]; i++)
        for (Int j = 0; j < warp->order[0]; j++)
            for (Int a = 0; a < 2; a++)
                if (i + j > 0 || constant)
                    warp->w[a][i][j] = unary(code, i + j > 0 ? expected(warp, a, i, j) : 1024);
}

static void decode_field(Code *code, Warp *warp)
{
    decode_box(code, false, warp);
    warp->scale = bits(code, 8);
    Flag larger[6][3];
    for (Int s = 0; s < 6; s++)
        for (Int k = 0; k < 3; k++)
            larger[s][k] = (Flag){{5 - 3 * s / 4, 1 + s + (k == 0)}};
    for (Int a = 0; a < 2; a++)
        for (Int i = 0; i < warp->order[1]; i++)
            for (Int j = 0; j < warp->order[0]; j++)
                warp->w[a][i][j] = weight(code, larger, spread(warp, a, i, j));
}

static Int cosine(Int n, Int d)
{
    Int q = mod(n * power(17) / d, power(18));
    if (q > power(17))
        q = power(18) - q;
    bool negative = q > power(16);
    if (negative)
        q = power(17) - q;
    Int s = shift(q * q, 16);
    Int t = shift(s * 1252, 16);
    t = shift(s * (16557 - t), 16);
    t = shift(s * (80841 - t), 16);
    Int c = rounded(65536 - t, 2);
    return negative ? -c : c;
}

static Int basis(const Warp *warp, Int a, Int k, Int p)
{
    Int t = clamp(p - 16 * warp->start[a], 0, 16 * warp->size[a] - 1);
    return cosine(k * (2 * t + 1), 32 * warp->size[a]);
}

static Int knot(const Warp *warp, Int a, Int x, Int y)
{
    Int pose = warp->m[a][0] * (x - warp->middle[0]) + warp->m[a][1] * (y - warp->middle[1]) +
               1024 * warp->centre[a] + 128 * warp->shift[a];
    Int field = 0;
    for (Int i = 0; i < warp->order[1]; i++)
        for (Int j = 0; j < warp->order[0]; j++)
            field += warp->w[a][i][j] * basis(warp, 1, i, y) * basis(warp, 0, j, x);
    return rounded(pose, 2) + rounded(warp->scale * field, 28);
}

static Int place(const Warp *warp, Int a, Int x, Int y)
{
    Int r = mod(x, 4);
    Int k0 = knot(warp, a, x - r, y), k1 = knot(warp, a, x - r + 4, y);
    return k0 + shift((k1 - k0) * r, 2);
}

static Int Y(Bitmap given, Int x, Int y)
{
    bool inside = x >= 0 && y >= 0 && x < given.width && y < given.height;
    return inside ? pixel_at(given, x, y) : given.maxval;
}

static Int warped_pixel(const Warp *warp, Bitmap given, Int x, Int y)
{
    Int across = place(warp, 0, x, y), down = place(warp, 1, x, y);
    Int u = shift(across, 8), fu = mod(across, 256);
    Int v = shift(down, 8), fv = mod(down, 256);
    Int upper = (256 - fu) * Y(given, u, v) + fu * Y(given, u + 1, v);
    Int below = (256 - fu) * Y(given, u, v + 1) + fu * Y(given, u + 1, v + 1);
    return rounded((given.maxval ? 1 : 127) * ((256 - fv) * upper + fv * below), 16);
}

Bitmap decode_warp(Code *code, bool revised, Bitmap given, Bitmap page)
{
    Int H = page.above + page.height + page.below;
    Warp warp = {.middle = {page.width / 2, H / 2}, .centre = {given.width / 2, given.height / 2}};
    if (revised && rare(code))
        given = swapped(given);
    decode_pose(code, revised, &warp);
    if (revised && !rare(code))
        decode_revised_field(code, &warp);
    if (!revised && bits(code, 1))
        decode_field(code, &warp);
    Bitmap warped = new_bitmap(page.width, page.height);
    for (Int y = 0; y < page.height; y++)
        for (Int x = 0; x < page.width; x++)
            set_pixel(warped, x, y, warped_pixel(&warp, given, x, page.above + y));
    return warped;
}
