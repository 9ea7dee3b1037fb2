/* Codes a warp: its pose, and then the weights of its elastic field.
 *
 * The warp's bits come off what the reference saves, so each number is coded by what is usual
 * between two impressions. The format fixes every number here; they were fitted to the warps
 * between training prints. */
#include "codec/stream/payload/warp_code.h"

#include "lib/base/integer.h"

enum {
    ONE = 1 << RDZ_WARP_LINEAR_BITS,
    /* Scales for rdz_code_signed. */
    STRETCH_SCALE = 5,
    TURN_SCALE = 6,
    SHIFT_SCALE = 8,
    USUAL_ORDER = 5,
    USUAL_START = 2,
    USUAL_SIZE = 16,
    STEP_CHOICE_BITS = 3,
    STEP_BITS = 8,

    /* An expected magnitude is in units of 1 / MAGNITUDE_ONE, and is the sum of these terms. */
    MAGNITUDE_ONE = 1024,
    LEAST_MAGNITUDE = 8,
    BY_FREQUENCY = 500000, /* over the step and the squared frequency */
    BY_OWN_LOWER = 64,     /* times the lower magnitudes of the weight's own axis */
    BY_OTHER_LOWER = 40,   /* times those of the other axis */
    BY_OTHER_AXIS = 288,   /* times the x weight of the same frequency, for a y weight */
    GROWTH = 64            /* for each unit that the magnitude has already passed */
};

/* A pose is near a pure turn, so the second row of its matrix is coded by the first. */
static void code_pose(rdz_coder *coder, rdz_warp *warp)
{
    int32_t *m = warp->linear;
    bool upside_down = rdz_code_rare(coder, m[0] < 0);
    m[0] = rdz_code_around(coder, m[0], upside_down ? -ONE : ONE, STRETCH_SCALE);
    m[1] = rdz_code_around(coder, m[1], 0, TURN_SCALE);
    m[2] = rdz_code_around(coder, m[2], -m[1], STRETCH_SCALE);
    m[3] = rdz_code_around(coder, m[3], m[0], STRETCH_SCALE);
    for (int axis = 0; axis < 2; axis++)
        warp->shift[axis] = rdz_code_around(coder, warp->shift[axis], 0, SHIFT_SCALE);
}

/* Codes the index of a usual step. The index after the last says that any other step follows. */
static int32_t code_step(rdz_coder *coder, int32_t step)
{
    uint32_t choice = 0;
    while (choice < RDZ_COUNT(rdz_usual_steps) && rdz_usual_steps[choice] != step)
        choice++;
    choice = rdz_code_bits(coder, choice, STEP_CHOICE_BITS);
    if (choice < RDZ_COUNT(rdz_usual_steps))
        return rdz_usual_steps[choice];
    return (int32_t)rdz_code_bits(coder, (uint32_t)step, STEP_BITS);
}

/* Skin stretches smoothly, so a weight shrinks with the square of its frequency. It also tends to
 * be large where those coded before it are, above all the other axis's at the same frequency. */
static int64_t expected_magnitude(const rdz_warp *warp, int axis, int row, int column)
{
    const int32_t squared_frequency = row * row + column * column;
    if (!squared_frequency)
        return MAGNITUDE_ONE;
    int32_t expected = LEAST_MAGNITUDE;
    expected += BY_FREQUENCY / (rdz_max(warp->step, 1) * squared_frequency);
    expected += BY_OWN_LOWER * rdz_lower_magnitudes(warp, axis, row, column);
    expected += BY_OTHER_LOWER * rdz_lower_magnitudes(warp, 1 - axis, row, column);
    if (axis == 1)
        expected += BY_OTHER_AXIS * abs(warp->weights[0][row][column]);
    return expected;
}

/* The magnitude is in unary, with the odds of a geometric distribution of the expected mean. The
 * mean grows with the magnitude, which makes outliers cheaper. A damaged code may give a magnitude
 * that is one over the limit, which the caller's check of the warp then finds. */
static int32_t code_weight(rdz_coder *coder, int64_t expected, int32_t weight)
{
    int32_t magnitude = 0;
    while (magnitude <= RDZ_WARP_MAX_WEIGHT) {
        uint32_t chance_of_more = (uint32_t)(expected * RDZ_CERTAIN / (expected + MAGNITUDE_ONE));
        if (!rdz_code_bit(coder, abs(weight) > magnitude, chance_of_more))
            break;
        magnitude++;
        expected += GROWTH;
    }
    if (!magnitude)
        return 0;
    bool is_negative = rdz_code_bits(coder, weight < 0, 1);
    return is_negative ? -magnitude : magnitude;
}

/* The weights of frequency 0 would only repeat the shift, so a flag says whether they are there. */
static bool code_weights(rdz_coder *coder, rdz_warp *warp)
{
    bool has_constant = rdz_code_rare(coder, warp->weights[0][0][0] || warp->weights[1][0][0]);
    for (int row = 0; row < warp->order[1]; row++) {
        for (int column = 0; column < warp->order[0]; column++) {
            if (row == 0 && column == 0 && !has_constant)
                continue;
            for (int axis = 0; axis < 2; axis++) {
                int16_t *weight = &warp->weights[axis][row][column];
                int64_t expected = expected_magnitude(warp, axis, row, column);
                *weight = (int16_t)code_weight(coder, expected, *weight);
            }
        }
    }
    return rdz_warp_valid(warp);
}

bool rdz_code_warp(rdz_coder *coder, rdz_warp *warp)
{
    warp->negated = rdz_code_rare(coder, warp->negated);
    code_pose(coder, warp);
    bool is_rigid = rdz_code_rare(coder, !warp->order[0] || !warp->order[1]);
    if (is_rigid)
        return rdz_warp_valid(warp);
    for (int axis = 0; axis < 2; axis++) {
        warp->order[axis] = rdz_code_around(coder, warp->order[axis], USUAL_ORDER, 0);
        warp->box_start[axis] = rdz_code_around(coder, warp->box_start[axis], USUAL_START, 1);
        warp->box_size[axis] = rdz_code_around(coder, warp->box_size[axis], USUAL_SIZE, 1);
    }
    warp->step = code_step(coder, warp->step);
    if (!rdz_warp_valid(warp)) /* the orders bound the loops over the weights */
        return false;
    return code_weights(coder, warp);
}
