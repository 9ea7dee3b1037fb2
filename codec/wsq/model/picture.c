/* Builds the partial picture, and draws its views. */
#include "codec/wsq/model/picture.h"

#include "lib/base/vectorized.h"
#include "lib/learn/arena.h"

/* Tones, as values at full size. A file scales its pixels so that they lie within 128 of 0. */
enum {
    MAX_TONE = 1000 << WSQ_VALUE_BITS,   /* white and black lie no further from 0 */
    RIDGE_LIMIT = 24 << WSQ_VALUE_BITS,  /* of WSQ_VIEW_LIMITED */
    PAPER_MARGIN = 16 << WSQ_VALUE_BITS, /* how far below white WSQ_VIEW_PAPER clips */
    EDGE_STEP = 12 << WSQ_VALUE_BITS     /* a greater step from pixel to pixel is an edge */
};

enum {
    FRAME_BITS = 8,     /* of the frame's mean and scale */
    CLIPPING_WEIGHT = 4 /* in WSQ_VIEW_SATURATED */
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

/* ---- The views. Every sum and difference wraps at 16 bits, so that a vector holds 16 of them.
 * Only a file that is no picture comes near that. */

static inline int16_t minus(int a, int b)
{
    return (int16_t)(a - b);
}

static inline int16_t within(int16_t value, int16_t low, int16_t high)
{
    const int16_t raised = (int16_t)(value > low ? value : low);
    return (int16_t)(raised < high ? raised : high);
}

static inline int16_t limited(int16_t value, int16_t bound)
{
    return within(value, (int16_t)-bound, bound);
}

static inline int16_t magnitude(int16_t value)
{
    return (int16_t)(value < 0 ? -value : value);
}

/* One view at the picture's present size. */
typedef struct {
    const wsq_picture *picture;
    wsq_view view;
    int16_t white, black, paper, dark, light; /* the middle tones run from dark to light */
    int16_t ridge_limit, edge_step;
} drawing;

static inline int16_t clipping(const drawing *self, int16_t pixel)
{
    return minus(within(pixel, self->black, self->white), pixel);
}

/* These views look at each pixel alone. */
static inline void draw_tones(drawing self, int y, ptrdiff_t width, int16_t *restrict row)
{
    const int16_t *here = wsq_row(&self.picture->whole, y);
    switch (self.view) {
    case WSQ_VIEW_SATURATED:
        for (ptrdiff_t x = 0; x < width; x++) {
            const int16_t middle = within(here[x], self.dark, self.light);
            row[x] = (int16_t)(middle + CLIPPING_WEIGHT * clipping(&self, here[x]));
        }
        break;
    case WSQ_VIEW_CLIPPED:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = clipping(&self, here[x]);
        break;
    default:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = minus(within(here[x], INT16_MIN, self.paper), here[x]);
    }
}

/* These look at it beside the shading. */
static inline void draw_ridges(drawing self, int y, ptrdiff_t width, int16_t *restrict row)
{
    const int16_t *here = wsq_row(&self.picture->whole, y);
    const int16_t *shading = wsq_row(&self.picture->shading, y);
    if (self.view == WSQ_VIEW_RECTIFIED) {
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = magnitude(minus(here[x], shading[x]));
    } else {
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = limited(minus(here[x], shading[x]), self.ridge_limit);
    }
}

/* And these beside its neighbours. The first and the last row repeat outwards. */
static inline void draw_differences(drawing self, int y, ptrdiff_t width, int16_t *restrict row)
{
    const wsq_plane *whole = &self.picture->whole;
    const int16_t *above = wsq_row(whole, rdz_max(y - 1, 0));
    const int16_t *here = wsq_row(whole, y);
    const int16_t *below = wsq_row(whole, rdz_min(y + 1, whole->height - 1));
    switch (self.view) {
    case WSQ_VIEW_DXY:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = minus(above[x - 1] + below[x + 1], above[x + 1] + below[x - 1]);
        break;
    case WSQ_VIEW_DIFFUSED:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = (int16_t)(limited(minus(here[x - 1], here[x]), self.edge_step) +
                               limited(minus(here[x + 1], here[x]), self.edge_step) +
                               limited(minus(above[x], here[x]), self.edge_step) +
                               limited(minus(below[x], here[x]), self.edge_step));
        break;
    case WSQ_VIEW_SLOPE:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = (int16_t)(magnitude(minus(here[x - 1], here[x + 1])) +
                               magnitude(minus(above[x], below[x])));
        break;
    case WSQ_VIEW_DXX:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = minus(here[x - 1] + here[x + 1], 2 * here[x]);
        break;
    default:
        for (ptrdiff_t x = 0; x < width; x++)
            row[x] = minus(above[x] + below[x], 2 * here[x]);
    }
}

RDZ_VECTORIZED
static void draw_row(const void *context, int y, int16_t *row)
{
    const drawing *self = context;
    const ptrdiff_t width = rdz_round_up((unsigned)self->picture->whole.width, WSQ_LANES);
    switch (self->view) {
    case WSQ_VIEW_SATURATED:
    case WSQ_VIEW_CLIPPED:
    case WSQ_VIEW_PAPER:
        draw_tones(*self, y, width, row);
        break;
    case WSQ_VIEW_RECTIFIED:
    case WSQ_VIEW_LIMITED:
        draw_ridges(*self, y, width, row);
        break;
    default:
        draw_differences(*self, y, width, row);
    }
}

void rdz_wsq_picture_view(const wsq_picture *picture, wsq_view view, int subband,
                          const wsq_plane *regressors)
{
    const int32_t gain = 1 << picture->depth;
    const int32_t white = picture->white * gain;
    const int32_t black = picture->black * gain;
    const int32_t quarter = (white - black) / 4;
    /* At half size, a step from one value to the next also spans twice the distance. */
    const drawing self = {.picture = picture,
                          .view = view,
                          .white = (int16_t)white,
                          .black = (int16_t)black,
                          .paper = (int16_t)(white - PAPER_MARGIN * gain),
                          .dark = (int16_t)(black + quarter),
                          .light = (int16_t)(white - quarter),
                          .ridge_limit = (int16_t)(RIDGE_LIMIT * gain),
                          .edge_step = (int16_t)(EDGE_STEP * gain * gain)};
    const rdz_wsq_node *node = &picture->transform->tree.subbands[subband];
    rdz_wsq_analyse(picture->transform, draw_row, &self, picture->depth, node, regressors);
}
