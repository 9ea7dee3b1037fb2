/* Codes the orientation map.
 *
 * The ridges' direction changes slowly. So each cell's angle is coded as a turn from the weighted
 * mean of three neighbours, in unary. The format fixes every number here. */
#include "codec/bilevel/payload.h"

#include "codec/coder/symbols.h"
#include "lib/base/integer.h"

#include <stdlib.h>

enum {
    LONGEST_TURN = RDZ_OMAP_ANGLES / 2,
    NEIGHBOURS = 3,
    SIZE_BITS = 2,
    ANGLE_BITS = 4
};

/* The cells to the left, above, and above right. */
static const struct {
    int32_t column, row, weight;
} neighbours[NEIGHBOURS] = {{-1, 0, 3}, {0, -1, 2}, {1, -1, 1}};

/* What its neighbours say of a cell. */
typedef struct {
    unsigned angle;
    unsigned flat_count;
    bool agree; /* at least two have a direction, and those point nearly the same way */
} prediction;

typedef struct {
    rdz_flag flat[NEIGHBOURS + 1];     /* by the number of flat neighbours */
    rdz_flag further[2][LONGEST_TURN]; /* by whether the neighbours agree, and the turn so far */
} map_flags;

/* A map has too few cells to learn much from, so its flags start from what is usual. */
static map_flags usual_flags(void)
{
    map_flags flags = {.flat = {{{6, 0}}, {{3, 1}}, {{1, 1}}, {{1, 3}}}};
    flags.further[false][0] = (rdz_flag){{3, 7}};
    flags.further[true][0] = (rdz_flag){{4, 5}};
    for (int turn = 1; turn < LONGEST_TURN; turn++) {
        flags.further[false][turn] = (rdz_flag){{3, 4}};
        flags.further[true][turn] = (rdz_flag){{6, 3}};
    }
    return flags;
}

/* A cell outside the map is flat. */
static unsigned angle_at(const rdz_omap *map, int32_t column, int32_t row)
{
    bool inside = column >= 0 && column < map->columns && row >= 0;
    return inside ? map->angles[row * map->columns + column] : RDZ_OMAP_FLAT;
}

static prediction predict(const rdz_omap *map, int32_t column, int32_t row)
{
    prediction result = {0};
    rdz_direction sum = {0, 0};
    int32_t full_length = 0; /* of the sum, if all directions were the same */
    for (size_t i = 0; i < RDZ_COUNT(neighbours); i++) {
        unsigned angle = angle_at(map, column + neighbours[i].column, row + neighbours[i].row);
        if (angle == RDZ_OMAP_FLAT) {
            result.flat_count++;
            continue;
        }
        rdz_direction direction = rdz_omap_direction(angle);
        sum.x += neighbours[i].weight * direction.x;
        sum.y += neighbours[i].weight * direction.y;
        full_length += neighbours[i].weight * RDZ_OMAP_LENGTH;
    }
    const int32_t squared_length = sum.x * sum.x + sum.y * sum.y;
    result.angle = rdz_omap_nearest_angle(sum.x, sum.y);
    result.agree = result.flat_count < 2 && 10 * squared_length > 9 * full_length * full_length;
    return result;
}

/* A turn runs from -LONGEST_TURN to LONGEST_TURN. Those two are the same, and so need no sign. */
static int32_t code_turn(rdz_coder *coder, rdz_flag *further, int32_t turn)
{
    int32_t size = 0;
    while (size < LONGEST_TURN && rdz_code_flag(coder, &further[size], abs(turn) > size))
        size++;
    if (size == 0 || size == LONGEST_TURN)
        return size;
    return rdz_code_bits(coder, turn < 0, 1) ? -size : size;
}

static unsigned code_angle(rdz_coder *coder, map_flags *flags, prediction expected, unsigned angle)
{
    if (rdz_code_flag(coder, &flags->flat[expected.flat_count], angle == RDZ_OMAP_FLAT))
        return RDZ_OMAP_FLAT;
    if (expected.flat_count == NEIGHBOURS)
        return rdz_code_bits(coder, angle, ANGLE_BITS);
    const unsigned wrapped = (angle - expected.angle + LONGEST_TURN) % RDZ_OMAP_ANGLES;
    const int32_t turn =
        code_turn(coder, flags->further[expected.agree], (int32_t)wrapped - LONGEST_TURN);
    return (expected.angle + (unsigned)turn) % RDZ_OMAP_ANGLES;
}

ridgez_status rdz_code_omap(rdz_coder *coder, rdz_omap *map, uint32_t width, uint32_t height)
{
    /* The size field is 0 for no map, and 1 for the finest cells. */
    unsigned size = map->cell_bits ? map->cell_bits - RDZ_OMAP_FINEST + 1 : 0;
    size = rdz_code_bits(coder, size, SIZE_BITS);
    if (size == 0)
        return RIDGEZ_OK;
    if (!coder->writer) {
        ridgez_status status = rdz_omap_create(map, width, height, RDZ_OMAP_FINEST + size - 1);
        if (status)
            return status;
    }
    map_flags flags = usual_flags();
    uint8_t *angle = map->angles;
    for (int32_t row = 0; row < map->rows && !rdz_coder_failed(coder); row++)
        for (int32_t column = 0; column < map->columns; column++, angle++)
            *angle = (uint8_t)code_angle(coder, &flags, predict(map, column, row), *angle);
    return RIDGEZ_OK;
}
