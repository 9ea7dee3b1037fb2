/* Seeds from the ridges alone. A disc of the smaller print slides over the other, turned at each
 * place so that the flows agree; the strength of their common wave ignores the shift across the
 * ridges, so the places may be half a period apart. */
#include "lib/align/seeds.h"

#include <stdlib.h>

#define DISC_RADIUS 3.6F /* in ridge periods */
#define PLACE_STEP 0.45F /* likewise */

enum {
    PROBES = 60,
    FLOW_PROBES = 8, /* the outermost, which reject most places */
    FLOW_TOLERANCE = 9,
    TILE = 4, /* places a side, of which only the best is offered */
    MAX_PLACES = 3000,
    DISCS = 5
};

/* A print as it would look at X's scale. */
typedef struct {
    const rdz_ridge_map *map;
    rdz_point scale;
    uint8_t normals[RDZ_TURN];
} view;

typedef struct {
    const rdz_pair *pair;
    view small, large;
    bool small_is_x;
    rdz_point centre;
    int normal;
    rdz_point offsets[PROBES];
    rdz_ridge_point points[PROBES];
    float weight;
} disc;

static view view_of(const rdz_pair *pair, const ridgez_print *print, double scale_x, double scale_y)
{
    view seen = {&print->map, {(float)scale_x, (float)scale_y}, {0}};
    for (int i = 0; i < RDZ_TURN; i++)
        seen.normals[i] =
            rdz_turn_of(pair->circle.at[i][0] / seen.scale.x, pair->circle.at[i][1] / seen.scale.y);
    return seen;
}

static rdz_ridge_point look(const view *seen, float x, float y)
{
    rdz_ridge_point point = *rdz_ridge_at(seen->map, x / seen->scale.x, y / seen->scale.y);
    point.normal = seen->normals[point.normal];
    return point;
}

static rdz_point extent(const view *seen)
{
    return (rdz_point){(float)seen->map->window.width * seen->scale.x,
                       (float)seen->map->window.height * seen->scale.y};
}

/* The probes lie on a sunflower spiral, from the rim inwards. */
static bool cut_disc(disc *patch, rdz_point centre)
{
    const float golden_angle = 2.39996F;
    rdz_point size = extent(&patch->small);
    float radius = fminf(DISC_RADIUS * patch->pair->x->map.period, fmaxf(size.x, size.y) / 2);
    rdz_ridge_point middle = look(&patch->small, centre.x, centre.y);
    patch->centre = centre;
    patch->normal = middle.normal;
    patch->weight = 0;
    for (int i = 0; i < PROBES; i++) {
        float distance = radius * sqrtf(1 - (float)i / PROBES), angle = golden_angle * (float)i;
        rdz_point offset = patch->offsets[i] =
            (rdz_point){distance * cosf(angle), distance * sinf(angle)};
        patch->points[i] = look(&patch->small, centre.x + offset.x, centre.y + offset.y);
        patch->weight += (float)patch->points[i].quality;
    }
    return middle.quality && patch->weight > 0;
}

typedef struct {
    float merit, lag; /* the lag is the disc's phase less the other's, in radians */
    rdz_point at;
    int turn;
} placing;

static rdz_ridge_point look_under(const disc *patch, const placing *where, int probe)
{
    const float *unit = patch->pair->circle.at[(uint8_t)where->turn];
    rdz_point offset = patch->offsets[probe];
    return look(&patch->large, where->at.x + unit[0] * offset.x - unit[1] * offset.y,
                where->at.y + unit[1] * offset.x + unit[0] * offset.y);
}

static bool settle_turn(const disc *patch, placing *where)
{
    int count = 0, sum = 0, spread = 0;
    for (int i = 0; i < FLOW_PROBES; i++) {
        rdz_ridge_point under = look_under(patch, where, i);
        int angle = rdz_turn_between_lines(under.normal - patch->points[i].normal - where->turn);
        int both = under.quality && patch->points[i].quality;
        count += both;
        sum += both * angle;
        spread += both * abs(angle);
    }
    where->turn += sum / (count + 1);
    return count > 1 && spread < FLOW_TOLERANCE * count;
}

static void try_place(const disc *patch, rdz_point at, placing *best)
{
    rdz_ridge_point middle = look(&patch->large, at.x, at.y);
    placing here = {.at = at, .turn = rdz_turn_between_lines(middle.normal - patch->normal)};
    if (!middle.quality || !settle_turn(patch, &here))
        return;
    float cosine = 0, sine = 0, weight = 1;
    for (int i = 0; i < PROBES; i++) {
        const rdz_ridge_point *own = &patch->points[i];
        rdz_ridge_point under = look_under(patch, &here, i);
        int lag = rdz_phase_along(own, patch->normal) -
                  rdz_phase_along(&under, patch->normal + here.turn);
        float shared = (float)(under.quality ? own->quality : 0);
        cosine += shared * patch->pair->circle.at[(uint8_t)lag][0];
        sine += shared * patch->pair->circle.at[(uint8_t)lag][1];
        weight += shared;
    }
    /* A disc that hangs over the edge counts for a little less. */
    here.merit = sqrtf(cosine * cosine + sine * sine) / (0.7F * weight + 0.3F * patch->weight);
    if (here.merit > best->merit) {
        here.lag = atan2f(sine, cosine);
        *best = here;
    }
}

static void offer(const disc *patch, const placing *where, rdz_seeds *seeds)
{
    const float *across = patch->pair->circle.at[(uint8_t)(patch->normal + where->turn)];
    float shift = where->lag / (2 * RDZ_PI) * patch->pair->x->map.period;
    rdz_point reached = {where->at.x + shift * across[0], where->at.y + shift * across[1]};
    rdz_point scale = (patch->small_is_x ? patch->large : patch->small).scale;
    rdz_point in_y = patch->small_is_x ? reached : patch->centre;
    double turn = (float)where->turn * RDZ_TURN_UNIT;
    rdz_seed seed = {{patch->small_is_x ? turn : -turn, scale.x, scale.y, 0, 0},
                     patch->small_is_x ? patch->centre : reached,
                     where->merit};
    rdz_pose_pin(&seed.pose, (rdz_point){in_y.x / scale.x, in_y.y / scale.y}, seed.anchor);
    rdz_seeds_offer(seeds, &seed);
}

static void slide(const disc *patch, rdz_seeds *seeds)
{
    rdz_point size = extent(&patch->large);
    float step =
        fmaxf(PLACE_STEP * patch->pair->x->map.period, sqrtf(size.x * size.y / MAX_PLACES));
    for (int top = 0; (float)top * step < size.y; top += TILE) {
        for (int left = 0; (float)left * step < size.x; left += TILE) {
            placing best = {0};
            for (int row = top; row < top + TILE; row++)
                for (int column = left; column < left + TILE; column++)
                    try_place(patch, (rdz_point){(float)column * step, (float)row * step}, &best);
            if (best.merit > 0)
                offer(patch, &best, seeds);
        }
    }
}

void rdz_seed_by_ridges(const rdz_pair *pair, double scale_x, double scale_y, rdz_seeds *seeds)
{
    static const rdz_point centres[DISCS] = {
        {0.5F, 0.5F}, {0.3F, 0.3F}, {0.7F, 0.3F}, {0.3F, 0.7F}, {0.7F, 0.7F}};
    view x = view_of(pair, pair->x, 1, 1), y = view_of(pair, pair->y, scale_x, scale_y);
    bool small_is_x = x.map->area <= y.map->area * scale_x * scale_y;
    disc patch = {.pair = pair,
                  .small = small_is_x ? x : y,
                  .large = small_is_x ? y : x,
                  .small_is_x = small_is_x};
    rdz_point size = extent(&patch.small);
    for (int i = 0; i < DISCS; i++) {
        /* A disc of plain ridges fits many places well, and must not crowd out the others. */
        rdz_seeds own = {.capacity = seeds->capacity / DISCS};
        if (cut_disc(&patch, (rdz_point){centres[i].x * size.x, centres[i].y * size.y}))
            slide(&patch, &own);
        for (int j = 0; j < own.count; j++)
            rdz_seeds_offer(seeds, &own.at[j]);
    }
}
