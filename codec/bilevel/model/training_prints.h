/* Recognises the prints that a model was trained or validated on.
 *
 * A model's weights could hold the pixels of such a print, so its coded size is not a bound on its
 * entropy. Each model therefore has a record with the checksums of its prints. */
#ifndef RDZ_TRAINING_PRINTS_H
#define RDZ_TRAINING_PRINTS_H

#include "lib/base/bytes.h"
#include <ridgez.h>

/* The checksum by which a record knows a page: a CRC-32 of its size and pixels. */
uint32_t rdz_training_checksum(const ridgez_image *page);

/* The flags of a training record tell what the model inherited from the one it started from. */
enum {
    RDZ_TRAINING_BUILT_IN = 1,  /* the prints of the built-in models count too */
    RDZ_TRAINING_INCOMPLETE = 2 /* it was also trained on prints that nobody recorded */
};

/* A view of the training record in a model file. People share model files, so the record is only a
 * set of checksums: it has no names, sizes or order. */
typedef struct {
    unsigned flags;
    size_t count;
    const uint8_t *checksums; /* four bytes each, high byte first, in ascending order */
} rdz_training_record;

/* The record of every built-in model. */
extern const rdz_training_record rdz_built_in_record;

/* Whether the record has any page of the image. */
ridgez_recognition rdz_training_record_recognises(const rdz_training_record *record,
                                                  const ridgez_image *image);

/* False if the record is damaged. */
bool rdz_training_record_read(rdz_reader *reader, rdz_training_record *record);
/* Sorts the checksums in place, and writes each one once. */
void rdz_training_record_write(rdz_writer *writer, unsigned flags, uint32_t *checksums,
                               size_t count);
uint32_t rdz_training_record_get(const rdz_training_record *record, size_t index);

#endif
