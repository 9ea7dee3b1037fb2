/* A TIFF's directories as the file holds them. */
#include "lib/image/tiff/directory.h"

#include "lib/base/integer.h"
#include "lib/sys/array.h"

/* Exif has this form too, and is read in builds without libtiff and its header. */
enum {
    BIG_TIFF_VERSION = 43,
    STRIP_OFFSETS = 273,
    STRIP_BYTE_COUNTS = 279,
    TILE_OFFSETS = 324,
    TILE_BYTE_COUNTS = 325,
    SUB_DIRECTORIES = 330,
    JPEG_OFFSET = 513,
    JPEG_BYTE_COUNT = 514,
    EXIF_DIRECTORY = 34665
};

/* 0 outside the file. */
static uint64_t number_at(const rdz_tiff_index *index, uint64_t offset, unsigned size)
{
    uint64_t value = 0;
    if (offset > index->size || size > index->size - offset)
        return 0;
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | index->data[offset + (index->big_endian ? i : size - 1 - i)];
    return value;
}

/* A directory is a count, the entries, and the offset of the next. An entry is a tag and a type of
 * two bytes each, a count, and the values if they fit in an offset's place, or else their offset.
 */
static unsigned offset_size(const rdz_tiff_index *index)
{
    return index->big_tiff ? 8 : 4;
}

static uint64_t entry_count(const rdz_tiff_index *index, uint64_t directory)
{
    return number_at(index, directory, index->big_tiff ? 8 : 2);
}

static uint64_t entry_at(const rdz_tiff_index *index, uint64_t directory, uint64_t number)
{
    return directory + (index->big_tiff ? 8 : 2) + number * (4 + 2 * offset_size(index));
}

static rdz_tiff_field field_at(const rdz_tiff_index *index, uint64_t entry)
{
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4,
                                    8, 4, 8, 4, 0, 0, 8, 8, 8}; /* by type */
    uint64_t type = number_at(index, entry + 2, 2),
             count = number_at(index, entry + 4, offset_size(index));
    unsigned size = type < RDZ_COUNT(sizes) ? sizes[type] : 0;
    uint64_t offset = entry + 4 + offset_size(index);
    if (size && count > offset_size(index) / size)
        offset = number_at(index, offset, offset_size(index));
    if (!size || offset > index->size || count > (index->size - offset) / size)
        return (rdz_tiff_field){index->data, 0, 1};
    return (rdz_tiff_field){index->data + offset, count, size};
}

rdz_tiff_field rdz_tiff_find(const rdz_tiff_index *index, uint64_t directory, uint32_t tag)
{
    for (uint64_t i = 0, count = entry_count(index, directory); i < count; i++)
        if (number_at(index, entry_at(index, directory, i), 2) == tag)
            return field_at(index, entry_at(index, directory, i));
    return (rdz_tiff_field){index->data, 0, 1};
}

uint64_t rdz_tiff_value(const rdz_tiff_index *index, const rdz_tiff_field *field, uint64_t number)
{
    uint64_t offset = (uint64_t)(field->values - index->data) + number * field->size;
    return number < field->count ? number_at(index, offset, field->size) : 0;
}

uint64_t rdz_tiff_tag_bytes(const rdz_tiff_index *index, uint64_t directory)
{
    uint64_t bytes = 0;
    for (uint64_t i = 0, count = entry_count(index, directory); i < count; i++) {
        rdz_tiff_field field = field_at(index, entry_at(index, directory, i));
        bytes += field.count * field.size;
    }
    return bytes;
}

typedef struct {
    rdz_tiff_index *index;
    uint64_t *pending;
    size_t pending_count, pending_capacity;
    uint8_t *seen; /* a bit for each offset; it grows, since other files may follow this one */
    size_t seen_size;
    uint64_t budget; /* of entries and offsets; only parts that overlap can outnumber the bytes */
} walk;

static bool spend(walk *self, uint64_t count)
{
    bool affordable = count <= self->budget;
    self->budget -= affordable ? count : 0;
    return affordable;
}

static void extend(rdz_tiff_index *index, uint64_t offset, uint64_t size)
{
    if (offset <= index->size && size <= index->size - offset && offset + size > index->end)
        index->end = (size_t)(offset + size);
}

static bool measure_entries(walk *self, uint64_t directory)
{
    rdz_tiff_index *index = self->index;
    uint64_t count = entry_count(index, directory);
    if (!count || !spend(self, count) || entry_at(index, directory, count) > index->size)
        return false;
    extend(index, entry_at(index, directory, count), 0);
    extend(index, entry_at(index, directory, count), offset_size(index)); /* may be cut off */
    for (uint64_t i = 0; i < count; i++) {
        rdz_tiff_field field = field_at(index, entry_at(index, directory, i));
        extend(index, (uint64_t)(field.values - index->data), field.count * field.size);
    }
    return true;
}

static bool measure(walk *self, uint64_t directory)
{
    static const uint32_t blocks[][2] = {{STRIP_OFFSETS, STRIP_BYTE_COUNTS},
                                         {TILE_OFFSETS, TILE_BYTE_COUNTS},
                                         {JPEG_OFFSET, JPEG_BYTE_COUNT}};
    rdz_tiff_index *index = self->index;
    if (!measure_entries(self, directory))
        return false;
    for (size_t i = 0; i < RDZ_COUNT(blocks); i++) {
        rdz_tiff_field offsets = rdz_tiff_find(index, directory, blocks[i][0]);
        rdz_tiff_field sizes = rdz_tiff_find(index, directory, blocks[i][1]);
        if (!spend(self, offsets.count))
            return false;
        for (uint64_t block = 0; block < offsets.count; block++)
            extend(index, rdz_tiff_value(index, &offsets, block),
                   rdz_tiff_value(index, &sizes, block));
    }
    rdz_tiff_field exif = rdz_tiff_find(index, directory, EXIF_DIRECTORY);
    if (exif.count)
        measure_entries(self, rdz_tiff_value(index, &exif, 0));
    return true;
}

static bool push(walk *self, uint64_t directory)
{
    return !directory ||
           ARRAY_APPEND(self->pending, self->pending_count, self->pending_capacity, directory);
}

/* Writers list every SubIFD and also chain them, so meeting one twice is no fault. */
static ridgez_status visit(walk *self, uint64_t directory)
{
    rdz_tiff_index *index = self->index;
    if (directory >= index->size)
        return RIDGEZ_ERROR_DAMAGED;
    size_t old_size = self->seen_size;
    if (!ARRAY_RESERVE(self->seen, self->seen_size, (size_t)directory / 8 + 1) || !self->seen)
        return RIDGEZ_ERROR_MEMORY;
    memset(self->seen + old_size, 0, self->seen_size - old_size);
    if (self->seen[directory / 8] >> directory % 8 & 1)
        return RIDGEZ_OK;
    self->seen[directory / 8] |= (uint8_t)(1 << directory % 8);
    if (!measure(self, directory))
        return RIDGEZ_ERROR_DAMAGED;
    rdz_tiff_field children = rdz_tiff_find(index, directory, SUB_DIRECTORIES);
    if (!spend(self, children.count))
        return RIDGEZ_ERROR_DAMAGED;
    uint64_t next = number_at(index, entry_at(index, directory, entry_count(index, directory)),
                              offset_size(index));
    bool added = ARRAY_APPEND(index->directories, index->count, index->capacity, directory) &&
                 push(self, next);
    for (uint64_t i = children.count; added && i-- > 0;)
        added = push(self, rdz_tiff_value(index, &children, i));
    return added ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_tiff_make_index(const uint8_t *data, size_t size, rdz_tiff_index *index)
{
    *index = (rdz_tiff_index){data, size, .big_endian = data[0] == 'M'};
    index->big_tiff = number_at(index, 2, 2) == BIG_TIFF_VERSION;
    walk self = {index, .budget = size};
    /* The header is twice an offset's size, and ends in the first. */
    uint64_t first = number_at(index, offset_size(index), offset_size(index));
    ridgez_status status = first ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
    if (!push(&self, first))
        status = RIDGEZ_ERROR_MEMORY;
    while (status != RIDGEZ_ERROR_MEMORY && self.pending_count) {
        ridgez_status visited = visit(&self, self.pending[--self.pending_count]);
        if (visited == RIDGEZ_ERROR_DAMAGED &&
            !ARRAY_APPEND(index->directories, index->count, index->capacity, RDZ_TIFF_LOST))
            visited = RIDGEZ_ERROR_MEMORY;
        if (visited)
            status = visited;
    }
    free(self.pending);
    free(self.seen);
    return status;
}
