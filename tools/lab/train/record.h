/* Gathers the prints that a model is trained and validated on, for the record in its file. */
#ifndef TRAIN_RECORD_H
#define TRAIN_RECORD_H

#include "codec/bilevel/model/training_prints.h"

/* Starts zeroed. If memory runs out, record_write makes its writer fail. */
typedef struct {
    unsigned flags; /* as in rdz_training_record */
    uint32_t *checksums;
    size_t count, capacity;
    bool failed;
} training_record;

/* Adds a print in two forms: as its file holds it, which may be grey, and as it is trained on. */
void record_add_print(training_record *record, uint32_t file_checksum, const ridgez_bitmap *bitmap);
/* Adds the record of the model file that training starts from. */
void record_inherit(training_record *record, const ridgez_model *start);

void record_write(training_record *record, rdz_writer *writer);
void record_free(training_record *record);

#endif
