/* The memory of a walk, and what it does between rows. */
#include "codec/grey/walk.h"

#include "codec/grey/near_copy.h"
#include "lib/base/cpu.h"
#include "lib/learn/arena.h"

#include <string.h>

static grey_kernel *const kernels[RDZ_CPU_COUNT] = {
    [RDZ_CPU_C] = rdz_grey_kernel_c,
#ifdef HAVE_X86
    [RDZ_CPU_AVX2] = rdz_grey_kernel_avx2,
#endif
#ifdef HAVE_ARM64
    [RDZ_CPU_NEON] = rdz_grey_kernel_neon,
#endif
};

static size_t cell_bytes(grey_fit_design fit)
{
    return grey_cell_size(fit) * sizeof(int32_t);
}

/* A cell for each block of columns, and an empty one beyond either end. */
static int32_t *take_cells(learn_arena *arena, uint32_t width, grey_fit_design fit)
{
    const size_t columns = (size_t)rdz_min((int32_t)width, GREY_FIT_SPAN);
    const size_t blocks = (columns + fit.block - 1) / fit.block;
    return learn_arena_take(arena, (blocks + 2) * cell_bytes(fit));
}

static void lay_out(grey_walk *walk, learn_arena *arena)
{
    const grey_design *design = &grey_designs[walk->design];
    const size_t stride = (size_t)walk->stride;
    const size_t rows = GREY_MARGIN + 1;
    walk->values = learn_arena_take(arena, rows * stride * sizeof *walk->values);
    walk->errors = learn_arena_take(arena, rows * stride * sizeof *walk->errors);
    walk->copied = learn_arena_take(arena, stride * sizeof *walk->copied);
    walk->copied_above = learn_arena_take(arena, stride * sizeof *walk->copied_above);
    walk->uniform = learn_arena_take(arena, stride * sizeof *walk->uniform);
    walk->columns = learn_arena_take(arena, walk->width * sizeof *walk->columns);
    walk->column_errors = learn_arena_take(arena, stride * sizeof *walk->column_errors);

    for (unsigned f = 0; f < design->fits; f++)
        walk->fits[f].cells = take_cells(arena, walk->width, design->fit[f]);
    walk->row_fit.cell = learn_arena_take(arena, cell_bytes(grey_row_fit));
    if (walk->has_sides)
        walk->side_fit.cells = take_cells(arena, walk->width, grey_side_fit);

    if (walk->refining) {
        grey_refiner *refiner = &walk->refiner;
        refiner->uses = learn_arena_take(arena, ((size_t)walk->top + 1) * sizeof *refiner->uses);
        refiner->slots = learn_arena_take(arena, sizeof *refiner->slots << design->slot_bits);
    }
}

ridgez_status rdz_grey_walk_start(grey_walk *walk)
{
    rdz_cpu cpu;
    ridgez_status status = rdz_cpu_choose(&cpu);
    if (status)
        return status;
    walk->kernel = kernels[cpu];
    rdz_learn_curves_init(&walk->curves);
    walk->range = learn_make_unit(&walk->curves, learn_value_of(walk->top));
    walk->has_sides = walk->sides.reference || walk->sides.pattern;
    walk->stride = (ptrdiff_t)walk->width + 2 * GREY_MARGIN;

    learn_arena arena = {0};
    lay_out(walk, &arena);
    walk->memory = learn_arena_allocate(&arena);
    if (!walk->memory)
        return RIDGEZ_ERROR_MEMORY;
    lay_out(walk, &arena);

    const ptrdiff_t above_the_page = GREY_MARGIN * walk->stride;
    for (ptrdiff_t i = 0; i < above_the_page; i++)
        walk->values[i] = learn_value_of(walk->first);
    /* Whatever lies beyond a near copy counts as copied. */
    memset(walk->copied, walk->is_near_copy, (size_t)walk->stride);
    memset(walk->copied_above, walk->is_near_copy, (size_t)walk->stride);
    /* From here on, each array points past its margins, at column 0 of the present row. */
    walk->values += above_the_page + GREY_MARGIN;
    walk->errors += above_the_page + GREY_MARGIN;
    walk->copied += GREY_MARGIN;
    walk->copied_above += GREY_MARGIN;
    walk->uniform += GREY_MARGIN;
    walk->column_errors += GREY_MARGIN;
    grey_refiner_start(&walk->refiner, &grey_designs[walk->design]);
    return RIDGEZ_OK;
}

/* The left margin repeats the first pixel of the row above, since this row's is not known yet. */
static void fill_left_margin(const grey_walk *walk, int32_t *row)
{
    for (ptrdiff_t i = 1; i <= GREY_MARGIN; i++)
        row[-i] = row[-walk->stride];
}

static void begin_row(grey_walk *walk)
{
    fill_left_margin(walk, walk->values);
    fill_left_margin(walk, walk->errors);
    for (size_t f = 0; f < GREY_MAX_FITS; f++)
        walk->fits[f].block_end = 0;
    walk->side_fit.block_end = 0;
    walk->row_fit.block_end = 0;
    memset(walk->row_fit.cell, 0, cell_bytes(grey_row_fit));
    walk->row = (grey_trend){0};
    grey_refiner_begin_row(&walk->refiner);
}

/* Fills a finished row's right margin with its last pixel, and moves every row up by one. The
 * page's first row also stands in for all those above it. */
static void scroll(const grey_walk *walk, int32_t *row)
{
    for (size_t i = 0; i < GREY_MARGIN; i++)
        row[walk->width + i] = row[walk->width - 1];

    int32_t *whole_row = row - GREY_MARGIN;
    for (ptrdiff_t up = GREY_MARGIN; up > 0; up--) {
        int32_t *target = whole_row - up * walk->stride;
        const int32_t *source = walk->y == 0 ? whole_row : target + walk->stride;
        memcpy(target, source, (size_t)walk->stride * sizeof *row);
    }
}

void rdz_grey_walk_row(grey_walk *walk, rdz_coder *coder, uint16_t *ranks)
{
    begin_row(walk);
    if (walk->is_near_copy && coder && coder->writer)
        rdz_grey_choose_copied(walk, ranks);
    walk->kernel(walk, coder, ranks);
    memcpy(walk->copied_above, walk->copied, walk->width);
    scroll(walk, walk->values);
    scroll(walk, walk->errors);
    walk->y++;
}

void rdz_grey_walk_free(grey_walk *walk)
{
    free(walk->memory);
    walk->memory = NULL;
}
