/* Writing and reading bytes in memory. */
#include "lib/base/bytes.h"

#include <stdlib.h>
#include <string.h>

void ridgez_buffer_free(ridgez_buffer *buffer)
{
    if (!buffer)
        return;
    free(buffer->data);
    *buffer = (ridgez_buffer){0};
}

static bool reserve(rdz_writer *writer, size_t count)
{
    if (count <= writer->capacity - writer->size)
        return true;
    size_t needed = writer->size + count;
    if (needed < count || needed > SIZE_MAX / 3)
        return false;
    size_t capacity = needed + needed / 2 + 64;
    uint8_t *data = realloc(writer->data, capacity);
    if (!data)
        return false;
    writer->data = data;
    writer->capacity = capacity;
    return true;
}

/* A writer that has failed once takes nothing more. */
static inline bool has_room(rdz_writer *writer, size_t count)
{
    if (!writer->failed && !reserve(writer, count))
        writer->failed = true;
    return !writer->failed;
}

void rdz_put_bytes(rdz_writer *writer, const void *bytes, size_t count)
{
    if (count == 0 || !has_room(writer, count))
        return;
    memcpy(writer->data + writer->size, bytes, count);
    writer->size += count;
}

void rdz_put_uint(rdz_writer *writer, uint64_t value, unsigned count)
{
    if (!has_room(writer, count))
        return;
    while (count--)
        writer->data[writer->size++] = (uint8_t)(value >> 8 * count);
}

void rdz_put_varint(rdz_writer *writer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        rdz_put_uint(writer, value | 0x80, 1);
    rdz_put_uint(writer, value, 1);
}

ridgez_status rdz_writer_finish(rdz_writer *writer, ridgez_buffer *buffer)
{
    *buffer = (ridgez_buffer){writer->data, writer->size};
    bool failed = writer->failed;
    *writer = (rdz_writer){0};
    if (failed)
        ridgez_buffer_free(buffer);
    return failed ? RIDGEZ_ERROR_MEMORY : RIDGEZ_OK;
}

void rdz_writer_free(rdz_writer *writer)
{
    free(writer->data);
    *writer = (rdz_writer){0};
}

const uint8_t *rdz_get_bytes(rdz_reader *reader, uint64_t count)
{
    if (reader->position > reader->size || count > reader->size - reader->position)
        reader->failed = true;
    if (reader->failed)
        return NULL;
    const size_t start = reader->position;
    reader->position += (size_t)count;
    return reader->data + start;
}

uint64_t rdz_get_uint(rdz_reader *reader, unsigned count)
{
    const uint8_t *bytes = rdz_get_bytes(reader, count);
    uint64_t value = 0;
    for (unsigned i = 0; bytes && i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

uint64_t rdz_get_varint(rdz_reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = rdz_get_uint(reader, 1);
        if (shift == 63 && byte > 1) /* more than 64 bits */
            break;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return reader->failed ? 0 : value;
    }
    reader->failed = true;
    return 0;
}

ridgez_status rdz_buffer_copy(ridgez_buffer *copy, const uint8_t *data, size_t size)
{
    *copy = (ridgez_buffer){0};
    if (!size)
        return RIDGEZ_OK;
    copy->data = malloc(size);
    if (!copy->data)
        return RIDGEZ_ERROR_MEMORY;
    memcpy(copy->data, data, size);
    copy->size = size;
    return RIDGEZ_OK;
}
