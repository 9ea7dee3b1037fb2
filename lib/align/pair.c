/* Two prints being aligned: X cut into blocks, and the comparing of a block with Y. */
#include "lib/align/pair.h"

#include "lib/base/integer.h"

#include <stdlib.h>

#define BLOCK_SIDE 1.75F   /* in ridge periods */
#define POSITION_GATE 1.1F /* likewise */
#define LINEAR_DOUBT 0.05F /* the usual error of a seed's scales and angle */
#define COLLAPSED 0.01F    /* a ratio of areas */

enum {
    TERMS = RDZ_STRETCH_TERMS,
    SAMPLES = RDZ_BLOCK_SAMPLES
};

rdz_basis rdz_stretch_basis(const ridgez_print *x)
{
    /* Cosines are flat at the ends of their box, and skin is not. */
    float margin = 3 * x->map.period;
    rdz_basis basis = {.start = {-margin, -margin},
                       .size = {(float)x->map.window.width + 2 * margin,
                                (float)x->map.window.height + 2 * margin}};
    rdz_basis_choose(&basis, TERMS);
    return basis;
}

rdz_stretch rdz_pose_stretch(const rdz_basis *basis, const ridgez_pose *pose)
{
    rdz_affine to_y = rdz_affine_invert(rdz_pose_affine(pose));
    double weights[2 * RDZ_AFFINE_TERMS];
    rdz_basis_affine(basis, &to_y, weights);
    rdz_stretch stretch = {0};
    for (size_t i = 0; i < RDZ_COUNT(weights); i++)
        stretch.weights[i % 2][i / 2] = (float)weights[i];
    return stretch;
}

rdz_terms rdz_terms_at(const rdz_basis *basis, rdz_point at)
{
    rdz_terms terms;
    rdz_basis_values(basis, at, terms.value);
    rdz_basis_values(basis, (rdz_point){at.x + 1, at.y}, terms.by_x);
    rdz_basis_values(basis, (rdz_point){at.x, at.y + 1}, terms.by_y);
    rdz_add_scaled(terms.by_x, terms.value, -1, TERMS);
    rdz_add_scaled(terms.by_y, terms.value, -1, TERMS);
    return terms;
}

static rdz_point weigh(const rdz_stretch *stretch, const float *terms)
{
    return (rdz_point){rdz_dot(stretch->weights[0], terms, TERMS),
                       rdz_dot(stretch->weights[1], terms, TERMS)};
}

rdz_place rdz_stretch_place(const rdz_stretch *stretch, const rdz_terms *terms)
{
    return (rdz_place){weigh(stretch, terms->value), weigh(stretch, terms->by_x),
                       weigh(stretch, terms->by_y)};
}

static float sample_offset(const rdz_pair *pair, int index)
{
    return ((float)index - (SAMPLES - 1) / 2.0F) * (float)pair->spacing;
}

static void fill_block(const rdz_pair *pair, rdz_ridge_block *block, int column, int row)
{
    const rdz_ridge_map *map = &pair->x->map;
    float side = (float)(SAMPLES * pair->spacing), first = floorf((float)pair->spacing / 2);
    first -= sample_offset(pair, 0);
    block->centre = (rdz_point){(float)column * side + first, (float)row * side + first};
    block->normal = rdz_ridge_at(map, fminf(block->centre.x, (float)map->window.width - 1),
                                 fminf(block->centre.y, (float)map->window.height - 1))
                        ->normal;
    float total = 0;
    for (int j = 0; j < SAMPLES; j++) {
        for (int i = 0; i < SAMPLES; i++) {
            rdz_ridge_point *sample = &block->samples[j][i];
            *sample = *rdz_ridge_at(map, block->centre.x + sample_offset(pair, i),
                                    block->centre.y + sample_offset(pair, j));
            if (!sample->quality)
                continue;
            sample->phase = (uint8_t)rdz_phase_along(sample, block->normal);
            sample->normal ^= (uint8_t)rdz_turn_opposed(sample->normal - block->normal);
            float length = 2 * RDZ_PI * RDZ_PERIOD_UNIT / (float)rdz_max(sample->period, 1);
            block->wave.x += length * pair->circle.at[sample->normal][0];
            block->wave.y += length * pair->circle.at[sample->normal][1];
            total++;
        }
    }
    block->on_finger = total >= SAMPLES;
    if (!block->on_finger)
        return;
    block->wave = (rdz_point){block->wave.x / total, block->wave.y / total};
    block->normal = rdz_turn_of(block->wave.x, block->wave.y);
    block->terms = rdz_terms_at(&pair->basis, block->centre);
}

/* Blocks are under two ridges wide; narrower in a small print, and wider in a very large one. */
static void lay_out_blocks(rdz_pair *pair)
{
    enum {
        FEWEST_BLOCKS = 64
    };
    const rdz_ridge_map *map = &pair->x->map;
    float side = fminf(BLOCK_SIDE * map->period, sqrtf(map->area / FEWEST_BLOCKS));
    pair->spacing = rdz_max((int)lroundf(side / SAMPLES), 2) - 1;
    do {
        pair->spacing++;
        pair->columns = (map->window.width - 1) / (SAMPLES * pair->spacing) + 1;
        pair->rows = (map->window.height - 1) / (SAMPLES * pair->spacing) + 1;
    } while (pair->columns * pair->rows > RDZ_MAX_RIDGE_BLOCKS);
}

ridgez_status rdz_pair_init(rdz_pair *pair, const ridgez_print *x, const ridgez_print *y)
{
    *pair = (rdz_pair){.x = x, .y = y, .basis = rdz_stretch_basis(x)};
    rdz_circle_fill(&pair->circle);
    float ratio = y->map.period / x->map.period;
    for (int term = 0; term < TERMS; term++) {
        float spread = term == 0 ? 4 * x->map.period
                       : term < RDZ_AFFINE_TERMS
                           ? LINEAR_DOUBT
                           : rdz_basis_spread(&pair->basis, term, x->map.period);
        pair->prior[term] = spread * spread * ratio * ratio;
    }
    lay_out_blocks(pair);
    pair->blocks = calloc((size_t)pair->columns * (size_t)pair->rows, sizeof *pair->blocks);
    if (!pair->blocks)
        return RIDGEZ_ERROR_MEMORY;
    for (int i = 0; i < pair->columns * pair->rows; i++)
        fill_block(pair, &pair->blocks[i], i % pair->columns, i / pair->columns);
    return RIDGEZ_OK;
}

void rdz_pair_free(rdz_pair *pair)
{
    free(pair->blocks);
    pair->blocks = NULL;
}

rdz_comparison rdz_compare_block(const rdz_pair *pair, const rdz_ridge_block *block,
                                 const rdz_place *place)
{
    rdz_comparison result = {0};
    rdz_point by_x = place->by_x, by_y = place->by_y, wave = block->wave;
    float determinant = by_x.x * by_y.y - by_x.y * by_y.x;
    if (!(determinant > COLLAPSED))
        return result;
    result.wave = (rdz_point){(by_y.y * wave.x - by_x.y * wave.y) / determinant,
                              (by_x.x * wave.y - by_y.x * wave.x) / determinant};
    int turn = rdz_turn_of(result.wave.x, result.wave.y) - block->normal, total = 0;
    for (int j = 0; j < SAMPLES; j++) {
        for (int i = 0; i < SAMPLES; i++) {
            rdz_point at = rdz_place_offset(place, sample_offset(pair, i), sample_offset(pair, j));
            const rdz_ridge_point *x = &block->samples[j][i];
            const rdz_ridge_point *y = rdz_ridge_at(&pair->y->map, at.x, at.y);
            int weight = x->quality * y->quality, normal = x->normal + turn;
            const float *lag = pair->circle.at[(uint8_t)(x->phase - rdz_phase_along(y, normal))];
            total += weight;
            result.detail_xy += (float)weight * (float)(x->detail * y->detail);
            result.detail_xx += (float)weight * (float)(x->detail * x->detail);
            result.detail_yy += (float)weight * (float)(y->detail * y->detail);
            result.cosine += (float)weight * lag[0];
            result.sine += (float)weight * lag[1];
        }
    }
    float share = 1 / (float)(total + 1);
    result.weight = (float)total / (SAMPLES * SAMPLES * UINT8_MAX * UINT8_MAX);
    result.cosine *= share;
    result.sine *= share;
    return result;
}

int rdz_partner(const rdz_pair *pair, const rdz_minutia *minutia, const rdz_place *place)
{
    enum {
        ANGLE_GATE = 24
    };
    rdz_point ahead = rdz_place_offset(place, minutia->cosine, minutia->sine);
    uint8_t direction = rdz_turn_of(ahead.x - place->at.x, ahead.y - place->at.y);
    const float *along = pair->circle.at[direction];
    float gate = POSITION_GATE * pair->y->map.period, nearest = gate * gate;
    int partner = -1;
    for (int i = 0; i < pair->y->minutiae.count; i++) {
        const rdz_minutia *other = &pair->y->minutiae.at[i];
        float x = other->x - place->at.x, y = other->y - place->at.y;
        /* Ink and pressure move a minutia more along its ridge than across. */
        float across = y * along[0] - x * along[1], distance = x * x + y * y + 2 * across * across;
        if (distance < nearest && abs(rdz_turn_signed(other->direction - direction)) < ANGLE_GATE) {
            nearest = distance;
            partner = i;
        }
    }
    return partner;
}
