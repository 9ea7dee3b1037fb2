/* The warp of the reference as format version 1 codes it. The format fixes every number here. */
#include "codec/stream/payload/warp_code.h"

#include "lib/base/integer.h"

enum {
    ONE = 1 << RDZ_WARP_LINEAR_BITS,
    /* Scales for rdz_code_signed. */
    STRETCH_SCALE = 5,
    TURN_SCALE = 7,
    SHIFT_SCALE = 8,

    ORDER_BITS = 4,
    STEP_BITS = 8,
    USUAL_START = 3,
    USUAL_SIZE = 16,

    CONTEXTS = 6,
    UNARY = 3 /* magnitudes from here on take a Golomb code */
};

static void code_pose(rdz_coder *coder, rdz_warp *warp)
{
    int32_t *m = warp->linear;
    m[0] = rdz_code_around(coder, m[0], ONE, STRETCH_SCALE);
    m[1] = rdz_code_around(coder, m[1], 0, TURN_SCALE);
    m[2] = rdz_code_around(coder, m[2], -m[1], STRETCH_SCALE);
    m[3] = rdz_code_around(coder, m[3], m[0], STRETCH_SCALE);
    for (int axis = 0; axis < 2; axis++)
        warp->shift[axis] = rdz_code_around(coder, warp->shift[axis], 0, SHIFT_SCALE);
}

/* A higher context expects a larger weight. It is the bit length of the lower magnitudes. */
static int context_of(const rdz_warp *warp, int axis, int row, int column)
{
    if (row + column < 2)
        return CONTEXTS - 2;
    const int32_t lower = rdz_lower_magnitudes(warp, axis, row, column);
    int context = 0;
    while (lower >> context && context < CONTEXTS - 1)
        context++;
    return context;
}

static int32_t code_weight(rdz_coder *coder, rdz_flag *larger, int context, int32_t weight)
{
    int32_t magnitude = 0;
    while (magnitude < UNARY && rdz_code_flag(coder, larger + magnitude, abs(weight) > magnitude))
        magnitude++;
    if (!magnitude)
        return 0;
    int32_t excess = 0;
    if (magnitude == UNARY) {
        excess = weight < 0 ? weight + UNARY : weight - UNARY;
        excess = rdz_code_signed(coder, excess, (unsigned)rdz_max(context - 3, 0));
    }
    /* An excess shows the weight's sign. Without one, a sign bit follows. */
    bool is_negative = excess < 0;
    if (!excess)
        is_negative = rdz_code_bits(coder, weight < 0, 1);
    return is_negative ? excess - magnitude : excess + magnitude;
}

/* The flags start out expecting larger weights in higher contexts. */
static void start_flags(rdz_flag larger[CONTEXTS][UNARY])
{
    for (uint32_t context = 0; context < CONTEXTS; context++) {
        for (uint32_t magnitude = 0; magnitude < UNARY; magnitude++) {
            const uint32_t zeros = 5 - context * 3 / 4;
            const uint32_t ones = 1 + context + (magnitude == 0);
            larger[context][magnitude] = (rdz_flag){{zeros, ones}};
        }
    }
}

static bool code_weights(rdz_coder *coder, rdz_warp *warp)
{
    rdz_flag larger[CONTEXTS][UNARY];
    start_flags(larger);
    for (int axis = 0; axis < 2; axis++) {
        for (int row = 0; row < warp->order[1]; row++) {
            for (int column = 0; column < warp->order[0]; column++) {
                int16_t *weight = &warp->weights[axis][row][column];
                int context = context_of(warp, axis, row, column);
                int32_t coded = code_weight(coder, larger[context], context, *weight);
                if (abs(coded) > RDZ_WARP_MAX_WEIGHT)
                    return false;
                *weight = (int16_t)coded;
            }
        }
    }
    return true;
}

bool rdz_code_warp_1(rdz_coder *coder, rdz_warp *warp)
{
    code_pose(coder, warp);
    bool has_field = rdz_code_bits(coder, warp->order[0] && warp->order[1], 1);
    if (!has_field)
        return rdz_warp_valid(warp);
    for (int axis = 0; axis < 2; axis++) {
        warp->order[axis] = (int32_t)rdz_code_bits(coder, (uint32_t)warp->order[axis], ORDER_BITS);
        warp->box_start[axis] = rdz_code_around(coder, warp->box_start[axis], USUAL_START, 1);
        warp->box_size[axis] = rdz_code_around(coder, warp->box_size[axis], USUAL_SIZE, 2);
    }
    warp->step = (int32_t)rdz_code_bits(coder, (uint32_t)warp->step, STEP_BITS);
    if (!rdz_warp_valid(warp)) /* the orders bound the loops over the weights */
        return false;
    return code_weights(coder, warp);
}
