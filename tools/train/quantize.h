/* Between the float network and a model file. */
#ifndef TRAIN_QUANTIZE_H
#define TRAIN_QUANTIZE_H

#include "codec/ridgez.h"
#include "tools/train/network.h"

/* The parameters with the hidden layers' weights rounded as a model file holds them. */
void quantize_parameters(const network *net, float *rounded);

/* `table` holds the logits of a shape that has one. A bare model, as in the paper, never adapts. */
ridgez_status quantize_to_file(const network *net, const float *table, ridgez_buffer *file);

/* Makes the network compute what the model does. It may have more inputs and units than the model,
 * but must have its step, context and number of layers; returns false if not. */
bool start_from_model(network *net, const ridgez_model *model);

#endif
