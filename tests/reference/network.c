/* GREY PAGES: the network of The mixture, and its steps of Learning. */
#include "grey.h"

void read_weights(Grey *g, const char *path)
{
    const Design *d = g->design;
    Bytes in = read_file(path);
    for (Int l = 0; l < d->layers; l++) {
        Int inputs = l ? d->units[l - 1] : d->window + d->errors + d->hints + 24;
        Int units = d->units[l];
        GreyLayer *layer = &g->layer[l];
        *layer = (GreyLayer){inputs,
                             units,
                             allocate(inputs * units, sizeof(Int)),
                             allocate(inputs * units, sizeof(Int)),
                             allocate(d->batch * inputs, sizeof(Int)),
                             allocate(d->batch * units, sizeof(Int))};
        for (Int i = 0; i < inputs * units; i++) {
            layer->fine[i] = power(14) * (2 * take_signed(&in, 16) + 1);
            layer->shift[i] = 160;
        }
    }
    require(in.at == in.size, "a file of weights is too long");
}

/* round(wrap32(the sum of weight * value), 12), with so many weights `apart` in their array. */
static Int weigh(const Int *fine, Int apart, const Int *values, Int count)
{
    Int sum = 0;
    for (Int i = 0; i < count; i++)
        sum += shift(fine[i * apart], 15) * values[i];
    return rounded(wrap32(sum), 12);
}

/* It works in the place of the next example, which this pixel may or may not become. */
void run_network(Grey *g, GreyPixel *p)
{
    find_features(g, p, g->layer[0].input + g->examples * g->layer[0].inputs);
    for (Int l = 0; l < g->design->layers; l++) {
        const GreyLayer *layer = &g->layer[l];
        for (Int j = 0; j < layer->units; j++) {
            Int sum = weigh(layer->fine + j, layer->units,
                            layer->input + g->examples * layer->inputs, layer->inputs);
            if (l + 1 == g->design->layers)
                p->o[j] = limit(sum, 16384);
            else
                layer[1].input[g->examples * layer->units + j] = j ? clamp(sum, 0, 32767) : 1024;
        }
    }
}

static void pass_back(const GreyLayer *layer, Int batch)
{
    for (Int e = 0; e < batch; e++)
        for (Int i = 0; i < layer->inputs; i++) {
            Int gave = layer->input[e * layer->inputs + i];
            layer[-1].delta[e * layer->inputs + i] =
                i == 0 || gave == 0 || gave == 32767
                    ? 0
                    : limit(weigh(layer->fine + i * layer->units, 1,
                                  layer->delta + e * layer->units, layer->units),
                            16383);
        }
}

static void change_weights(const GreyLayer *layer, Int batch, Int speed)
{
    for (Int at = 0; at < layer->inputs * layer->units; at++) {
        Int i = at / layer->units, j = at % layer->units, sum = 0;
        for (Int e = 0; e < batch; e++)
            sum += layer->input[e * layer->inputs + i] * layer->delta[e * layer->units + j];
        Int s = rounded(wrap32(sum), shift(layer->shift[at], 4) + 2);
        if (magnitude(s) > 256)
            layer->shift[at] += 8;
        else if (wrap32(sum) != 0)
            layer->shift[at] = max(layer->shift[at] - 1, 0);
        layer->fine[at] = limit(layer->fine[at] - limit(s, 1024) * speed, power(30) - 1);
    }
}

void learn(Grey *g, const GreyPixel *p, Int v)
{
    const Design *d = g->design;
    const GreyLayer *last = &g->layer[d->layers - 1];
    if (++g->modelled % d->every != 0)
        return;
    find_deltas(g, p, v, last->delta + g->examples * last->units);
    if (++g->examples < d->batch)
        return;
    Int speed = d->rate + d->boost * 256 / (256 + g->steps);
    for (Int l = d->layers - 1; l > 0; l--)
        pass_back(&g->layer[l], d->batch);
    for (Int l = 0; l < d->layers; l++)
        change_weights(&g->layer[l], d->batch, l ? speed * 16 / g->layer[l].inputs : speed);
    g->examples = 0;
    g->steps++;
}
