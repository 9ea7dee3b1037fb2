/* Sets up the integer transform: its filters, from the frame's decimals, and its memory. */
#include "codec/wsq/model/transform.h"

#include "lib/learn/arena.h"

int32_t rdz_wsq_fixed(wsq_decimal number, int bits)
{
    uint64_t doubled = (uint64_t)number.digits << (bits + 1);
    for (unsigned i = 0; i < number.places; i++)
        doubled /= 10;
    const uint64_t rounded = (doubled + 1) / 2;
    const int32_t magnitude = rounded < INT32_MAX ? (int32_t)rounded : INT32_MAX;
    return number.negative ? -magnitude : magnitude;
}

static void add_tap(wsq_taps *taps, int offset, int32_t weight)
{
    taps->offsets[taps->count] = offset;
    taps->weights[taps->count] = (int16_t)rdz_clamp(weight, -INT16_MAX, INT16_MAX);
    taps->count++;
}

/* Odd filters centre the bands on samples 2k and 2k + 1, and even ones both between these two. */
static void make_analysis(wsq_taps *taps, int band, const wsq_filter *filter)
{
    const int used = rdz_min(((int)filter->length + 1) / 2, WSQ_USED_TAPS);
    for (int i = 0; i < used; i++) {
        const int32_t weight = rdz_wsq_fixed(filter->half[i], WSQ_FILTER_BITS);
        if (filter->length % 2) {
            add_tap(taps, band - i, weight);
            if (i > 0)
                add_tap(taps, band + i, weight);
        } else {
            add_tap(taps, -i, weight);
            add_tap(taps, 1 + i, band == RDZ_WSQ_LOW ? weight : -weight);
        }
    }
}

/* A band's synthesis filter is the other band's analysis filter, mirrored so that it is centred on
 * this band, and with every second sign changed. */
static void make_synthesis(wsq_taps phases[WSQ_PHASES], int band, const wsq_taps *other)
{
    for (int i = 0; i < other->count; i++) {
        /* Coefficient k adds to sample 2k + reach. */
        const int reach = 1 - other->offsets[i];
        const int phase = reach & 1;
        const int32_t weight = other->weights[i];
        add_tap(&phases[phase], (phase - reach) / 2, phase == band ? weight : -weight);
    }
}

static void lay_out(wsq_transform *transform, learn_arena *arena)
{
    for (int depth = 1; depth < RDZ_WSQ_MAX_DEPTH; depth++) {
        const size_t size = wsq_plane_size(wsq_lowest_region(transform, depth));
        transform->between[depth] = learn_arena_take(arena, size);
    }
    const int width = wsq_lowest_region(transform, 0).width;
    const rdz_wsq_region ring = {.width = width, .height = WSQ_RING_ROWS};
    transform->ring = learn_arena_take(arena, wsq_plane_size(ring));

    const rdz_wsq_region line = {.width = width + 4 * WSQ_ROW_MARGIN, .height = 1};
    transform->line = learn_arena_take(arena, wsq_plane_size(line));
    for (int phase = 0; phase < WSQ_PHASES; phase++)
        transform->phases[phase] = learn_arena_take(arena, wsq_plane_size(line));
}

ridgez_status rdz_wsq_transform_create(wsq_transform *transform, const wsq_frame *frame)
{
    *transform = (wsq_transform){.odd_filters = frame->lowpass.length % 2};
    rdz_wsq_grow_tree(&transform->tree, (int)frame->width, (int)frame->height);
    make_analysis(&transform->analysis[RDZ_WSQ_LOW], RDZ_WSQ_LOW, &frame->lowpass);
    make_analysis(&transform->analysis[RDZ_WSQ_HIGH], RDZ_WSQ_HIGH, &frame->highpass);
    for (int band = 0; band < RDZ_WSQ_BANDS; band++)
        make_synthesis(transform->synthesis[band], band, &transform->analysis[1 - band]);

    learn_arena arena = {0};
    lay_out(transform, &arena);
    transform->memory = learn_arena_allocate(&arena);
    if (!transform->memory)
        return RIDGEZ_ERROR_MEMORY;
    lay_out(transform, &arena);
    return RIDGEZ_OK;
}

void rdz_wsq_transform_free(wsq_transform *transform)
{
    free(transform->memory);
    transform->memory = NULL;
}
