/* Runs one branch of the wavelet transform, in either direction.
 *
 * All filtering is a weighted sum of whole rows, which vectorizes well. Down the columns, those are
 * rows of the plane. Along a row, they are shifted copies of its even and its odd samples. */
#include "codec/wsq/model/transform.h"

#include "lib/base/vectorized.h"
#include "lib/learn/arena.h"

enum {
    WEIGHT_BITS = 15,
    PHASES = 2,
    RING_ROWS = 2 * WSQ_USED_TAPS, /* as many as a filter spans */
    MARGIN = WSQ_LANES /* values on each side of a row; a filter reaches WSQ_USED_TAPS at most */
};

int32_t rdz_wsq_fixed(wsq_decimal number, int bits)
{
    uint64_t doubled = (uint64_t)number.digits << (bits + 1);
    for (unsigned i = 0; i < number.places; i++)
        doubled /= 10;
    const uint64_t rounded = (doubled + 1) / 2;
    const int32_t magnitude = rounded < INT32_MAX ? (int32_t)rounded : INT32_MAX;
    return number.negative ? -magnitude : magnitude;
}

/* ---- The filters. */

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
        const int32_t weight = rdz_wsq_fixed(filter->half[i], WEIGHT_BITS);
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
static void make_synthesis(wsq_taps phases[PHASES], int band, const wsq_taps *other)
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
    const rdz_wsq_region ring = {.width = width, .height = RING_ROWS};
    transform->ring = learn_arena_take(arena, wsq_plane_size(ring));

    const rdz_wsq_region line = {.width = width + 4 * MARGIN, .height = 1};
    transform->line = learn_arena_take(arena, wsq_plane_size(line));
    for (int phase = 0; phase < PHASES; phase++)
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
    return (int16_t)(((value * weight >> (WEIGHT_BITS - 1)) + 1) >> 1);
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
    int places[2 * MARGIN];
    rdz_wsq_mirrored sources[2 * MARGIN];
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
                         wsq_row(&source->plane, source->made & (RING_ROWS - 1)));
    return wsq_row(&source->plane, y & (RING_ROWS - 1));
}

RDZ_VECTORIZED
static void analyse_split(const wsq_transform *transform, row_source parent,
                          const rdz_wsq_node *node, const wsq_plane *child)
{
    const wsq_taps *down = &transform->analysis[rdz_wsq_band_of(node->row)];
    const wsq_taps *along = &transform->analysis[rdz_wsq_band_of(node->column)];
    const bool odd = transform->odd_filters;
    const int width = parent.plane.width;
    int16_t *line = transform->line + MARGIN;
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
    weighted_rows shifted[PHASES];
    row_margins margins;
} widener;

static void start_widener(widener *self, int band)
{
    const wsq_taps *taps = self->transform->synthesis[band];
    const int16_t *line = self->transform->line + MARGIN;
    int least = 0;
    int greatest = 0;
    for (int phase = 0; phase < PHASES; phase++) {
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
    int16_t *line = self->transform->line + MARGIN;
    memcpy(line, wsq_row(self->band, y), (size_t)self->band->width * sizeof *line);
    fill_margins(line, &self->margins);
    for (int phase = 0; phase < PHASES; phase++)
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
        const wsq_taps *taps = &transform->synthesis[band][y % PHASES];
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

/* The nodes below the picture's depth, down to some node, and a plane for each. Both go by depth.
 */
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
