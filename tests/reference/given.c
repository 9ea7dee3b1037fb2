/* THE GIVEN MAP, and Flow features and Residual features under A FORECAST. */
#include "scene.h"

enum {
    FLAT = 16
};

static Int side_of(Bitmap image, Int W, Int H)
{
    static const Int sides[] = {4, 1, 2, 8, 16, 32};
    for (Int n = 0; n < 6; n++) {
        Int s = sides[n];
        if ((image.width == W / s || image.width == (W + s - 1) / s) &&
            (image.height == H / s || image.height == (H + s - 1) / s))
            return s;
    }
    require(false, "wrong given map: its size does not fit");
    return 0;
}

/* -1 for a void pixel. */
static Int value_at(Bitmap image, Int index)
{
    Int value = image.maxval ? image.pixels[index] : image.pixels[index] ? 0 : 255;
    bool transparent = image.alpha && image.alpha[index] == 0;
    return transparent || value == 255 || value == 65535 ? -1 : value;
}

GivenMap read_given_map(Bitmap image, Int W, Int H, Int checksum)
{
    Int s = side_of(image, W, H), q = 257;
    for (Int i = 0; i < image.width * image.height; i++)
        if (value_at(image, i) > 0 && value_at(image, i) % 257 != 0)
            q = 1;
    for (Int i = 0; i < image.width * image.height; i++)
        require(value_at(image, i) / q <= 180, "wrong given map: it is not in degrees");
    GivenMap map = {(W + 3) / 4, (H + 3) / 4, NULL};
    map.angles = allocate(map.columns * map.rows, 1);
    for (Int j = 0; j < map.rows; j++)
        for (Int i = 0; i < map.columns; i++) {
            Int column = min((4 * i + 2) / s, image.width - 1);
            Int row = min((4 * j + 2) / s, image.height - 1);
            Int v = value_at(image, row * image.width + column);
            map.angles[j * map.columns + i] =
                (uint8_t)(v < 0 ? FLAT : mod(16 - (16 * (v / q) + 90) / 180, 16));
        }
    require(crc(map.angles, map.columns * map.rows) == checksum, "wrong given map");
    return map;
}

static Int A(const GivenMap *map, Int i, Int j)
{
    return map->angles[clamp(j, 0, map->rows - 1) * map->columns + clamp(i, 0, map->columns - 1)];
}

static Vector D(const GivenMap *map, Int i, Int j)
{
    return A(map, i, j) == FLAT ? (Vector){0, 0} : direction(A(map, i, j));
}

static void describe(const GivenMap *map, Int i, Int j, Int F[24])
{
    static const Vector pairs[12] = {{0, -1}, {-1, 0}, {1, 0},  {0, 1},  {-1, -1}, {1, -1},
                                     {-1, 1}, {1, 1},  {0, -2}, {-2, 0}, {2, 0},   {0, 2}};
    j = clamp(j, 0, map->rows - 1);
    Vector d = D(map, i, j);
    F[0] = 64 + d.x;
    F[1] = 64 + d.y;
    F[2] = 64 + shift(square(d.x) - square(d.y), 6);
    F[3] = clamp127(64 + shift(d.x * d.y, 5));
    for (Int k = 0; k < 12; k++) {
        Int own = A(map, i, j), other = A(map, i + pairs[k].x, j + pairs[k].y);
        Int turn = own == FLAT || other == FLAT ? 0 : mod(other - own + 8, 16) - 8;
        F[4 + k] = clamp127(64 + 21 * turn);
    }
    for (Int k = 0; k < 4; k++) {
        Vector n = D(map, i + pairs[k].x, j + pairs[k].y);
        F[16 + 2 * k] = clamp127(64 + n.x - d.x);
        F[17 + 2 * k] = clamp127(64 + n.y - d.y);
    }
}

void append_flow_features(Values *inputs, const Scene *s, Int x)
{
    Int j = shift(s->y - 2, 2), f = 2 * mod(s->y - 2, 4) + 1;
    Int upper[24], lower[24];
    describe(&s->given_map, x / 4, j, upper);
    describe(&s->given_map, x / 4, j + 1, lower);
    for (Int n = 0; n < 24; n++)
        append(inputs, ((8 - f) * upper[n] + f * lower[n]) / 8);
}

static Vector E(const Scene *s, Int i, Int r)
{
    static const Int S[7] = {0, 1, 4, 6, 4, 1, 0}, L[7] = {-1, -4, -5, 0, 5, 4, 1};
    Vector sum = {0, 0};
    for (Int c = 4 * i; c <= 4 * i + 3; c++) {
        Int gx = 0, gy = 0;
        for (Int v = -3; v <= 3; v++)
            for (Int u = -3; u <= 3; u++) {
                Int p = P(s, c + u, clamp(r + v, 0, s->y - 1));
                gx += L[u + 3] * S[v + 3] * p;
                gy += S[u + 3] * L[v + 3] * p;
            }
        sum.x += square(gy) - square(gx);
        sum.y -= 2 * gx * gy;
    }
    return sum;
}

static Int G(Int n)
{
    static const Int weights[4] = {64, 46, 18, 4};
    return magnitude(n) <= 3 ? weights[magnitude(n)] : 0;
}

/* Works out R anew for each row that may have changed since the last forecast. */
static void update_R(Scene *s)
{
    Int columns = s->given_map.columns;
    if (!s->R)
        s->R = allocate(columns * s->page.height, sizeof *s->R);
    if (s->y_of_R == s->y)
        return;
    for (Int r = max(s->y_of_R - 3, 0); r < s->y; r++) {
        Vector *R = s->R + r * columns;
        for (Int i = 0; i < columns; i++)
            R[i] = (Vector){0, 0};
        for (Int from = 0; from < columns; from++) {
            Vector e = E(s, from, r);
            for (Int i = max(from - 3, 0); i <= min(from + 3, columns - 1); i++)
                R[i] = (Vector){R[i].x + G(from - i) * e.x, R[i].y + G(from - i) * e.y};
        }
        for (Int i = 0; i < columns; i++)
            R[i] = (Vector){shift(R[i].x, 8), shift(R[i].y, 8)};
    }
    s->y_of_R = s->y;
}

/* The rows that are left out have a weight of 0. */
static Vector T(const Scene *s, Int i, Int j)
{
    Vector sum = {0, 0};
    for (Int r = max(4 * (j - 3), 0); r < s->y; r++) {
        Vector R = s->R[r * s->given_map.columns + i];
        sum.x += G(r / 4 - j) * R.x;
        sum.y += G(r / 4 - j) * R.y;
    }
    return (Vector){shift(sum.x, 10), shift(sum.y, 10)};
}

typedef struct {
    Int along, lean;
} Residual;

static Residual residual(const Scene *s, Int i, Int j)
{
    if (i < 0 || i >= s->given_map.columns)
        return (Residual){0, 0};
    Vector t = T(s, i, j), d = D(&s->given_map, i, j);
    Int along = shift(t.x * d.x + t.y * d.y, 8), aside = shift(t.y * d.x - t.x * d.y, 8);
    Int lean = clamp(192 * aside / (magnitude(along) + 2 * magnitude(aside) + 1200), -63, 63);
    return (Residual){along, lean};
}

void append_residual_features(Values *inputs, Scene *s, Int x)
{
    update_R(s);
    Int features[24], i = x / 4;
    for (Int k = 0; k < 4; k++) {
        Int j = s->y / 4 - 2 + k;
        Residual own = residual(s, i, j);
        Vector d = D(&s->given_map, i, j);
        features[k] = 64 + own.lean;
        features[4 + k] = clamp127(32 + shift(own.along, 6));
        features[8 + k] = 64 - shift(own.lean * d.y, 6);
        features[12 + k] = 64 + shift(own.lean * d.x, 6);
        features[16 + k] = 64 + residual(s, i - 1, j).lean;
        features[20 + k] = 64 + residual(s, i + 1, j).lean;
    }
    for (Int n = 0; n < 24; n++)
        append(inputs, features[n]);
}
