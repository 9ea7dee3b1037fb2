/* Between the float network and a model file. */
#ifndef TRAIN_QUANTIZE_H
#define TRAIN_QUANTIZE_H

#include "tools/lab/train/network.h"
#include "tools/lab/train/record.h"
#include <ridgez.h>

/* The parameters with the weights rounded as a model file holds them. */
void quantize_parameters(const network *net, float *rounded);

/* The design gives the rates at which the codec goes on learning. */
ridgez_status quantize_to_file(const network *net, const rdz_design *design,
                               training_record *record, ridgez_buffer *file);

/* Makes the network compute what the model does. It may have more inputs and units than the model,
 * but must have its step, context, kinds of input and number of layers; returns false if not. */
bool start_from_model(network *net, const ridgez_model *model);

#endif
