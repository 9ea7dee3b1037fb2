/* THE ORIENTATION MAP */
#include "code.h"

typedef struct {
    Flag flat[4], further[2][8];
} Flags;

static const Vector FLAT = {0, 0};

Vector direction(Int angle)
{
    static const Int C[16] = {63, 58, 45, 24, 0, -24, -45, -58, -63, -58, -45, -24, 0, 24, 45, 58};
    return (Vector){C[angle], C[mod(angle + 12, 16)]};
}

static Int dot(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y;
}

static Vector neighbour(const Map *map, Int i, Int j)
{
    if (i < 0 || j < 0 || i >= map->columns)
        return FLAT;
    return map->directions[j * map->columns + i];
}

static Vector cell(Code *code, Flags *flags, const Map *map, Int i, Int j)
{
    Vector neighbours[3] = {neighbour(map, i - 1, j), neighbour(map, i, j - 1),
                            neighbour(map, i + 1, j - 1)};
    Vector sum = {0, 0};
    Int f = 0, full = 0;
    for (Int n = 0; n < 3; n++) {
        Int weight = 3 - n;
        sum.x += weight * neighbours[n].x;
        sum.y += weight * neighbours[n].y;
        if (dot(neighbours[n], neighbours[n]) == 0)
            f++;
        else
            full += 63 * weight;
    }
    if (flag(code, &flags->flat[f]))
        return FLAT;
    if (f == 3)
        return direction(bits(code, 4));
    bool agree = f < 2 && 10 * dot(sum, sum) > 9 * square(full);
    Int guess = 0;
    for (Int angle = 1; angle < 16; angle++)
        if (dot(sum, direction(angle)) > dot(sum, direction(guess)))
            guess = angle;
    Int k = 0;
    while (k < 8 && flag(code, &flags->further[agree][k]))
        k++;
    if (0 < k && k < 8 && bits(code, 1))
        k = -k;
    return direction(mod(guess + k, 16));
}

Map decode_map(Code *code, Int width, Int height)
{
    Int n = bits(code, 2);
    if (n == 0)
        return (Map){0};
    Int z = n + 3;
    Map map = {z, shift(width - 1, z) + 1, shift(height - 1, z) + 1, NULL};
    map.directions = allocate(map.columns * map.rows, sizeof(Vector));
    Flags flags = {.flat = {{{6, 0}}, {{3, 1}}, {{1, 1}}, {{1, 3}}},
                   .further = {{{{3, 7}}}, {{{4, 5}}}}};
    for (Int k = 1; k <= 7; k++) {
        flags.further[0][k] = (Flag){{3, 4}};
        flags.further[1][k] = (Flag){{6, 3}};
    }
    for (Int j = 0; j < map.rows; j++)
        for (Int i = 0; i < map.columns; i++)
            map.directions[j * map.columns + i] = cell(code, &flags, &map, i, j);
    return map;
}
