/* Builds the partial picture. */
#include "codec/wsq/model/picture.h"

#include "lib/learn/arena.h"

enum {
    MAX_TONE = 1000 << WSQ_VALUE_BITS, /* white and black lie no further from 0 */
    FRAME_BITS = 8                     /* of the frame's mean and scale */
};

/* The value that stands for a grey of the scanner. */
static int32_t value_of_grey(const wsq_frame *frame, int64_t grey)
{
    const int64_t difference = (grey << FRAME_BITS) - rdz_wsq_fixed(frame->mean, FRAME_BITS);
    const int64_t scale = rdz_max(rdz_wsq_fixed(frame->scale, FRAME_BITS), 1);
    const int64_t value = difference * (1 << WSQ_VALUE_BITS) / scale;
    if (value < -MAX_TONE)
        return -MAX_TONE;
    return value < MAX_TONE ? (int32_t)value : MAX_TONE;
}

static bool has_shading(const wsq_design *design)
{
    return design->has_cells || design->regressors > WSQ_NEIGHBOURS + WSQ_VIEW_RECTIFIED;
}

/* The margins lie in a further run of lanes after each row, and before the first. */
static wsq_plane take_plane(learn_arena *arena, rdz_wsq_region region)
{
    rdz_wsq_region padded = region;
    padded.width += WSQ_LANES;
    learn_arena_take(arena, WSQ_LANES * sizeof(int16_t));
    wsq_plane plane = wsq_plane_for(padded, learn_arena_take(arena, wsq_plane_size(padded)));
    plane.width = region.width;
    return plane;
}

static void lay_out(wsq_picture *picture, learn_arena *arena)
{
    const wsq_design *design = picture->design;
    const rdz_wsq_region half = wsq_lowest_region(picture->transform, 1);
    const rdz_wsq_region full = wsq_lowest_region(picture->transform, 0);
    picture->whole = take_plane(arena, half);
    if (has_shading(design))
        picture->shading = take_plane(arena, half);
    if (design->has_full_picture)
        picture->full_whole = take_plane(arena, full);
    if (design->has_full_picture && has_shading(design))
        picture->full_shading = take_plane(arena, full);
    if (design->has_cells) {
        const rdz_wsq_region grid = wsq_lowest_region(picture->transform, WSQ_CELL_DEPTH);
        const size_t count = (size_t)grid.width * (size_t)grid.height;
        picture->cells = learn_arena_take(arena, count * sizeof *picture->cells);
        picture->cell_sums = learn_arena_take(arena, rdz_wsq_cell_sums_size(picture->transform));
    }
}

ridgez_status rdz_wsq_picture_create(wsq_picture *picture, const wsq_frame *frame,
                                     const wsq_transform *transform, const wsq_design *design)
{
    *picture = (wsq_picture){.transform = transform,
                             .design = design,
                             .white = value_of_grey(frame, UINT8_MAX),
                             .black = value_of_grey(frame, 0),
                             .depth = 1};
    learn_arena arena = {0};
    lay_out(picture, &arena);
    picture->memory = learn_arena_allocate(&arena);
    if (!picture->memory)
        return RIDGEZ_ERROR_MEMORY;
    lay_out(picture, &arena);
    return RIDGEZ_OK;
}

void rdz_wsq_picture_free(wsq_picture *picture)
{
    free(picture->memory);
    picture->memory = NULL;
}

/* The first and the last column repeat outwards. */
static void fill_margins(const wsq_plane *plane)
{
    for (int y = 0; y < plane->height; y++) {
        int16_t *row = wsq_row(plane, y);
        row[-1] = row[0];
        row[plane->width] = row[plane->width - 1];
    }
}

void rdz_wsq_picture_add(wsq_picture *picture, int subband, const wsq_plane *values)
{
    const wsq_transform *transform = picture->transform;
    const rdz_wsq_node *node = &transform->tree.subbands[subband];
    rdz_wsq_add_synthesis(transform, &picture->whole, picture->depth, node, values);
    fill_margins(&picture->whole);
    if (subband < WSQ_COARSE_SUBBANDS && has_shading(picture->design))
        rdz_wsq_add_synthesis(transform, &picture->shading, picture->depth, node, values);
}

void rdz_wsq_picture_enlarge(wsq_picture *picture)
{
    const wsq_transform *transform = picture->transform;
    const rdz_wsq_node *half = &transform->tree.splits[1];
    rdz_wsq_add_synthesis(transform, &picture->full_whole, 0, half, &picture->whole);
    fill_margins(&picture->full_whole);
    if (has_shading(picture->design))
        rdz_wsq_add_synthesis(transform, &picture->full_shading, 0, half, &picture->shading);
    picture->whole = picture->full_whole;
    picture->shading = picture->full_shading;
    picture->depth = 0;
}
