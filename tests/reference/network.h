/* GREY PAGES: the network that learns, which WSQ COEFFICIENTS uses too. */
#ifndef REFERENCE_NETWORK_H
#define REFERENCE_NETWORK_H

#include "fields.h"

enum {
    MAX_UNITS = 192 /* No layer has more units or inputs. */
};

typedef struct {
    Int layers, units[4];
    Int batch, interval, rate, boost;
} NetworkDesign;

typedef struct {
    Int inputs, units;
    Int *fine, *shift;  /* [input][unit] */
    Int *input, *delta; /* [example][input] and [example][unit] */
} NetworkLayer;

typedef struct {
    NetworkDesign design;
    NetworkLayer layer[4];
    Int output[MAX_UNITS];
    Int run, modelled, examples, steps;
} Network;

Network read_network(const char *path, NetworkDesign design, Int first_inputs);
/* Returns the outputs, which last until the next run. */
const Int *run_network(Network *network, const Int *input);
/* Takes a delta for each output of the latest run. */
void learn(Network *network, const Int *delta);

#endif
