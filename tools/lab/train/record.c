/* Gathers the prints that a model is trained and validated on. */
#include "tools/lab/train/record.h"

#include "codec/bilevel/model/model.h"
#include "lib/sys/array.h"

static void add(training_record *record, uint32_t checksum)
{
    if (!ARRAY_APPEND(record->checksums, record->count, record->capacity, checksum))
        record->failed = true;
}

void record_add_print(training_record *record, uint32_t file_checksum, const ridgez_bitmap *bitmap)
{
    add(record, file_checksum);
    add(record, rdz_training_checksum(&(ridgez_image){.bitmap = *bitmap}));
}

void record_inherit(training_record *record, const ridgez_model *start)
{
    record->flags |= start->training.flags;
    for (size_t i = 0; i < start->training.count; i++)
        add(record, rdz_training_record_get(&start->training, i));
}

void record_write(training_record *record, rdz_writer *writer)
{
    rdz_training_record_write(writer, record->flags, record->checksums, record->count);
    writer->failed |= record->failed;
}

void record_free(training_record *record)
{
    free(record->checksums);
    *record = (training_record){0};
}
