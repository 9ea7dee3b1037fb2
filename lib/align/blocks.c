/* A print cut into blocks, and the comparing of a block with another print. */
#include "lib/align/blocks.h"

#include "lib/base/integer.h"

#include <stdlib.h>

/* Distances, in ridge periods. */
#define BLOCK_SIDE 1.75F
#define BASIS_MARGIN 3     /* around the window: cosines are flat at their ends, and skin is not */
#define SHIFT_SPREAD 4     /* wide, since it is a seed's anchor that sets the shift */
#define POSITION_GATE 1.1F /* a minutia's partner is within this */

#define LINEAR_SPREAD 0.05F /* the usual error of a seed's scales and angle */
#define COLLAPSED 0.01F     /* a stretch that leaves this share of an area says nothing there */

enum {
    TERMS = RDZ_STRETCH_TERMS,
    SIDE = RDZ_BLOCK_SAMPLES,
    SAMPLES = SIDE * SIDE,
    FEWEST_BLOCKS = 64, /* a small print gets narrower blocks, so as to have these */
    MOST_A_SIDE = UINT8_MAX,
    ANGLE_GATE = 24 /* a minutia's partner points its way within this: 34 degrees */
};

/* Where each sample lies from the centre of its block, in sample spacings. */
static const float sample_x[SAMPLES] = {-1.5F, -0.5F, 0.5F, 1.5F, -1.5F, -0.5F, 0.5F, 1.5F,
                                        -1.5F, -0.5F, 0.5F, 1.5F, -1.5F, -0.5F, 0.5F, 1.5F};
static const float sample_y[SAMPLES] = {-1.5F, -1.5F, -1.5F, -1.5F, -0.5F, -0.5F, -0.5F, -0.5F,
                                        0.5F,  0.5F,  0.5F,  0.5F,  1.5F,  1.5F,  1.5F,  1.5F};

/* The centre of a column or row. It is placed so that the samples fall on whole pixels. */
static float centre_of(const rdz_blocks *blocks, int index)
{
    int first_sample = index * blocks->side + blocks->spacing / 2;
    return (float)first_sample - sample_x[0] * (float)blocks->spacing;
}

static void fill_block(const rdz_blocks *blocks, const rdz_ridge_map *map, rdz_ridge_block *block)
{
    float spacing = (float)blocks->spacing;
    rdz_point centre = {centre_of(blocks, block->column), centre_of(blocks, block->row)}, sum = {0};
    int normal = rdz_normal(rdz_ridge_at(map, rdz_lesser(centre.x, (float)map->window.width - 1),
                                         rdz_lesser(centre.y, (float)map->window.height - 1)));
    int count = 0;
    for (int i = 0; i < SAMPLES; i++) {
        rdz_ridge_point point =
            rdz_ridge_at(map, centre.x + spacing * sample_x[i], centre.y + spacing * sample_y[i]);
        if (!rdz_quality(point))
            continue;
        int agreeing = rdz_normal(point) ^ rdz_turn_opposed(rdz_normal(point) - normal);
        block->samples[i] = rdz_ridge_pack(rdz_phase_along(point, normal), agreeing,
                                           rdz_quality(point), rdz_detail(point));
        sum.x += rdz_turn_cosine(agreeing);
        sum.y += rdz_turn_sine(agreeing);
        count++;
    }
    block->centre = centre;
    block->on_finger = count >= SIDE;
    float scale = 2 * RDZ_PI / map->period / (float)rdz_max(count, 1);
    block->wave = (rdz_point){sum.x * scale, sum.y * scale};
    block->normal = (uint8_t)rdz_turn_of(sum.x, sum.y);
}

static void choose_basis(rdz_blocks *blocks, const rdz_ridge_map *map)
{
    float margin = BASIS_MARGIN * map->period;
    blocks->basis = (rdz_basis){
        .start = {-margin, -margin},
        .size = {(float)map->window.width + 2 * margin, (float)map->window.height + 2 * margin}};
    rdz_basis_choose(&blocks->basis, TERMS);
    blocks->spread[0] = SHIFT_SPREAD * map->period;
    blocks->spread[1] = blocks->spread[2] = LINEAR_SPREAD;
    for (int term = RDZ_AFFINE_TERMS; term < TERMS; term++)
        blocks->spread[term] = rdz_basis_spread(&blocks->basis, term, map->period);
}

static void choose_spacing(rdz_blocks *blocks, const rdz_ridge_map *map)
{
    float side = fminf(BLOCK_SIDE * map->period, sqrtf(map->area / FEWEST_BLOCKS));
    for (blocks->spacing = rdz_max((int)lroundf(side / SIDE), 2);; blocks->spacing++) {
        blocks->side = SIDE * blocks->spacing;
        blocks->columns = (map->window.width - 1) / blocks->side + 1;
        blocks->rows = (map->window.height - 1) / blocks->side + 1;
        if (blocks->columns * blocks->rows <= RDZ_MAX_RIDGE_BLOCKS &&
            rdz_max(blocks->columns, blocks->rows) <= MOST_A_SIDE)
            return;
    }
}

static void fill_factors(const rdz_blocks *blocks, int axis, int count, rdz_factors *factors)
{
    for (int i = 0; i < count; i++) {
        rdz_basis_factors(&blocks->basis, axis, centre_of(blocks, i), factors[i].value);
        rdz_basis_factors(&blocks->basis, axis, centre_of(blocks, i) + 1, factors[i].slope);
        rdz_add_scaled(factors[i].slope, factors[i].value, -1, TERMS);
    }
}

ridgez_status rdz_blocks_create(rdz_blocks *blocks, const rdz_ridge_map *map)
{
    choose_basis(blocks, map);
    choose_spacing(blocks, map);
    blocks->at = calloc((size_t)blocks->columns * (size_t)blocks->rows, sizeof *blocks->at);
    blocks->of_column = calloc((size_t)blocks->columns, sizeof *blocks->of_column);
    blocks->of_row = calloc((size_t)blocks->rows, sizeof *blocks->of_row);
    if (!blocks->at || !blocks->of_column || !blocks->of_row)
        return RIDGEZ_ERROR_MEMORY;
    fill_factors(blocks, 0, blocks->columns, blocks->of_column);
    fill_factors(blocks, 1, blocks->rows, blocks->of_row);
    for (int i = 0; i < blocks->columns * blocks->rows; i++) {
        blocks->at[i].column = (uint8_t)(i % blocks->columns);
        blocks->at[i].row = (uint8_t)(i / blocks->columns);
        fill_block(blocks, map, &blocks->at[i]);
    }
    return RIDGEZ_OK;
}

void rdz_blocks_free(rdz_blocks *blocks)
{
    free(blocks->at);
    free(blocks->of_column);
    free(blocks->of_row);
    *blocks = (rdz_blocks){0};
}

const rdz_ridge_block *rdz_block_near(const rdz_blocks *blocks, rdz_point at)
{
    float side = (float)blocks->side;
    int column = (int)rdz_lesser(rdz_greater(at.x / side, 0), (float)blocks->columns - 1);
    int row = (int)rdz_lesser(rdz_greater(at.y / side, 0), (float)blocks->rows - 1);
    return &blocks->at[row * blocks->columns + column];
}

static inline void terms_of(const rdz_blocks *blocks, const rdz_ridge_block *block,
                            rdz_terms *restrict terms)
{
    const rdz_factors *across = &blocks->of_column[block->column],
                      *down = &blocks->of_row[block->row];
    for (int i = 0; i < TERMS; i++) {
        terms->value[i] = across->value[i] * down->value[i];
        terms->by_x[i] = across->slope[i] * down->value[i];
        terms->by_y[i] = across->value[i] * down->slope[i];
    }
}

/* The terms are so smooth that within a block they are as good as linear. */
RDZ_VECTORIZED void rdz_terms_at(const rdz_blocks *blocks, rdz_point at, rdz_terms *terms)
{
    const rdz_ridge_block *block = rdz_block_near(blocks, at);
    terms_of(blocks, block, terms);
    rdz_add_scaled(terms->value, terms->by_x, at.x - block->centre.x, TERMS);
    rdz_add_scaled(terms->value, terms->by_y, at.y - block->centre.y, TERMS);
}

rdz_stretch rdz_affine_stretch(const rdz_blocks *blocks, rdz_affine to_x)
{
    rdz_affine to_y = rdz_affine_invert(to_x);
    double weights[2 * RDZ_AFFINE_TERMS];
    rdz_basis_affine(&blocks->basis, &to_y, weights);
    rdz_stretch stretch = {0};
    for (size_t i = 0; i < RDZ_COUNT(weights); i++)
        stretch.weights[i % 2][i / 2] = (float)weights[i];
    return stretch;
}

static inline rdz_point weigh(const rdz_stretch *stretch, const float *terms)
{
    return (rdz_point){rdz_dot(stretch->weights[0], terms, TERMS),
                       rdz_dot(stretch->weights[1], terms, TERMS)};
}

static inline rdz_place block_place(const rdz_blocks *blocks, const rdz_ridge_block *block,
                                    const rdz_stretch *stretch)
{
    rdz_terms terms;
    terms_of(blocks, block, &terms);
    return (rdz_place){weigh(stretch, terms.value), weigh(stretch, terms.by_x),
                       weigh(stretch, terms.by_y)};
}

RDZ_VECTORIZED rdz_place rdz_stretch_place(const rdz_blocks *blocks, const rdz_stretch *stretch,
                                           rdz_point at)
{
    const rdz_ridge_block *block = rdz_block_near(blocks, at);
    rdz_place place = block_place(blocks, block, stretch);
    place.at = rdz_place_offset(&place, at.x - block->centre.x, at.y - block->centre.y);
    return place;
}

static inline void read_samples(const rdz_ridge_map *map, const rdz_place *place, float spacing,
                                rdz_ridge_point *restrict samples)
{
    int indices[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        rdz_point at = rdz_place_offset(place, spacing * sample_x[i], spacing * sample_y[i]);
        indices[i] = rdz_ridge_index(map, at.x, at.y);
    }
#pragma GCC unroll 16
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = map->points[indices[i]];
}

RDZ_VECTORIZED rdz_comparison rdz_compare_block(const rdz_blocks *blocks,
                                                const rdz_ridge_block *block,
                                                const rdz_stretch *stretch, const rdz_ridge_map *y,
                                                bool negated)
{
    rdz_comparison result = {.place = block_place(blocks, block, stretch)};
    rdz_point by_x = result.place.by_x, by_y = result.place.by_y, wave = block->wave;
    float area = rdz_place_area(&result.place);
    if (!(area > COLLAPSED))
        return result;
    /* A gradient maps by the inverse transpose. */
    result.wave = (rdz_point){(by_y.y * wave.x - by_x.y * wave.y) / area,
                              (by_x.x * wave.y - by_y.x * wave.x) / area};
    int turn = rdz_turn_of(result.wave.x, result.wave.y) - block->normal;
    rdz_ridge_point under[SAMPLES];
    read_samples(y, &result.place, (float)blocks->spacing, under);
    float weights[SAMPLES], cosines[SAMPLES], sines[SAMPLES];
    float xy[SAMPLES], xx[SAMPLES], yy[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        rdz_ridge_point own = block->samples[i];
        int lag = rdz_phase(own) - rdz_phase_along(under[i], rdz_normal(own) + turn);
        float own_detail = (float)rdz_detail(own), detail = (float)rdz_detail(under[i]);
        weights[i] = (float)rdz_quality(own) * (float)rdz_quality(under[i]);
        cosines[i] = rdz_turn_cosine(lag);
        sines[i] = rdz_turn_sine(lag);
        xy[i] = own_detail * detail;
        xx[i] = own_detail * own_detail;
        yy[i] = detail * detail;
    }
    float total = rdz_sum_lanes(weights) + rdz_sum_lanes(weights + RDZ_LANES);
    /* Negating a print adds half a turn to its phase, and changes the sign of its detail. */
    float sign = negated ? -1 : 1, share = sign / (total + 1);
    result.weight = total / (SAMPLES * UINT8_MAX * UINT8_MAX);
    result.cosine = share * rdz_dot(weights, cosines, SAMPLES);
    result.sine = share * rdz_dot(weights, sines, SAMPLES);
    result.detail_xy = sign * rdz_dot(weights, xy, SAMPLES);
    result.detail_xx = rdz_dot(weights, xx, SAMPLES);
    result.detail_yy = rdz_dot(weights, yy, SAMPLES);
    return result;
}

int rdz_partner(const rdz_minutia *minutia, const rdz_place *place, const rdz_minutiae *of_y,
                float y_period)
{
    rdz_point ahead = rdz_place_offset(place, minutia->cosine, minutia->sine);
    int direction = rdz_turn_of(ahead.x - place->at.x, ahead.y - place->at.y);
    float cosine = rdz_turn_cosine(direction), sine = rdz_turn_sine(direction);
    float gate = POSITION_GATE * y_period, nearest = gate * gate;
    int partner = -1;
    for (int i = 0; i < of_y->count; i++) {
        const rdz_minutia *other = &of_y->at[i];
        float x = other->x - place->at.x, y = other->y - place->at.y;
        if (x * x + y * y >= nearest)
            continue;
        /* Ink and pressure move a minutia more along its ridge than across. */
        float across = y * cosine - x * sine, distance = x * x + y * y + 2 * across * across;
        if (distance < nearest && abs(rdz_turn_signed(other->direction - direction)) < ANGLE_GATE) {
            nearest = distance;
            partner = i;
        }
    }
    return partner;
}
