/* What the walk does between subbands: it fills the planes, and finds the places and the scalars
 * from which inputs.h makes each coefficient's inputs. */
#include "codec/wsq/model/walk.h"

#include "lib/base/vectorized.h"

#define VIEW(name, gain)                                                                           \
    {                                                                                              \
        WSQ_PLANE_FIRST_VIEW + WSQ_VIEW_##name, 0, 0, gain                                         \
    }

/* The prediction is a weighted sum of these. */
static const wsq_place regressor_places[WSQ_MAX_REGRESSORS] = {{WSQ_PLANE_VALUE, -1, 0, 2},
                                                               {WSQ_PLANE_VALUE, 0, -1, 2},
                                                               {WSQ_PLANE_VALUE, -1, -1, 2},
                                                               {WSQ_PLANE_VALUE, 1, -1, 2},
                                                               {WSQ_PLANE_VALUE, -2, 0, 2},
                                                               {WSQ_PLANE_VALUE, 0, -2, 2},
                                                               VIEW(SATURATED, 2),
                                                               VIEW(DXY, 2),
                                                               VIEW(CLIPPED, 4),
                                                               VIEW(RECTIFIED, 2),
                                                               VIEW(LIMITED, 4),
                                                               VIEW(DIFFUSED, 2),
                                                               VIEW(PAPER, 2),
                                                               VIEW(SLOPE, 1),
                                                               VIEW(DXX, 8),
                                                               VIEW(DYY, 8)};

/* Of these, the network sees only the magnitudes. */
static const wsq_place magnitude_places[WSQ_MAX_MAGNITUDES] = {
    {WSQ_PLANE_ERROR, -1, 0, 1},  {WSQ_PLANE_ERROR, 0, -1, 1}, {WSQ_PLANE_ERROR, 1, -1, 1},
    {WSQ_PLANE_HISTORY, 0, 0, 1}, {WSQ_PLANE_LEFT, 0, 0, 1},   {WSQ_PLANE_UP, 0, 0, 1},
    {WSQ_PLANE_LEFT, 1, 0, 1},    {WSQ_PLANE_UP, 0, 1, 1},     {WSQ_PLANE_ERROR, -1, -1, 1},
    {WSQ_PLANE_ERROR, -2, 0, 1},  {WSQ_PLANE_LEFT, -1, 0, 1},  {WSQ_PLANE_UP, 0, -1, 1},
    {WSQ_PLANE_LEFT, 0, 1, 1},    {WSQ_PLANE_UP, 1, 0, 1},     {WSQ_PLANE_LEFT, 0, -1, 1},
    {WSQ_PLANE_UP, -1, 0, 1}};

enum {
    MIN_STEP = 1 << WSQ_STEP_BITS,
    MAX_STEP = 1 << 19,
    MAX_COUNTED = 2047,      /* a greater coefficient counts as this in another subband's planes */
    HISTORY_MEMORY_BITS = 3, /* with each subband, the history forgets one part in 2^this */
    CELL_INTERVAL = 4        /* the cells are described anew after so many subbands */
};

/* ---- The planes. */

static int view_count(const wsq_walk *walk)
{
    return (int)wsq_designs[walk->design].regressors - WSQ_NEIGHBOURS;
}

/* The transform writes whole runs of lanes, so the margin between two planes lies beyond those. */
static ptrdiff_t plane_stride_for(rdz_wsq_region region)
{
    return (ptrdiff_t)rdz_round_up((unsigned)region.width, WSQ_LANES) + WSQ_LANES / 2;
}

/* One more row of margin lies above, since a row's left margin is the end of the one before. */
static size_t planes_size_for(const wsq_walk *walk, rdz_wsq_region region)
{
    const size_t rows = (size_t)region.height + 2 * WSQ_PLANE_MARGIN + 1;
    const size_t planes = WSQ_PLANE_FIRST_VIEW + (size_t)view_count(walk);
    return rows * planes * (size_t)plane_stride_for(region) * sizeof *walk->planes;
}

size_t rdz_wsq_planes_size(const wsq_walk *walk)
{
    return planes_size_for(walk, wsq_lowest_region(&walk->transform, WSQ_FINE_DEPTH));
}

static wsq_plane plane_of(const wsq_subband *subband, int plane)
{
    const rdz_wsq_region region = subband->node->region;
    return (wsq_plane){region.width, region.height, subband->row_stride,
                       subband->origin + plane * subband->plane_stride};
}

static wsq_plane history_of(const wsq_walk *walk)
{
    return wsq_plane_for(wsq_lowest_region(&walk->transform, WSQ_CELL_DEPTH), walk->history);
}

static int32_t step_of(const wsq_frame *frame, int subband)
{
    const int32_t step = rdz_wsq_fixed(frame->bin_widths[subband], WSQ_VALUE_BITS + WSQ_STEP_BITS);
    return rdz_clamp(step, MIN_STEP, MAX_STEP);
}

RDZ_VECTORIZED
static void fill_with_history(const wsq_walk *walk, const wsq_plane *plane)
{
    const wsq_plane history = history_of(walk);
    const int depth = walk->subband.node->depth;
    for (int y = 0; y < plane->height; y++) {
        int16_t *restrict row = wsq_row(plane, y);
        const int cell_row = y << depth >> WSQ_CELL_DEPTH;
        if (y > 0 && (y - 1) << depth >> WSQ_CELL_DEPTH == cell_row) {
            memcpy(row, row - plane->stride, (size_t)plane->width * sizeof *row);
            continue;
        }
        const int16_t *restrict cells = wsq_row(&history, cell_row);
        for (int x = 0; x < plane->width; x++)
            row[x] = cells[x << depth >> WSQ_CELL_DEPTH];
    }
}

/* The two subbands may differ in size by one. What the other lacks stays 0. */
RDZ_VECTORIZED
static void fill_with_magnitudes(const wsq_walk *walk, const wsq_plane *plane, int other)
{
    const rdz_wsq_region region = walk->transform.tree.subbands[other].region;
    const int32_t step = step_of(walk->frame, other);
    const int width = rdz_min(plane->width, region.width);
    for (int y = 0; y < rdz_min(plane->height, region.height); y++) {
        const int32_t *source =
            walk->coefficients + walk->starts[other] + (ptrdiff_t)y * region.width;
        int16_t *restrict row = wsq_row(plane, y);
        for (int x = 0; x < width; x++) {
            const int32_t magnitude = rdz_min(abs(source[x]), MAX_COUNTED) * step >> WSQ_STEP_BITS;
            row[x] = (int16_t)rdz_min(magnitude, INT16_MAX);
        }
    }
}

/* Fills a plane from the subband at this place among those of the present one's depth. If that has
 * no coefficients, the latest of this depth stands in, or else the history. Subband 0 never serves,
 * since its coefficients are tones. */
static void fill_from_neighbour(const wsq_walk *walk, int plane_index, int column, int row)
{
    const rdz_wsq_tree *tree = &walk->transform.tree;
    int chosen = 0;
    for (int i = 1; i < walk->subband.index; i++) {
        const rdz_wsq_node *node = &tree->subbands[i];
        if (node->depth != walk->subband.node->depth || !wsq_has_coefficients(walk, i))
            continue;
        chosen = i;
        if (node->column == column && node->row == row)
            break;
    }
    const wsq_plane plane = plane_of(&walk->subband, plane_index);
    if (chosen)
        fill_with_magnitudes(walk, &plane, chosen);
    else
        fill_with_history(walk, &plane);
}

static bool sees_picture(const wsq_walk *walk, int subband)
{
    return subband < WSQ_HALF_SIZE_SUBBANDS || wsq_designs[walk->design].has_full_picture;
}

static void fill_views(wsq_walk *walk)
{
    wsq_picture *picture = &walk->picture;
    const int index = walk->subband.index;
    if (index >= WSQ_HALF_SIZE_SUBBANDS && picture->depth > 0)
        rdz_wsq_picture_enlarge(picture);
    /* These subbands are each the first of their parent. */
    const bool cells_are_due = index % CELL_INTERVAL == CELL_INTERVAL - 1 && picture->depth > 0;
    if (picture->cells && cells_are_due)
        rdz_wsq_describe_cells(picture, &walk->curves);
    for (int view = 0; view < view_count(walk); view++) {
        const wsq_plane plane = plane_of(&walk->subband, WSQ_PLANE_FIRST_VIEW + view);
        rdz_wsq_picture_view(picture, (wsq_view)view, index, &plane);
    }
}

static void fill_planes(wsq_walk *walk)
{
    wsq_subband *subband = &walk->subband;
    const rdz_wsq_node *node = subband->node;
    subband->plane_stride = plane_stride_for(node->region);
    subband->row_stride = subband->plane_stride * (WSQ_PLANE_FIRST_VIEW + view_count(walk));
    subband->origin = walk->planes + (WSQ_PLANE_MARGIN + 1) * subband->row_stride;
    memset(walk->planes, 0, planes_size_for(walk, node->region));

    const wsq_plane history = plane_of(subband, WSQ_PLANE_HISTORY);
    fill_with_history(walk, &history);
    fill_from_neighbour(walk, WSQ_PLANE_LEFT, node->column - 1, node->row);
    fill_from_neighbour(walk, WSQ_PLANE_UP, node->column, node->row - 1);
    if (subband->index > 0 && sees_picture(walk, subband->index))
        fill_views(walk);
}

/* ---- The inputs. */

static ptrdiff_t offset_of(const wsq_subband *subband, wsq_place place)
{
    return place.down * subband->row_stride + place.plane * subband->plane_stride + place.right;
}

/* In a reversed subband, a wave changes its sign from one coefficient to the next. The gains undo
 * that, so that a regressor has the same meaning in every subband. */
static void find_places(wsq_subband *subband, const wsq_design *design)
{
    for (unsigned i = 0; i < design->regressors; i++) {
        const wsq_place place = regressor_places[i];
        const int sign_changes =
            place.right * subband->node->column + place.down * subband->node->row;
        subband->offsets[i] = offset_of(subband, place);
        subband->gains[i] = sign_changes % 2 ? -place.gain : place.gain;
    }
    for (unsigned i = 0; i < design->magnitudes; i++)
        subband->offsets[design->regressors + i] = offset_of(subband, magnitude_places[i]);
}

static int16_t scalar_of_flag(bool flag)
{
    return flag ? LEARN_ONE : 0;
}

static void find_scalars(wsq_walk *walk)
{
    /* These centre each logarithm on its usual value. */
    const int32_t usual_log_frequency = 6 * LEARN_ONE;
    const int32_t usual_log_step = 8 * LEARN_ONE;

    wsq_subband *subband = &walk->subband;
    const rdz_wsq_node *node = subband->node;
    /* The middle of the subband's frequencies, where 64 is the highest. */
    const int32_t along_x = (2 * node->column + 1) << (RDZ_WSQ_MAX_DEPTH - node->depth);
    const int32_t along_y = (2 * node->row + 1) << (RDZ_WSQ_MAX_DEPTH - node->depth);
    const int32_t square = along_x * along_x + along_y * along_y;
    const int32_t direction = (along_x * along_x - along_y * along_y) * LEARN_ONE / square;
    const int32_t log_frequency = learn_log(&walk->curves, square);
    const int32_t log_step = learn_log(&walk->curves, subband->step);
    const int32_t log_first_step = learn_log(&walk->curves, step_of(walk->frame, 0));

    int16_t *scalars = subband->scalars;
    scalars[WSQ_SCALAR_ONE] = LEARN_ONE;
    scalars[WSQ_SCALAR_IS_FINE] = scalar_of_flag(node->depth == WSQ_FINE_DEPTH);
    scalars[WSQ_SCALAR_IS_LOWEST] = scalar_of_flag(subband->index == 0);
    scalars[WSQ_SCALAR_FREQUENCY] = (int16_t)((log_frequency - usual_log_frequency) / 2);
    scalars[WSQ_SCALAR_DIRECTION] = (int16_t)direction;
    scalars[WSQ_SCALAR_STEP] = (int16_t)(log_step - usual_log_step);
    scalars[WSQ_SCALAR_RELATIVE_STEP] = (int16_t)(log_step - log_first_step);
    scalars[WSQ_SCALAR_IS_COARSE] = scalar_of_flag(subband->index < WSQ_COARSE_SUBBANDS);
    scalars[WSQ_SCALAR_FIRST_COLUMN] = scalar_of_flag(node->column == 0);
    scalars[WSQ_SCALAR_FIRST_ROW] = scalar_of_flag(node->row == 0);
    scalars[WSQ_SCALAR_HIGH_X] = scalar_of_flag(rdz_wsq_band_of(node->column) == RDZ_WSQ_HIGH);
    scalars[WSQ_SCALAR_HIGH_Y] = scalar_of_flag(rdz_wsq_band_of(node->row) == RDZ_WSQ_HIGH);
    scalars[WSQ_SCALAR_REVERSED_X] = scalar_of_flag(rdz_wsq_is_reversed(node->column));
    scalars[WSQ_SCALAR_REVERSED_Y] = scalar_of_flag(rdz_wsq_is_reversed(node->row));
}

void rdz_wsq_enter_subband(wsq_walk *walk, int index)
{
    const wsq_design *design = &wsq_designs[walk->design];
    const int32_t step = step_of(walk->frame, index);
    const int32_t zero_width =
        rdz_wsq_fixed(walk->frame->zero_widths[index], WSQ_VALUE_BITS + WSQ_STEP_BITS);
    wsq_subband *subband = &walk->subband;
    *subband = (wsq_subband){.index = index,
                             .node = &walk->transform.tree.subbands[index],
                             .step = step,
                             .widening = (rdz_min(zero_width, MAX_STEP) - step) / 2,
                             .inverse_step = (1 << WSQ_INVERSE_STEP_BITS) / step};
    fill_planes(walk);
    find_places(subband, design);
    find_scalars(walk);
    const size_t columns = (size_t)subband->node->region.width + 2;
    memset(walk->correlations, 0, columns * design->regressors * sizeof *walk->correlations);
}

RDZ_VECTORIZED
static void add_to_history(const wsq_walk *walk, const wsq_plane *values)
{
    const wsq_plane history = history_of(walk);
    for (int y = 0; y < values->height; y++) {
        int16_t *restrict means = wsq_row(&history, y);
        const int16_t *restrict row = wsq_row(values, y);
        for (int x = 0; x < values->width; x++)
            means[x] = (int16_t)(means[x] + ((abs(row[x]) - means[x]) >> HISTORY_MEMORY_BITS));
    }
}

void rdz_wsq_leave_subband(wsq_walk *walk)
{
    const wsq_subband *subband = &walk->subband;
    const wsq_plane values = plane_of(subband, WSQ_PLANE_VALUE);
    if (subband->node->depth == WSQ_CELL_DEPTH)
        add_to_history(walk, &values);
    if (sees_picture(walk, subband->index + 1))
        rdz_wsq_picture_add(&walk->picture, subband->index, &values);
}
