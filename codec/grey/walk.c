/* The memory of a walk, and what it does between rows. */
#include "codec/grey/walk.h"

#include "codec/bilevel/kernel/kernels.h"
#include "codec/grey/arena.h"

#include <string.h>

/* The same instruction set as for bi-level pages. */
static grey_kernel *find_kernel(void)
{
    rdz_kernel *kernel = rdz_kernel_find(getenv("RIDGEZ_CPU"));
#ifdef HAVE_X86
    if (kernel == rdz_kernel_avx2)
        return rdz_grey_kernel_avx2;
#endif
#ifdef HAVE_ARM64
    if (kernel == rdz_kernel_neon)
        return rdz_grey_kernel_neon;
#endif
    return kernel ? rdz_grey_kernel_c : NULL;
}

static size_t cells_size(const grey_walk *walk, grey_fit_design fit)
{
    size_t span = (size_t)rdz_min((int32_t)walk->width, GREY_FIT_SPAN);
    return ((span + fit.block - 1) / fit.block + 2) * grey_cell_size(fit) * sizeof(int32_t);
}

static void lay_out(grey_walk *walk, grey_arena *arena)
{
    const grey_design *design = &grey_designs[walk->network->design];
    size_t stride = (size_t)walk->stride, plane = (GREY_MARGIN + 1) * stride * sizeof(int32_t);
    walk->values = grey_take(arena, plane);
    walk->errors = grey_take(arena, plane);
    walk->calm = grey_take(arena, stride);
    walk->columns = grey_take(arena, stride * sizeof *walk->columns);
    for (unsigned f = 0; f < design->fits; f++)
        walk->fits[f].cells = grey_take(arena, cells_size(walk, design->fit[f]));
    walk->row_fit.cell = grey_take(arena, grey_cell_size(grey_row_fit) * sizeof(int32_t));
    if (walk->sides.mate || walk->sides.pattern)
        walk->side_fit.cells = grey_take(arena, cells_size(walk, grey_side_fit));
    if (walk->refining) {
        walk->uses = grey_take(arena, ((size_t)walk->top + 1) * sizeof *walk->uses);
        walk->refiner.slots = grey_take(arena, sizeof(grey_slot) << design->slot_bits);
    }
}

ridgez_status rdz_grey_walk_start(grey_walk *walk)
{
    const grey_design *design = &grey_designs[walk->network->design];
    grey_arena arena = {0};
    walk->kernel = find_kernel();
    if (!walk->kernel)
        return RIDGEZ_ERROR_CPU;
    walk->stride = (ptrdiff_t)walk->width + 2 * GREY_MARGIN;
    lay_out(walk, &arena);
    walk->memory = grey_arena_allocate(&arena);
    if (!walk->memory)
        return RIDGEZ_ERROR_MEMORY;
    lay_out(walk, &arena);
    for (ptrdiff_t i = 0; i < GREY_MARGIN * walk->stride; i++)
        walk->values[i] = walk->first << GREY_VALUE_BITS;
    walk->values += GREY_MARGIN * walk->stride + GREY_MARGIN;
    walk->errors += GREY_MARGIN * walk->stride + GREY_MARGIN;
    walk->calm += GREY_MARGIN;
    walk->columns += GREY_MARGIN;
    for (size_t depth = 0; depth < GREY_DEPTHS; depth++)
        for (size_t c = 0; c < design->contexts; c++)
            walk->refiner.weights[depth][c] = GREY_FIRST_BLEND / (int32_t)design->contexts;
    if (!walk->network->training_rate)
        walk->network->features = grey_own_features(design) +
                                  (walk->side_fit.cells ? GREY_PATTERN_FEATURES : 0) +
                                  (walk->sides.mate ? GREY_MATE_FEATURES : 0);
    rdz_grey_curves_init(&walk->curves);
    return RIDGEZ_OK;
}

/* Left of a row is the first pixel of the row above, and right of it is its own last. */
static void begin_row(const grey_walk *walk, int32_t *row)
{
    for (ptrdiff_t i = 1; i <= GREY_MARGIN; i++)
        row[-i] = row[-walk->stride];
}

/* The first row also stands in for those above it. */
static void end_row(const grey_walk *walk, int32_t *row)
{
    size_t size = (size_t)walk->stride * sizeof *row;
    for (size_t i = 0; i < GREY_MARGIN; i++)
        row[walk->width + i] = row[walk->width - 1];
    for (ptrdiff_t up = GREY_MARGIN; up > 0; up--)
        memcpy(row - GREY_MARGIN - up * walk->stride,
               row - GREY_MARGIN - (walk->y ? up - 1 : 0) * walk->stride, size);
}

void rdz_grey_walk_row(grey_walk *walk, rdz_coder *coder, uint16_t *levels)
{
    begin_row(walk, walk->values);
    begin_row(walk, walk->errors);
    for (size_t f = 0; f < GREY_MAX_FITS; f++)
        walk->fits[f].next_x = 0;
    walk->row_fit.next_x = walk->side_fit.next_x = 0;
    memset(walk->row_fit.cell, 0, grey_cell_size(grey_row_fit) * sizeof(int32_t));
    walk->row.bias = walk->row.spread = 0;
    walk->rare_x = INT16_MIN;
    walk->kernel(walk, coder, levels);
    end_row(walk, walk->values);
    end_row(walk, walk->errors);
    walk->y++;
}

void rdz_grey_walk_free(grey_walk *walk)
{
    free(walk->memory);
    walk->memory = NULL;
}
