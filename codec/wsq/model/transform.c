/* Runs one branch of the wavelet transform, in either direction.
 *
 * All filtering is a weighted sum of whole rows, which vectorizes well. Down the columns, those are
 * rows of the plane. Along a row, they are shifted copies of its even and its odd samples. */
#include "codec/wsq/model/transform.h"

#include "lib/base/vectorized.h"

/* ---- Sums of rows. */

typedef struct {
    int count;
    const int16_t *rows[2 * WSQ_USED_TAPS];
    int16_t weights[2 * WSQ_USED_TAPS];
} weighted_rows;

static inline void add_row(weighted_rows *sum, const int16_t *row, int weight)
{
    sum->rows[sum->count] = row;
    sum->weights[sum->count] = (int16_t)weight;
    sum->count++;
}

/* Written so, it is one instruction of most vector units. */
static inline int16_t rounded_product(int16_t value, int16_t weight)
{
    return (int16_t)(((value * weight >> (WSQ_FILTER_BITS - 1)) + 1) >> 1);
}

/* One vector of the widest kind. The pragmas keep each loop over it whole until it has become one
 * instruction, so that the totals stay in registers. */
enum {
    VECTOR = WSQ_LANES / 2
};

static inline void add_products(int16_t totals[VECTOR], const int16_t *values, int16_t weight)
{
#pragma GCC unroll 1
    for (int j = 0; j < VECTOR; j++)
        totals[j] = (int16_t)(totals[j] + rounded_product(values[j], weight));
}

/* The sum replaces what `out` has, unless `adds` is set. */
static inline void sum_rows(int16_t *restrict out, int length, const weighted_rows *sum, bool adds)
{
    for (ptrdiff_t x = 0; x < length; x += WSQ_LANES) {
        int16_t left[VECTOR] = {0};
        int16_t right[VECTOR] = {0};
        for (int i = 0; i < sum->count; i++) {
            add_products(left, sum->rows[i] + x, sum->weights[i]);
            add_products(right, sum->rows[i] + x + VECTOR, sum->weights[i]);
        }
#pragma GCC unroll 1
        for (int j = 0; j < VECTOR; j++) {
            out[x + j] = (int16_t)(left[j] + (adds ? out[x + j] : 0));
            out[x + VECTOR + j] = (int16_t)(right[j] + (adds ? out[x + VECTOR + j] : 0));
        }
    }
}

/* The places just beyond a row's ends, and where mirroring finds their values. */
typedef struct {
    int count;
    int places[2 * WSQ_ROW_MARGIN];
    rdz_wsq_mirrored sources[2 * WSQ_ROW_MARGIN];
} row_margins;

static inline void fill_margins(int16_t *row, const row_margins *margins)
{
    for (int i = 0; i < margins->count; i++) {
        const rdz_wsq_mirrored source = margins->sources[i];
        row[margins->places[i]] = (int16_t)(source.sign * row[source.index]);
    }
}

/* Lists the places from `first` to `last` that lie outside a row of `count` values. */
static void list_margins(row_margins *margins, int first, int last, int count)
{
    margins->count = 0;
    for (int place = first; place < 0; place++)
        margins->places[margins->count++] = place;
    for (int place = count; place <= last; place++)
        margins->places[margins->count++] = place;
}

static void widen_span(const wsq_taps *taps, int *least, int *greatest)
{
    for (int i = 0; i < taps->count; i++) {
        *least = rdz_min(*least, taps->offsets[i]);
        *greatest = rdz_max(*greatest, taps->offsets[i]);
    }
}

/* ---- One split. */

static inline void part_phases(int16_t *restrict even, int16_t *restrict odd,
                               const int16_t *restrict samples, int pairs)
{
    for (int first = 0; first < pairs; first += WSQ_LANES) {
        for (ptrdiff_t k = first; k < first + WSQ_LANES; k++) {
            even[k] = samples[2 * k];
            odd[k] = samples[2 * k + 1];
        }
    }
}

static inline void join_phases(int16_t *restrict samples, const int16_t *restrict even,
                               const int16_t *restrict odd, int length)
{
    for (int first = 0; 2 * first < length; first += WSQ_LANES / 2) {
        for (ptrdiff_t k = first; k < first + WSQ_LANES / 2; k++) {
            samples[2 * k] = even[k];
            samples[2 * k + 1] = odd[k];
        }
    }
}

/* The rows that a column filter reads. Either they lie in a plane, or they are made in order as
 * they are needed, and the plane is a ring that keeps the latest. */
typedef struct {
    wsq_plane plane;
    wsq_row_maker *make_row; /* NULL if the plane has them all */
    const void *context;
    int made;
} row_source;

static inline const int16_t *fetch_row(row_source *source, int y)
{
    if (!source->make_row)
        return wsq_row(&source->plane, y);
    for (; source->made <= y; source->made++)
        source->make_row(source->context, source->made,
                         wsq_row(&source->plane, source->made & (WSQ_RING_ROWS - 1)));
    return wsq_row(&source->plane, y & (WSQ_RING_ROWS - 1));
}

RDZ_VECTORIZED
static void analyse_split(const wsq_transform *transform, row_source parent,
                          const rdz_wsq_node *node, const wsq_plane *child)
{
    const wsq_taps *down = &transform->analysis[rdz_wsq_band_of(node->row)];
    const wsq_taps *along = &transform->analysis[rdz_wsq_band_of(node->column)];
    const bool odd = transform->odd_filters;
    const int width = parent.plane.width;
    int16_t *line = transform->line + WSQ_ROW_MARGIN;
    int least = 0;
    int greatest = 0;
    widen_span(along, &least, &greatest);

    row_margins margins;
    list_margins(&margins, least, 2 * (child->width - 1) + greatest, width);
    for (int i = 0; i < margins.count; i++) {
        const int index = rdz_wsq_mirror_sample(odd, margins.places[i], width);
        margins.sources[i] = (rdz_wsq_mirrored){index, 1};
    }
    const int lead = WSQ_USED_TAPS / 2; /* pairs of samples before the row's first */
    weighted_rows shifted = {0};
    for (int i = 0; i < along->count; i++) {
        const int offset = along->offsets[i];
        add_row(&shifted, transform->phases[offset & 1] + lead + (offset >> 1), along->weights[i]);
    }

    weighted_rows rows;
    for (int y = 0; y < child->height; y++) {
        rows.count = 0;
        for (int i = 0; i < down->count; i++) {
            const int n = rdz_wsq_mirror_sample(odd, 2 * y + down->offsets[i], parent.plane.height);
            add_row(&rows, fetch_row(&parent, n), down->weights[i]);
        }
        sum_rows(line, width, &rows, false);
        fill_margins(line, &margins);
        part_phases(transform->phases[0], transform->phases[1], line - (ptrdiff_t)2 * lead,
                    child->width + 2 * lead);
        sum_rows(wsq_row(child, y), child->width, &shifted, false);
    }
}

/* What synthesizes a band's rows to the width of its parent. */
typedef struct {
    const wsq_transform *transform;
    const wsq_plane *band;
    int width;
    weighted_rows shifted[WSQ_PHASES];
    row_margins margins;
} widener;

static void start_widener(widener *self, int band)
{
    const wsq_taps *taps = self->transform->synthesis[band];
    const int16_t *line = self->transform->line + WSQ_ROW_MARGIN;
    int least = 0;
    int greatest = 0;
    for (int phase = 0; phase < WSQ_PHASES; phase++) {
        widen_span(&taps[phase], &least, &greatest);
        for (int i = 0; i < taps[phase].count; i++)
            add_row(&self->shifted[phase], line + taps[phase].offsets[i], taps[phase].weights[i]);
    }
    row_margins *margins = &self->margins;
    list_margins(margins, least, (self->width - 1) / 2 + greatest, self->band->width);
    for (int i = 0; i < margins->count; i++)
        margins->sources[i] =
            rdz_wsq_mirror(self->transform->odd_filters, band, margins->places[i], self->width);
}

RDZ_VECTORIZED
static void widen_row(const void *context, int y, int16_t *row)
{
    const widener *self = context;
    int16_t *const *phases = self->transform->phases;
    int16_t *line = self->transform->line + WSQ_ROW_MARGIN;
    memcpy(line, wsq_row(self->band, y), (size_t)self->band->width * sizeof *line);
    fill_margins(line, &self->margins);
    for (int phase = 0; phase < WSQ_PHASES; phase++)
        sum_rows(phases[phase], (self->width + 1) / 2, &self->shifted[phase], false);
    join_phases(row, phases[0], phases[1], self->width);
}

RDZ_VECTORIZED
static void synthesize_split(const wsq_transform *transform, const wsq_plane *parent,
                             const rdz_wsq_node *node, const wsq_plane *child, bool adds)
{
    widener along = {.transform = transform, .band = child, .width = parent->width};
    start_widener(&along, rdz_wsq_band_of(node->column));
    const rdz_wsq_region widened = {.width = parent->width, .height = child->height};
    row_source source = {wsq_plane_for(widened, transform->ring), widen_row, &along, 0};

    const int band = rdz_wsq_band_of(node->row);
    weighted_rows rows;
    for (int y = 0; y < parent->height; y++) {
        const wsq_taps *taps = &transform->synthesis[band][y % WSQ_PHASES];
        rows.count = 0;
        for (int i = 0; i < taps->count; i++) {
            const rdz_wsq_mirrored from = rdz_wsq_mirror(transform->odd_filters, band,
                                                         y / 2 + taps->offsets[i], parent->height);
            add_row(&rows, fetch_row(&source, from.index), from.sign * taps->weights[i]);
        }
        if (adds)
            sum_rows(wsq_row(parent, y), parent->width, &rows, true);
        else
            sum_rows(wsq_row(parent, y), parent->width, &rows, false);
    }
}

/* ---- A branch of the tree. */

/* The nodes below the picture's depth, down to some node, and a plane for each, by depth. */
typedef struct {
    const rdz_wsq_node *nodes[RDZ_WSQ_MAX_DEPTH + 1];
    wsq_plane planes[RDZ_WSQ_MAX_DEPTH + 1];
} branch;

static branch branch_to(const wsq_transform *transform, int depth, const rdz_wsq_node *node,
                        const wsq_plane *values)
{
    branch path = {0};
    path.planes[node->depth] = *values;
    path.nodes[node->depth] = node;
    for (int d = node->depth - 1; d > depth; d--) {
        path.nodes[d] = &transform->tree.splits[path.nodes[d + 1]->parent];
        path.planes[d] = wsq_plane_for(path.nodes[d]->region, transform->between[d]);
    }
    return path;
}

void rdz_wsq_analyse(const wsq_transform *transform, wsq_row_maker *make_row, const void *context,
                     int depth, const rdz_wsq_node *node, const wsq_plane *values)
{
    const branch path = branch_to(transform, depth, node, values);
    const wsq_plane ring = wsq_plane_for(wsq_lowest_region(transform, depth), transform->ring);
    row_source source = {ring, make_row, context, 0};
    for (int d = depth + 1; d <= node->depth; d++) {
        analyse_split(transform, source, path.nodes[d], &path.planes[d]);
        source = (row_source){.plane = path.planes[d]};
    }
}

void rdz_wsq_add_synthesis(const wsq_transform *transform, const wsq_plane *picture, int depth,
                           const rdz_wsq_node *node, const wsq_plane *values)
{
    const branch path = branch_to(transform, depth, node, values);
    for (int d = node->depth; d > depth + 1; d--)
        synthesize_split(transform, &path.planes[d - 1], path.nodes[d], &path.planes[d], false);
    synthesize_split(transform, picture, path.nodes[depth + 1], &path.planes[depth + 1], true);
}
