/* Computes the positions in Y of a row's knots (see warp_rows.h). */
#include "lib/align/warp_rows.h"

#include "lib/base/integer.h"
#include "lib/base/vectorized.h"

#include <stdlib.h>

enum {
    COSINE_BITS = 14 /* fraction bits of a cosine */
};

/* Drops fraction bits, and rounds a half upwards. */
static int64_t round_shift(int64_t value, int bits)
{
    return (value + (INT64_C(1) << (bits - 1))) >> bits;
}

/* Returns cos(pi * numerator / denominator). The angle is folded into the first quadrant, where
 * cos(q pi / 2) is near  1 - C2 q^2 + C4 q^4 - C6 q^6. */
static int32_t cosine(int64_t numerator, int64_t denominator)
{
    enum {
        BITS = 16, /* fraction bits of q, which counts quarter turns, and of the polynomial */
        ONE = 1 << BITS,
        QUARTER_TURN = ONE,
        HALF_TURN = 2 * ONE,
        TURN = 4 * ONE,
        C2 = 80841,
        C4 = 16557,
        C6 = 1252
    };
    int64_t q = numerator * HALF_TURN / denominator % TURN;
    if (q > HALF_TURN)
        q = TURN - q;
    bool negative = q > QUARTER_TURN;
    if (negative)
        q = HALF_TURN - q;
    int64_t square = q * q >> BITS;
    int64_t series = square * C6 >> BITS;
    series = square * (C4 - series) >> BITS;
    series = square * (C2 - series) >> BITS;
    int32_t magnitude = (int32_t)round_shift(ONE - series, BITS - COSINE_BITS);
    return negative ? -magnitude : magnitude;
}

/* The cosine of each frequency along one axis, at one column or row. */
typedef struct {
    int32_t of[RDZ_WARP_MAX_ORDER];
} axis_cosines;

/* The angle is that at the pixel's centre, so numerator and denominator count half pixels. */
static axis_cosines cosines_at(const rdz_warp *warp, int axis, int32_t pixel)
{
    int32_t start = warp->box_start[axis] * RDZ_WARP_BOX_UNIT;
    int32_t size = warp->box_size[axis] * RDZ_WARP_BOX_UNIT;
    int64_t in_box = rdz_clamp(pixel - start, 0, size - 1);
    axis_cosines cosines = {0};
    for (int frequency = 0; frequency < warp->order[axis]; frequency++)
        cosines.of[frequency] = cosine(frequency * (2 * in_box + 1), 2 * (int64_t)size);
    return cosines;
}

ridgez_status rdz_warp_rows_create(rdz_warp_rows *rows, const rdz_warp *warp, uint32_t x_width,
                                   uint32_t x_height, uint32_t y_width, uint32_t y_height)
{
    size_t knots = rdz_round_up(x_width, RDZ_WARP_RUN) / RDZ_WARP_KNOT + 1;
    *rows = (rdz_warp_rows){
        .warp = warp, .x_size = {x_width, x_height}, .y_size = {y_width, y_height}, .knots = knots};
    rows->cosines = calloc(knots * RDZ_WARP_MAX_ORDER, sizeof *rows->cosines);
    rows->field = calloc(knots, sizeof *rows->field);
    for (int axis = 0; axis < 2; axis++)
        rows->positions[axis] = calloc(knots, sizeof *rows->positions[axis]);
    if (!rows->cosines || !rows->field || !rows->positions[0] || !rows->positions[1])
        return RIDGEZ_ERROR_MEMORY;
    for (size_t knot = 0; knot < knots; knot++) {
        axis_cosines across = cosines_at(warp, 0, (int32_t)knot * RDZ_WARP_KNOT);
        for (size_t frequency = 0; frequency < RDZ_WARP_MAX_ORDER; frequency++)
            rows->cosines[frequency * knots + knot] = across.of[frequency];
    }
    return RIDGEZ_OK;
}

void rdz_warp_rows_free(rdz_warp_rows *rows)
{
    free(rows->cosines);
    free(rows->field);
    free(rows->positions[0]);
    free(rows->positions[1]);
}

/* Sums the field along a row, in steps, with the fraction bits of two cosines. The y frequencies
 * are the same all along the row, so they are summed first: one weight for each x frequency. */
static inline void sum_field(const rdz_warp_rows *rows, size_t axis, const axis_cosines *down)
{
    const rdz_warp *warp = rows->warp;
    size_t knots = rows->knots;
    int64_t *restrict field = rows->field;
    memset(field, 0, knots * sizeof *field);
    for (int along_x = 0; along_x < warp->order[0]; along_x++) {
        int32_t weight = 0; /* stays under 2^30 */
        for (int along_y = 0; along_y < warp->order[1]; along_y++)
            weight += warp->weights[axis][along_y][along_x] * down->of[along_y];
        if (weight == 0)
            continue;
        const int32_t *across = rows->cosines + (size_t)along_x * knots;
        for (size_t knot = 0; knot < knots; knot++)
            field[knot] += (int64_t)weight * across[knot];
    }
}

/* Returns where the pose alone puts a row's first pixel, with the fraction bits of `linear`. */
static inline int64_t pose_at_row_start(const rdz_warp_rows *rows, size_t axis, uint32_t row)
{
    const int32_t *linear = rows->warp->linear + 2 * axis;
    int64_t from_centre_x = -(int64_t)(rows->x_size[0] / 2);
    const rdz_warp_band *band = &rows->warp->band;
    uint32_t height = band->rows_above + rows->x_size[1] + band->rows_below;
    int64_t from_centre_y = (int64_t)row - height / 2;
    int64_t centre_of_y = rows->y_size[axis] / 2;
    int64_t shift = rows->warp->shift[axis];
    return linear[0] * from_centre_x + linear[1] * from_centre_y +
           centre_of_y * (1 << RDZ_WARP_LINEAR_BITS) +
           shift * (1 << (RDZ_WARP_LINEAR_BITS - RDZ_WARP_SHIFT_BITS));
}

/* A position fits 32 bits: for a valid warp, the pose gives under 2^29 and the field under 2^28. */
static inline void place_knots(const rdz_warp_rows *rows, size_t axis, uint32_t row)
{
    enum {
        FIELD_BITS = 2 * COSINE_BITS + RDZ_WARP_STEP_BITS /* of the field's sum times the step */
    };
    size_t knots = rows->knots;
    const int64_t *field = rows->field;
    int64_t step = rows->warp->step;
    int64_t pose = pose_at_row_start(rows, axis, row);
    int64_t pose_per_knot = (int64_t)rows->warp->linear[2 * axis] * RDZ_WARP_KNOT;
    int32_t *restrict positions = rows->positions[axis];
    for (size_t knot = 0; knot < knots; knot++) {
        int64_t by_pose = round_shift(pose, RDZ_WARP_LINEAR_BITS - RDZ_WARP_POSITION_BITS);
        int64_t by_field = round_shift(field[knot] * step, FIELD_BITS - RDZ_WARP_POSITION_BITS);
        positions[knot] = (int32_t)(by_pose + by_field);
        pose += pose_per_knot;
    }
}

RDZ_VECTORIZED void rdz_warp_rows_select(const rdz_warp_rows *rows, uint32_t row)
{
    uint32_t row_in_x = rows->warp->band.rows_above + row;
    axis_cosines down = cosines_at(rows->warp, 1, (int32_t)row_in_x);
    for (size_t axis = 0; axis < 2; axis++) {
        sum_field(rows, axis, &down);
        place_knots(rows, axis, row_in_x);
    }
}
