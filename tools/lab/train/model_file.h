/* Converts between the floating-point network and a model file, whose weights are integers.
 * ridgez(5) defines the file, and codec/bilevel/model reads it. */
#ifndef TRAIN_MODEL_FILE_H
#define TRAIN_MODEL_FILE_H

#include "codec/bilevel/model/model.h"
#include "tools/lab/train/network.h"
#include <ridgez.h>

/* The prints that a model was trained and validated on. Its file lists their checksums, so that a
 * measurement on one of them is not taken for a bound. It starts zeroed. */
typedef struct {
    unsigned flags; /* as in rdz_training_record */
    uint32_t *checksums;
    size_t count, capacity;
    bool failed; /* memory ran out, which model_file_write will report */
} training_record;

/* Adds a print in two forms: as its file holds it, which may be grey, and as it is trained on. */
void record_add_print(training_record *record, uint32_t file_checksum, const ridgez_bitmap *bitmap);
/* Adds the record of the model file that training starts from. */
void record_inherit(training_record *record, const ridgez_model *start);
void record_free(training_record *record);

/* The rates say how the codec adapts the model to each page. With NULL the model is frozen: it does
 * not adapt. */
ridgez_status model_file_write(const network *net, const rdz_rates *rates, training_record *record,
                               ridgez_buffer *file);

/* Makes the network compute what the model does. It may have more inputs and units than the model,
 * but must have its step, context, kinds of input and number of layers; returns false if not. */
bool start_from_model(network *net, const ridgez_model *model);

#endif
