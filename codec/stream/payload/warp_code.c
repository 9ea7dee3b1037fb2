/* The warp of the given print in a stream. The format fixes every number here; they were fitted to
 * the warps between training prints. */
#include "codec/stream/payload/warp_code.h"

#include "codec/coder/symbols.h"
#include "lib/base/integer.h"

#include <stdlib.h>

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
    UNIT = 1024 /* of an expected magnitude */
};

/* The steps that the aligner chooses from. The choice after the last stands for any other. */
static const int32_t usual_steps[(1 << STEP_CHOICE_BITS) - 1] = {32, 48, 64, 96, 128, 176, 255};

static int32_t code_around(rdz_coder *coder, int32_t value, int32_t usual, unsigned scale)
{
    return usual + rdz_code_signed(coder, value - usual, scale);
}

/* A pose is near a pure turn, so the second row of its matrix is coded by the first. */
static void code_pose(rdz_coder *coder, rdz_warp *warp)
{
    int32_t *m = warp->linear;
    bool upside_down = rdz_code_rare(coder, m[0] < 0);
    m[0] = code_around(coder, m[0], upside_down ? -ONE : ONE, STRETCH_SCALE);
    m[1] = code_around(coder, m[1], 0, TURN_SCALE);
    m[2] = code_around(coder, m[2], -m[1], STRETCH_SCALE);
    m[3] = code_around(coder, m[3], m[0], STRETCH_SCALE);
    for (int axis = 0; axis < 2; axis++)
        warp->shift[axis] = code_around(coder, warp->shift[axis], 0, SHIFT_SCALE);
}

static int32_t code_step(rdz_coder *coder, int32_t step)
{
    uint32_t choice = 0;
    while (choice < RDZ_COUNT(usual_steps) && usual_steps[choice] != step)
        choice++;
    choice = rdz_code_bits(coder, choice, STEP_CHOICE_BITS);
    return choice < RDZ_COUNT(usual_steps)
               ? usual_steps[choice]
               : (int32_t)rdz_code_bits(coder, (uint32_t)step, STEP_BITS);
}

/* The sum of the magnitudes at the two next lower frequencies, or twice the only one. */
static int32_t lower_magnitudes(const rdz_warp *warp, int axis, int row, int column)
{
    if (row + column < 2)
        return 0;
    const int16_t(*weights)[RDZ_WARP_MAX_ORDER] = warp->weights[axis];
    int32_t left = abs(column ? weights[row][column - 1] : weights[row - 1][column]);
    return left + (row ? abs(weights[row - 1][column]) : left);
}

/* Skin stretches smoothly, so a weight shrinks with the square of its frequency. It also tends to
 * be large where those coded before it are, above all the other axis's at the same frequency. */
static int64_t expected_magnitude(const rdz_warp *warp, int axis, int row, int column)
{
    int32_t by_frequency = 500000 / (rdz_max(warp->step, 1) * (row * row + column * column));
    return 8 + by_frequency + 64 * lower_magnitudes(warp, axis, row, column) +
           40 * lower_magnitudes(warp, !axis, row, column) +
           (axis ? 288 * abs(warp->weights[0][row][column]) : 0);
}

/* The magnitude is in unary, with the odds of a geometric distribution of the expected mean. That
 * grows as the magnitude does, which makes outliers cheaper. A damaged code may give one
 * too many. */
static int32_t code_weight(rdz_coder *coder, int64_t expected, int32_t weight)
{
    enum {
        GROWTH = 64
    };
    int32_t size = 0;
    while (size <= RDZ_WARP_MAX_WEIGHT &&
           rdz_code_bit(coder, abs(weight) > size,
                        (uint32_t)(expected * RDZ_CERTAIN / (expected + UNIT)))) {
        size++;
        expected += GROWTH;
    }
    return size && rdz_code_bits(coder, weight < 0, 1) ? -size : size;
}

/* The weights of frequency 0 would only repeat the shift, so they are seldom there. */
static bool code_weights(rdz_coder *coder, rdz_warp *warp)
{
    bool constant = rdz_code_rare(coder, warp->weights[0][0][0] || warp->weights[1][0][0]);
    for (int row = 0; row < warp->order[1]; row++)
        for (int column = row || constant ? 0 : 1; column < warp->order[0]; column++)
            for (int axis = 0; axis < 2; axis++) {
                int16_t *weight = &warp->weights[axis][row][column];
                int64_t expected =
                    row || column ? expected_magnitude(warp, axis, row, column) : UNIT;
                *weight = (int16_t)code_weight(coder, expected, *weight);
            }
    return rdz_warp_valid(warp);
}

bool rdz_code_warp(rdz_coder *coder, rdz_warp *warp)
{
    warp->negated = rdz_code_rare(coder, warp->negated);
    code_pose(coder, warp);
    if (rdz_code_rare(coder, !warp->order[0] || !warp->order[1]))
        return rdz_warp_valid(warp);
    for (int axis = 0; axis < 2; axis++) {
        warp->order[axis] = code_around(coder, warp->order[axis], USUAL_ORDER, 0);
        warp->box_start[axis] = code_around(coder, warp->box_start[axis], USUAL_START, 1);
        warp->box_size[axis] = code_around(coder, warp->box_size[axis], USUAL_SIZE, 1);
    }
    warp->step = code_step(coder, warp->step);
    return rdz_warp_valid(warp) && code_weights(coder, warp);
}
