/* GREY PAGES: the network of The mixture, and its steps of Learning. */
#include "network.h"
#include "curves.h"

Network read_network(const char *path, NetworkDesign design, Int first_inputs)
{
    Network network = {.design = design, .run = 1};
    Bytes in = read_file(path);
    for (Int l = 0; l < design.layers; l++) {
        Int inputs = l ? design.units[l - 1] : first_inputs;
        Int units = design.units[l];
        NetworkLayer *layer = &network.layer[l];
        *layer = (NetworkLayer){inputs,
                                units,
                                allocate(inputs * units, sizeof(Int)),
                                allocate(inputs * units, sizeof(Int)),
                                allocate(design.batch * inputs, sizeof(Int)),
                                allocate(design.batch * units, sizeof(Int))};
        for (Int i = 0; i < inputs * units; i++) {
            layer->fine[i] = power(14) * (2 * take_signed(&in, 16) + 1);
            layer->shift[i] = 160;
        }
    }
    require(in.at == in.size, "a file of weights is too long");
    return network;
}

/* round(wrap32(the sum of weight * value), 12), with so many weights `apart` in their array. */
static Int weigh(const Int *fine, Int apart, const Int *values, Int count)
{
    Int sum = 0;
    for (Int i = 0; i < count; i++)
        sum += shift(fine[i * apart], 15) * values[i];
    return rounded(wrap32(sum), 12);
}

/* It works in the place of the next example, which this run may or may not become. */
const Int *run_network(Network *network, const Int *input)
{
    const NetworkLayer *first = &network->layer[0];
    for (Int i = 0; i < first->inputs; i++)
        first->input[network->examples * first->inputs + i] = input[i];
    for (Int l = 0; l < network->design.layers; l++) {
        const NetworkLayer *layer = &network->layer[l];
        for (Int j = 0; j < layer->units; j++) {
            Int sum = weigh(layer->fine + j, layer->units,
                            layer->input + network->examples * layer->inputs, layer->inputs);
            if (l + 1 == network->design.layers)
                network->output[j] = limit(sum, 16384);
            else
                layer[1].input[network->examples * layer->units + j] =
                    j ? clamp(sum, 0, 32767) : 1024;
        }
    }
    return network->output;
}

static void pass_back(const NetworkLayer *layer, Int batch)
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

static void change_weights(const NetworkLayer *layer, Int batch, Int speed)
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

void learn(Network *network, const Int *delta)
{
    const NetworkDesign *d = &network->design;
    const NetworkLayer *last = &network->layer[d->layers - 1];
    if (network->modelled++ % d->interval < d->interval - network->run)
        return;
    for (Int j = 0; j < last->units; j++)
        last->delta[network->examples * last->units + j] = delta[j];
    if (++network->examples < d->batch)
        return;
    Int speed = d->rate + d->boost * 256 / (256 + network->steps);
    for (Int l = d->layers - 1; l > 0; l--)
        pass_back(&network->layer[l], d->batch);
    for (Int l = 0; l < d->layers; l++)
        change_weights(&network->layer[l], d->batch,
                       l ? speed * 16 / network->layer[l].inputs : speed);
    network->examples = 0;
    network->steps++;
}
