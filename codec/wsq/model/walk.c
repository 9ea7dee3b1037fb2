/* The memory of a walk, and its steps from row to row. */
#include "codec/wsq/model/walk.h"

#include "lib/base/cpu.h"
#include "lib/learn/arena.h"

static wsq_kernel *const kernels[RDZ_CPU_COUNT] = {
    [RDZ_CPU_C] = rdz_wsq_kernel_c,
#ifdef HAVE_X86
    [RDZ_CPU_AVX2] = rdz_wsq_kernel_avx2,
#endif
#ifdef HAVE_ARM64
    [RDZ_CPU_NEON] = rdz_wsq_kernel_neon,
#endif
};

static void lay_out(wsq_walk *walk, learn_arena *arena)
{
    const size_t columns = (size_t)wsq_lowest_region(&walk->transform, WSQ_FINE_DEPTH).width;
    const size_t regressors = wsq_designs[walk->design].regressors;
    const rdz_wsq_region grid = wsq_lowest_region(&walk->transform, WSQ_CELL_DEPTH);
    walk->planes = learn_arena_take(arena, rdz_wsq_planes_size(walk));
    walk->history = learn_arena_take(arena, wsq_plane_size(grid));
    walk->surroundings = learn_arena_take(arena, columns * sizeof *walk->surroundings);
    walk->correlations =
        learn_arena_take(arena, (columns + 2) * regressors * sizeof *walk->correlations);
}

ridgez_status rdz_wsq_walk_start(wsq_walk *walk)
{
    rdz_cpu cpu;
    ridgez_status status = rdz_cpu_choose(&cpu);
    if (!status)
        status = rdz_wsq_transform_create(&walk->transform, walk->frame);
    if (!status)
        status = rdz_wsq_picture_create(&walk->picture, walk->frame, &walk->transform,
                                        &wsq_designs[walk->design]);
    if (status)
        return status;
    walk->kernel = kernels[cpu];
    rdz_wsq_subband_starts(walk->frame, walk->starts);
    rdz_learn_curves_init(&walk->curves);

    learn_arena arena = {0};
    lay_out(walk, &arena);
    walk->memory = learn_arena_allocate(&arena);
    if (!walk->memory)
        return RIDGEZ_ERROR_MEMORY;
    lay_out(walk, &arena);
    return RIDGEZ_OK;
}

static void move_to_next_subband(wsq_walk *walk)
{
    int index = 0;
    if (walk->subband.node) {
        rdz_wsq_leave_subband(walk);
        index = walk->subband.index + 1;
    }
    while (!wsq_has_coefficients(walk, index))
        index++;
    walk->y = 0;
    rdz_wsq_enter_subband(walk, index);
}

void rdz_wsq_walk_row(wsq_walk *walk, rdz_coder *coder)
{
    if (!walk->subband.node || walk->y == walk->subband.node->region.height)
        move_to_next_subband(walk);
    walk->kernel(walk, coder, walk->coefficients + walk->done);
    walk->done += (size_t)walk->subband.node->region.width;
    walk->y++;
}

void rdz_wsq_walk_free(wsq_walk *walk)
{
    rdz_wsq_picture_free(&walk->picture);
    rdz_wsq_transform_free(&walk->transform);
    free(walk->memory);
    walk->memory = NULL;
}
