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
static size_t count_cells(uint32_t width, grey_fit_design fit)
{
    const size_t columns = (size_t)rdz_min((int32_t)width, GREY_FIT_SPAN);
    return (columns + fit.block - 1) / fit.block + 2;
}

/* Until the first block is entered, the present cell is an empty one, with no examples to add. */
static grey_fit take_fit(learn_arena *arena, grey_fit_design design, size_t cell_count)
{
    int32_t *cells = learn_arena_take(arena, cell_count * cell_bytes(design));
    int16_t *examples = learn_arena_take(arena, grey_examples_bytes(design));
    return (grey_fit){.cells = cells, .cell = cells, .examples = examples};
}

static size_t count_columns(const grey_walk *walk)
{
    return (size_t)walk->width + 2 * GREY_MARGIN;
}

/* An array by column, with margins. The result points past the left one, at column 0. */
static void *take_row(learn_arena *arena, const grey_walk *walk, size_t element_size)
{
    uint8_t *row = learn_arena_take(arena, count_columns(walk) * element_size);
    return row ? row + GREY_MARGIN * element_size : NULL;
}

static void lay_out(grey_walk *walk, learn_arena *arena)
{
    const grey_design *design = &grey_designs[walk->design];
    for (size_t up = 0; up < GREY_ROWS; up++) {
        walk->values[up] = take_row(arena, walk, sizeof *walk->values[up]);
        walk->errors[up] = take_row(arena, walk, sizeof *walk->errors[up]);
    }
    walk->copied = take_row(arena, walk, sizeof *walk->copied);
    walk->copied_above = take_row(arena, walk, sizeof *walk->copied_above);
    walk->uniform = take_row(arena, walk, sizeof *walk->uniform);
    walk->columns = learn_arena_take(arena, walk->width * sizeof *walk->columns);
    walk->column_errors = take_row(arena, walk, sizeof *walk->column_errors);

    for (unsigned f = 0; f < design->fits; f++)
        walk->fits[f] = take_fit(arena, design->fit[f], count_cells(walk->width, design->fit[f]));
    walk->row_fit = take_fit(arena, design->row_fit, 1);
    if (walk->has_sides)
        walk->side_fit = take_fit(arena, grey_side_fit, count_cells(walk->width, grey_side_fit));

    if (walk->may_refine) {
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

    learn_arena arena = {0};
    lay_out(walk, &arena);
    walk->memory = learn_arena_allocate(&arena);
    if (!walk->memory)
        return RIDGEZ_ERROR_MEMORY;
    lay_out(walk, &arena);

    for (size_t up = 1; up < GREY_ROWS; up++) {
        int32_t *whole_row = walk->values[up] - GREY_MARGIN;
        for (size_t i = 0; i < count_columns(walk); i++)
            whole_row[i] = learn_value_of(walk->first);
    }
    /* Whatever lies beyond a near copy counts as copied. */
    memset(walk->copied - GREY_MARGIN, walk->is_near_copy, count_columns(walk));
    memset(walk->copied_above - GREY_MARGIN, walk->is_near_copy, count_columns(walk));
    grey_refiner_start(&walk->refiner, &grey_designs[walk->design]);
    return RIDGEZ_OK;
}

/* The left margin repeats the first pixel of the row above, since this row's is not known yet. */
static void fill_left_margin(int32_t *const *rows)
{
    for (ptrdiff_t i = 1; i <= GREY_MARGIN; i++)
        rows[0][-i] = rows[1][0];
}

static void begin_row(grey_walk *walk)
{
    const grey_fit_design row_fit = grey_designs[walk->design].row_fit;
    fill_left_margin(walk->values);
    fill_left_margin(walk->errors);
    for (size_t f = 0; f < GREY_MAX_FITS; f++)
        walk->fits[f].block_end = 0;
    walk->side_fit.block_end = 0;
    walk->row_fit.block_end = 0;
    memset(walk->row_fit.cell, 0, cell_bytes(row_fit));
    memset(walk->row_fit.examples, 0, grey_examples_bytes(row_fit));
    walk->row = (grey_trend){0};
    grey_refiner_begin_row(&walk->refiner);
}

/* Fills a finished row's right margin with its last pixel, and moves every row up by one. The
 * page's first row also stands in for all those above it. */
static void scroll(const grey_walk *walk, int32_t **rows)
{
    int32_t *finished = rows[0];
    for (size_t i = 0; i < GREY_MARGIN; i++)
        finished[walk->width + i] = finished[walk->width - 1];
    if (walk->y == 0)
        for (size_t up = 1; up < GREY_ROWS; up++)
            memcpy(rows[up] - GREY_MARGIN, finished - GREY_MARGIN,
                   count_columns(walk) * sizeof *finished);

    int32_t *oldest = rows[GREY_ROWS - 1];
    memmove(rows + 1, rows, (GREY_ROWS - 1) * sizeof *rows);
    rows[0] = oldest;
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
