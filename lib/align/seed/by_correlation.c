/* Finds seeds for a small print X, by correlating its pixels with Y's at every position and angle.
 *
 * A small print has few minutiae or none, and its ridges fit those of Y in hundreds of places. Only
 * its detail, the pores and the ragged edges, tells the right place from the others. The detail is
 * fine, so the search must be dense. It is quick all the same, because it has two stages:
 *
 *   1. Compare the ridge flows, at each cell of Y and each angle.
 *   2. Where the flows agree best, correlate a disc from the middle of X with Y, pixel by pixel.
 *
 * The second stage gets a fixed share of the poses, so the time is linear in Y's area. Y stays as
 * it is, and the disc is redrawn in Y's pixels for each angle. */
#include "lib/align/seed/seeds.h"

#include "lib/base/integer.h"
#include "lib/print/flow.h"

#include <stdlib.h>
#include <string.h>

/* A peak in the unexpected polarity counts for this share of its correlation. */
#define OTHER_POLARITY_SHARE 0.7F

enum {
    CELL = RDZ_FLOW_CELL,

    /* The flows are compared at angles so far apart, in units of RDZ_TURN. */
    FLOW_STEP = 4,

    /* The flow is read at a grid of taps, which reaches so many taps from its centre each way. */
    TAP_REACH = 2,
    MAX_TAPS = (2 * TAP_REACH + 1) * (2 * TAP_REACH + 1),
    MAX_TAP_SPACING = 3, /* in cells */
    FLOW_MARGIN = TAP_REACH * MAX_TAP_SPACING,
    /* A tap's misfit is the angle between the flows, in half units. These are the most that one
     * tap counts for, which is 22 degrees, and what it counts for if it is off Y's finger. */
    MAX_MISFIT = 32,
    OVERHANG_MISFIT = 24,
    MISFIT_BINS = 256, /* the mean misfit of a pose is scaled to a byte */
    STRIP = 32,        /* cells that are compared at once, as one vector of bytes */
    /* Of the pairs of a cell and an angle, the second stage gets one for so many cells. */
    CELLS_PER_TRY = 3,
    LEAST_TRIES = 400,
    HISTOGRAM_STEP = 7, /* the limit of the misfit is found from a sample */

    /* The disc has a sample at every second pixel, and so many along a side. */
    DISC_SIDE = 32,
    DISC_RADIUS = DISC_SIDE, /* in pixels */
    MID_GREY = 128,

    /* Peaks that are this near in pixels and in angle are one peak. */
    SAME_PLACE = 4,
    SAME_ANGLE = 14
};

/* The disc is tried in these shapes wherever the flows agree. Each step moves its rim by a pixel or
 * two. Skin stretches, so the scale is searched as well as the angle. */
typedef struct {
    int turn; /* from the angle of the flow */
    float scale;
} disc_shape;

static const disc_shape SHAPES[] = {{0, 1}, {FLOW_STEP / 2, 0.92F}, {FLOW_STEP / 2, 1.085F}};

/* ---- The prints, laid out for the search. */

/* Y's cells, with a margin on all sides. */
typedef struct {
    int columns, rows;
    int stride;       /* a whole number of strips */
    uint8_t *flows;   /* twice the normal, so that opposite normals are equal */
    uint8_t *present; /* UINT8_MAX on the finger, and else 0 */
} cell_grid;

/* Y's signal at the pixels whose column and row are both even, and at those where both are odd.
 * The disc is laid only on such pixels, and its samples then lie side by side in one of the two. */
typedef struct {
    int stride;
    size_t size; /* of each half */
    int16_t *values;
} signal_halves;

typedef struct {
    rdz_point at; /* where the disc's centre lies in Y */
    int angle;
    float scale;
    bool negated;
    float merit;
} peak;

typedef struct {
    const rdz_ridge_map *x, *y;
    rdz_correlation how;
    rdz_point centre; /* of the disc, in X */
    rdz_plane x_signal;
    signal_halves y_signal;
    cell_grid cells;
    int first_angle, flow_angles;
    uint8_t *misfits; /* by flow angle, and then as in `cells` but without the rows of margin */
    int capacity, count;
    peak peaks[RDZ_MAX_SEEDS]; /* in no order */
} dense_search;

static inline int signal_of(int grey, rdz_ridge_point point, int detail_gain)
{
    return grey ? grey - MID_GREY + detail_gain * rdz_detail(point) : 0;
}

static ridgez_status lay_out_x(dense_search *search)
{
    const rdz_ridge_map *x = search->x;
    ridgez_status status = rdz_plane_create(&search->x_signal, x->window.width, x->window.height);
    if (status)
        return status;
    /* The disc goes where the ridges are clearest. */
    double weight = 0, columns = 0, rows = 0;
    for (int row = 0; row < x->window.height; row++) {
        const uint8_t *greys = rdz_grey_row(x, row);
        const rdz_ridge_point *points = rdz_ridge_row(x, row);
        float *signal = rdz_plane_row(&search->x_signal, row);
        for (int column = 0; column < x->window.width; column++) {
            signal[column] =
                (float)signal_of(greys[column], points[column], search->how.detail_gain);
            int quality = rdz_quality(points[column]);
            weight += quality;
            columns += quality * column;
            rows += quality * row;
        }
    }
    search->centre = (rdz_point){(float)(columns / weight), (float)(rows / weight)};
    return RIDGEZ_OK;
}

/* The samples under a disc that is centred on this pixel of Y, from its top left corner. */
static inline int16_t *signal_under(const signal_halves *signal, int column, int row)
{
    return signal->values + (size_t)(row % 2) * signal->size + row / 2 * signal->stride +
           column / 2;
}

RDZ_VECTORIZED static ridgez_status lay_out_signal(signal_halves *signal, const rdz_ridge_map *y,
                                                   int detail_gain)
{
    int half_width = y->window.width / 2;
    signal->stride = half_width + DISC_SIDE;
    signal->size = (size_t)signal->stride * (size_t)(y->window.height / 2 + DISC_SIDE);
    signal->values = calloc(2 * signal->size, sizeof *signal->values);
    if (!signal->values)
        return RIDGEZ_ERROR_MEMORY;
    for (int row = 0; row < y->window.height; row++) {
        const uint8_t *greys = rdz_grey_row(y, row) + row % 2;
        const rdz_ridge_point *points = rdz_ridge_row(y, row) + row % 2;
        int16_t *restrict values = signal_under(signal, DISC_RADIUS, DISC_RADIUS + row);
        for (ptrdiff_t i = 0; i < half_width; i++)
            values[i] = (int16_t)signal_of(greys[2 * i], points[2 * i], detail_gain);
    }
    return RIDGEZ_OK;
}

static inline int cell_index(const cell_grid *cells, int column, int row)
{
    return (row + FLOW_MARGIN) * cells->stride + column + FLOW_MARGIN;
}

static ridgez_status lay_out_cells(cell_grid *cells, const rdz_ridge_map *y)
{
    cells->columns = y->window.width / CELL;
    cells->rows = y->window.height / CELL;
    cells->stride = (int)rdz_round_up((unsigned)cells->columns + 2 * FLOW_MARGIN, STRIP);
    /* The last strip of the last row reads on into one more. */
    size_t size = (size_t)cells->stride * (size_t)(cells->rows + 2 * FLOW_MARGIN + 1);
    cells->flows = calloc(size, 1);
    cells->present = calloc(size, 1);
    if (!cells->flows || !cells->present)
        return RIDGEZ_ERROR_MEMORY;
    for (int row = 0; row < cells->rows; row++) {
        const rdz_ridge_point *points = rdz_ridge_row(y, row * CELL);
        for (int column = 0; column < cells->columns; column++, points += CELL) {
            int index = cell_index(cells, column, row);
            cells->flows[index] = (uint8_t)(2 * rdz_normal(*points));
            cells->present[index] = rdz_quality(*points) ? UINT8_MAX : 0;
        }
    }
    return RIDGEZ_OK;
}

/* The pose at this angle and scale that takes the origin of Y to the disc's centre. */
static ridgez_pose pose_at(const dense_search *search, int angle, float scale)
{
    return (ridgez_pose){.angle = (float)angle * RDZ_TURN_UNIT,
                         .scale_x = search->how.scales.x * scale,
                         .scale_y = search->how.scales.y * scale,
                         .shift_x = search->centre.x,
                         .shift_y = search->centre.y};
}

/* ---- The first stage. */

/* X's flow at one angle, as Y would show it. */
typedef struct {
    int count;
    int offsets[MAX_TAPS]; /* from a cell's index to that of the cell under the tap */
    uint8_t flows[MAX_TAPS];
} flow_taps;

/* In cells of Y. The grid shrinks to fit a print that is smaller than the disc. */
static int tap_spacing(const dense_search *search)
{
    double area_in_y = search->x->area / (search->how.scales.x * search->how.scales.y);
    double spacing = sqrt(area_in_y) / (2 * TAP_REACH * CELL);
    return rdz_clamp((int)spacing, 1, MAX_TAP_SPACING);
}

static flow_taps tap_flow(const dense_search *search, int angle)
{
    ridgez_pose pose = pose_at(search, angle, 1);
    rdz_affine to_x = rdz_pose_affine(&pose);
    const double *m = to_x.m;
    int spacing = tap_spacing(search);
    int reach = TAP_REACH * spacing;
    flow_taps taps = {0};
    for (int row = -reach; row <= reach; row += spacing) {
        for (int column = -reach; column <= reach; column += spacing) {
            rdz_point offset = {(float)(column * CELL), (float)(row * CELL)};
            rdz_ridge_point point = rdz_ridge_at(search->x, rdz_affine_apply(&to_x, offset));
            bool is_corner = abs(row) == reach && abs(column) == reach;
            if (is_corner || !rdz_quality(point))
                continue;
            /* A normal is a gradient, so it goes from X to Y by the transpose of `to_x`. */
            float cosine = rdz_turn_cosine(rdz_normal(point));
            float sine = rdz_turn_sine(rdz_normal(point));
            int normal = rdz_turn_of((float)(m[0] * cosine + m[3] * sine),
                                     (float)(m[1] * cosine + m[4] * sine));
            taps.offsets[taps.count] = row * search->cells.stride + column;
            taps.flows[taps.count] = (uint8_t)(2 * normal);
            taps.count++;
        }
    }
    return taps;
}

/* The casts keep the loop in vector lanes of 8 bits. */
static inline void add_misfits(uint16_t *restrict sums, const uint8_t *flows,
                               const uint8_t *present, uint8_t flow)
{
    for (int i = 0; i < STRIP; i++) {
        uint8_t one_way = (uint8_t)(flows[i] - flow);
        uint8_t other_way = (uint8_t)(flow - flows[i]);
        uint8_t angle = one_way < other_way ? one_way : other_way;
        uint8_t limited = angle < MAX_MISFIT ? angle : MAX_MISFIT;
        uint8_t misfit = present[i] ? limited : OVERHANG_MISFIT;
        sums[i] = (uint16_t)(sums[i] + misfit);
    }
}

/* Writes the mean misfit for each cell. One that is off the finger gets the greatest. */
RDZ_VECTORIZED static void compare_flows(const cell_grid *cells, const flow_taps *taps,
                                         uint8_t *restrict misfits)
{
    /* This takes the greatest possible sum to just under the end of 16 bits. */
    uint16_t scale = (uint16_t)(UINT16_MAX / (MAX_MISFIT * taps->count));
    int first = cell_index(cells, 0, 0);
    for (int start = 0; start < cells->rows * cells->stride; start += STRIP) {
        uint16_t sums[STRIP] = {0};
        for (int i = 0; i < taps->count; i++) {
            int under = first + start + taps->offsets[i];
            add_misfits(sums, cells->flows + under, cells->present + under, taps->flows[i]);
        }
        const uint8_t *present = cells->present + first + start;
        for (int i = 0; i < STRIP; i++) {
            uint8_t mean = (uint8_t)((uint16_t)(sums[i] * scale) >> 8);
            misfits[start + i] = mean | (uint8_t)~present[i];
        }
    }
}

static size_t misfits_per_angle(const dense_search *search)
{
    return (size_t)search->cells.rows * (size_t)search->cells.stride;
}

static ridgez_status find_misfits(dense_search *search)
{
    size_t per_angle = misfits_per_angle(search);
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): a usable print has cells */
    search->misfits = calloc((size_t)search->flow_angles, per_angle);
    if (!search->misfits)
        return RIDGEZ_ERROR_MEMORY;
    for (int i = 0; i < search->flow_angles; i++) {
        int between_shapes = search->first_angle + i * FLOW_STEP + FLOW_STEP / 4;
        flow_taps taps = tap_flow(search, between_shapes);
        uint8_t *misfits = search->misfits + (size_t)i * per_angle;
        /* X may have a hole in its middle. Without taps, every cell would fit. */
        if (taps.count)
            compare_flows(&search->cells, &taps, misfits);
        else
            memset(misfits, UINT8_MAX, per_angle);
    }
    return RIDGEZ_OK;
}

/* Returns the greatest misfit that passes to the second stage. */
static int misfit_limit(const dense_search *search)
{
    int histogram[MISFIT_BINS] = {0};
    size_t count = (size_t)search->flow_angles * misfits_per_angle(search);
    for (size_t i = 0; i < count; i += HISTOGRAM_STEP)
        histogram[search->misfits[i]] += HISTOGRAM_STEP;
    int tries = rdz_max((int)search->y->area / (CELL * CELL * CELLS_PER_TRY), LEAST_TRIES);
    int limit = 0;
    for (int passed = histogram[0]; passed < tries && limit < MISFIT_BINS - 2; limit++)
        passed += histogram[limit + 1];
    return limit;
}

/* ---- The second stage. */

/* The disc at one angle. Its samples add up to zero, and are zero off the finger. */
typedef struct {
    int16_t samples[DISC_SIDE][DISC_SIDE];
    int angle;
    float scale;
    float merit_per_sum; /* a Y that equals the disc would have a merit of 1 */
} turned_disc;

static void draw_disc(const dense_search *search, int angle, float scale, turned_disc *disc)
{
    ridgez_pose pose = pose_at(search, angle, scale);
    rdz_affine to_x = rdz_pose_affine(&pose);
    float values[DISC_SIDE * DISC_SIDE];
    int16_t *places[DISC_SIDE * DISC_SIDE];
    int count = 0;
    float sum = 0;
    *disc = (turned_disc){.angle = angle, .scale = scale};
    for (int row = 0; row < DISC_SIDE; row++) {
        for (int column = 0; column < DISC_SIDE; column++) {
            rdz_point offset = {(float)(2 * column - DISC_RADIUS), (float)(2 * row - DISC_RADIUS)};
            rdz_point in_x = rdz_affine_apply(&to_x, offset);
            if (rdz_squared_length(offset) > DISC_RADIUS * DISC_RADIUS ||
                !rdz_on_finger(search->x, in_x))
                continue;
            places[count] = &disc->samples[row][column];
            values[count] = rdz_plane_sample(&search->x_signal, in_x.x, in_x.y);
            sum += values[count];
            count++;
        }
    }
    float energy = 1;
    for (int i = 0; i < count; i++) {
        float centred = values[i] - sum / (float)count;
        *places[i] = (int16_t)centred;
        energy += centred * centred;
    }
    disc->merit_per_sum = 1 / energy;
}

/* A signal is under 1200 in magnitude, and so is the mean of the samples, so the sum fits. */
static inline int32_t correlate(const turned_disc *disc, const int16_t *under, int stride)
{
    int32_t sum = 0;
    for (int row = 0; row < DISC_SIDE; row++, under += stride)
        for (int column = 0; column < DISC_SIDE; column++)
            sum += disc->samples[row][column] * under[column];
    return sum;
}

/* Tries the disc on half of a cell's pixels, which form a chequerboard. It replaces `best`
 * if it finds more merit. */
RDZ_VECTORIZED static void try_in_cell(const dense_search *search, const turned_disc *disc,
                                       int left, int top, peak *best)
{
    const signal_halves *signal = &search->y_signal;
    for (int row = top; row < top + CELL; row++) {
        for (int column = left + row % 2; column < left + CELL; column += 2) {
            int32_t sum = correlate(disc, signal_under(signal, column, row), signal->stride);
            bool negated = sum < 0;
            float merit = fabsf((float)sum) * disc->merit_per_sum;
            if (negated != search->how.expect_negated)
                merit *= OTHER_POLARITY_SHARE;
            if (merit > best->merit)
                *best =
                    (peak){{(float)column, (float)row}, disc->angle, disc->scale, negated, merit};
        }
    }
}

static bool is_same_peak(const peak *a, const peak *b)
{
    return a->negated == b->negated &&
           rdz_squared_length(rdz_point_minus(a->at, b->at)) < SAME_PLACE * SAME_PLACE &&
           abs(rdz_turn_signed(a->angle - b->angle)) < SAME_ANGLE;
}

/* A peak competes with the same peak if that is listed, and else with the weakest of a full list.
 */
static void keep_peak(dense_search *search, const peak *found)
{
    peak *rival = search->peaks;
    for (peak *listed = search->peaks; listed < search->peaks + search->count; listed++) {
        if (is_same_peak(listed, found)) {
            if (found->merit > listed->merit)
                *listed = *found;
            return;
        }
        if (listed->merit < rival->merit)
            rival = listed;
    }
    if (search->count < search->capacity)
        search->peaks[search->count++] = *found;
    else if (found->merit > rival->merit)
        *rival = *found;
}

/* The discs are drawn only if some cell passes at their angles. */
static void correlate_at_flow_angle(dense_search *search, int index, int limit)
{
    const cell_grid *cells = &search->cells;
    const uint8_t *misfits = search->misfits + (size_t)index * misfits_per_angle(search);
    turned_disc discs[RDZ_COUNT(SHAPES)];
    int angle = search->first_angle + index * FLOW_STEP;
    bool is_drawn = false;
    for (int row = 0; row < cells->rows; row++, misfits += cells->stride) {
        for (int column = 0; column < cells->columns; column++) {
            if (misfits[column] > limit)
                continue;
            peak best = {0};
            for (size_t i = 0; i < RDZ_COUNT(SHAPES); i++) {
                if (!is_drawn)
                    draw_disc(search, angle + SHAPES[i].turn, SHAPES[i].scale, &discs[i]);
                try_in_cell(search, &discs[i], column * CELL, row * CELL, &best);
            }
            is_drawn = true;
            if (best.merit > 0)
                keep_peak(search, &best);
        }
    }
}

static void offer_peaks(const dense_search *search, rdz_seeds *seeds)
{
    for (const peak *found = search->peaks; found < search->peaks + search->count; found++) {
        rdz_seed seed = {.pose = pose_at(search, found->angle, found->scale),
                         .anchor = search->centre,
                         .merit = found->merit,
                         .negated = found->negated};
        rdz_pose_pin(&seed.pose, found->at, seed.anchor);
        rdz_seeds_offer(seeds, &seed);
    }
}

/* The angles include 0, since a print is often cut from another, or taken just as the other was. */
static void choose_angles(dense_search *search, double max_angle)
{
    int reach = RDZ_HALF_TURN;
    if (max_angle > 0)
        reach = rdz_min(reach, (int)(max_angle / RDZ_TURN_UNIT));
    int steps = reach / FLOW_STEP;
    search->first_angle = -steps * FLOW_STEP;
    search->flow_angles = rdz_min(2 * steps + 1, RDZ_TURN / FLOW_STEP);
}

ridgez_status rdz_seed_by_correlation(const ridgez_print *x, const ridgez_print *y,
                                      rdz_correlation how, rdz_seeds *seeds)
{
    dense_search search = {.x = &x->map, .y = &y->map, .how = how, .capacity = seeds->capacity};
    choose_angles(&search, seeds->max_angle);
    ridgez_status status = lay_out_x(&search);
    if (!status)
        status = lay_out_signal(&search.y_signal, search.y, how.detail_gain);
    if (!status)
        status = lay_out_cells(&search.cells, search.y);
    if (!status)
        status = find_misfits(&search);
    if (!status) {
        int limit = misfit_limit(&search);
        for (int i = 0; i < search.flow_angles; i++)
            correlate_at_flow_angle(&search, i, limit);
        offer_peaks(&search, seeds);
    }
    rdz_plane_free(&search.x_signal);
    free(search.y_signal.values);
    free(search.cells.flows);
    free(search.cells.present);
    free(search.misfits);
    return status;
}
