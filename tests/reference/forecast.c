/* A FORECAST: the bits, the map features and the network. */
#include "scene.h"

static void append_bits(Values *inputs, const Scene *s, Int x)
{
    const Model *m = &s->model;
    Int line[16][24] = {{0}};
    for (Int i = 0; i < m->radius; i++)
        line[0][i] = P(s, x - 1 - i, s->y);
    for (Int j = 1; j <= m->rows; j++)
        for (Int i = 0; i < 2 * m->radius + m->step; i++)
            line[j][i] = P(s, x + m->step + m->radius - 1 - i, s->y - j);
    if (!m->bare) {
        line[0][15] = x / 4 % 2;
        line[0][16 + s->y % 8] = 1;
        if (m->overlap && x % 4 > 0)
            line[0][11 + x % 4] = 1;
    }
    for (Int j = 0; j <= m->rows; j++)
        for (Int i = 0; i < 24; i++)
            append(inputs, line[j][i]);
}

static Vector D(const Map *map, Int i, Int j)
{
    i = clamp(i, 0, map->columns - 1);
    j = clamp(j, 0, map->rows - 1);
    return map->directions[j * map->columns + i];
}

static Vector minus(Vector a, Vector b)
{
    return (Vector){a.x - b.x, a.y - b.y};
}

static Vector blend(Vector a, Vector b, Int f, Int z)
{
    return (Vector){a.x + shift((b.x - a.x) * f, z), a.y + shift((b.y - a.y) * f, z)};
}

static void append_map_features(Values *inputs, const Scene *s, Int x)
{
    const Map *map = &s->map;
    if (!map->directions || s->model.no_map) {
        for (Int i = 0; i < 8; i++)
            append(inputs, 64);
        return;
    }
    Int z = map->z, p = s->model.bare ? x : 8 * (x / 8) + 4;
    Int i = shift(p - power(z - 1), z), fx = mod(p - power(z - 1), power(z));
    Int j = shift(s->y - power(z - 1), z), fy = mod(s->y - power(z - 1), power(z));
    Vector d = blend(blend(D(map, i, j), D(map, i, j + 1), fy, z),
                     blend(D(map, i + 1, j), D(map, i + 1, j + 1), fy, z), fx, z);
    Vector e = blend(minus(D(map, i, j + 1), D(map, i, j)),
                     minus(D(map, i + 1, j + 1), D(map, i + 1, j)), fx, z);
    Int features[8] = {
        64 + d.x,
        64 + d.y,
        64 + shift(square(d.x) - square(d.y), 6),
        clamp127(64 + shift(d.x * d.y, 5)),
        64 + shift(e.x, 1),
        64 + shift(e.y, 1),
        64 + 20 * (7 - z),
        127,
    };
    for (Int k = 0; k < 8; k++)
        append(inputs, s->model.bare && k >= 4 ? 64 : features[k]);
}

/* Over inputs first..end-1. At most 690 products of two bytes, so 32 bits hold it. */
static Int weighted_sum(const Layer *layer, Int unit, const Values *inputs, Int first, Int end)
{
    int32_t sum = 0;
    for (Int i = first; i < end; i++)
        sum += layer->weight[unit * layer->inputs + i] * inputs->value[i];
    return sum;
}

/* short(s, v), over the inputs from the first given, each rounded by `dropped` bits. */
static Int short_sum(const Layer *layer, Int unit, Int s, const Values *inputs, Int first,
                     Int dropped)
{
    for (Int pair = first; pair < layer->inputs; pair += 2) {
        for (Int i = pair; i < min(pair + 2, layer->inputs); i++)
            s += layer->weight[unit * layer->inputs + i] *
                 (dropped ? rounded(inputs->value[i], dropped) : inputs->value[i]);
        s = clamp16(s);
    }
    return s;
}

/* The inputs from `exact` on go into a short sum. */
static Values first_layer(const Layer *layer, const Values *inputs, Int bits, Int exact)
{
    Values out = {0};
    for (Int unit = 0; unit < layer->units; unit++) {
        Int a =
            clamp16(shift(layer->bias[unit] + weighted_sum(layer, unit, inputs, bits, exact), 7));
        a += shift(short_sum(layer, unit, 0, inputs, exact, 2), 5);
        append(&out, clamp127(shift(wrap16(a + weighted_sum(layer, unit, inputs, 0, bits)), 2)));
    }
    return out;
}

static Values later_layer(const Layer *layer, const Values *inputs, bool short_sums)
{
    Values out = {0};
    for (Int unit = 0; unit < layer->units; unit++) {
        Int sum = short_sums
                      ? short_sum(layer, unit, clamp16(layer->bias[unit]), inputs, 0, 0)
                      : layer->bias[unit] + weighted_sum(layer, unit, inputs, 0, layer->inputs);
        append(&out, clamp127(shift(sum, 7)));
    }
    return out;
}

static Values activations_of(Scene *s, const Values *inputs, Int plain_inputs)
{
    const Model *m = &s->model;
    if (m->layers == 0) {
        Values out = {0};
        for (Int i = 0; i < m->inputs; i++)
            append(&out, i < m->bits ? inputs->value[i] * 64 : inputs->value[i] / 2);
        return out;
    }
    s->layers[0] =
        first_layer(&m->layer[0], inputs, m->bits, m->short_sums ? plain_inputs : m->inputs);
    for (Int i = 1; i < m->layers; i++)
        s->layers[i] = later_layer(&m->layer[i], &s->layers[i - 1], m->short_sums);
    return s->layers[m->layers - 1];
}

static Int gate_at(const Scene *s, Int x)
{
    Int gate = 0;
    for (Int c = x; c <= x + 4; c++)
        gate = 2 * gate + Q(s, x, c, 1);
    return 2 * gate + P(s, x - 1, s->y);
}

Forecast make_forecast(Scene *s, Int x)
{
    const Model *m = &s->model;
    Values inputs = {0};
    append_bits(&inputs, s, x);
    append_map_features(&inputs, s, x);
    if (!m->bare)
        append_page_features(&inputs, s);
    if (m->local)
        append_local_features(&inputs, s, x);
    if (m->given_map) {
        append_flow_features(&inputs, s, x);
        append_residual_features(&inputs, s, x);
    }
    Int plain_inputs = inputs.count;
    if (m->channel)
        append_match_features_and_window(&inputs, s, x);

    Forecast forecast = {.x = x, .activations = activations_of(s, &inputs, plain_inputs)};
    Int gate = m->gated ? gate_at(s, x) : 0;
    for (Int node = 1; node <= m->nodes; node++) {
        const int32_t *head = &m->head[(gate * m->nodes + node - 1) * m->activations];
        Int s0 = 0, s1 = 0;
        for (Int i = 0; i < m->activations; i++)
            if (i % 4 < 2)
                s0 += head[i] * forecast.activations.value[i];
            else
                s1 += head[i] * forecast.activations.value[i];
        forecast.logit[node] = clamp16(2 * (wrap16(s0) + wrap16(s1)) + m->head_bias[node - 1]);
    }
    return forecast;
}
