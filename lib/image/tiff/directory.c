/* Parses a TIFF's directories just as the file holds them.
 *
 * A directory is a count, the entries, and the offset of the next directory. An entry is a tag, a
 * type, the count of its values, and then the values if they fit in the room of an offset, or else
 * their offset. BigTIFF differs only in having wider counts and offsets. */
#include "lib/base/integer.h"
#include "lib/image/tiff/tiff.h"
#include "lib/sys/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    VERSION_OFFSET = 2,
    BIG_TIFF_VERSION = 43,
    TAG_SIZE = 2,
    TYPE_SIZE = 2
};

/* The tags that are needed here, where libtiff's header may be missing. */
enum {
    STRIP_OFFSETS = 273,
    STRIP_BYTE_COUNTS = 279,
    TILE_OFFSETS = 324,
    TILE_BYTE_COUNTS = 325,
    SUB_DIRECTORIES = 330,
    JPEG_OFFSET = 513,
    JPEG_BYTE_COUNT = 514,
    EXIF_DIRECTORY = 34665
};

static bool lies_in_file(const rdz_tiff_index *index, uint64_t offset, uint64_t size)
{
    return offset <= index->size && size <= index->size - offset;
}

/* Gives 0 outside the file. */
static uint64_t number_at(const rdz_tiff_index *index, uint64_t offset, unsigned size)
{
    if (!lies_in_file(index, offset, size))
        return 0;
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | index->data[offset + (index->big_endian ? i : size - 1 - i)];
    return value;
}

/* The count of an entry's values has this size too. */
static unsigned offset_size(const rdz_tiff_index *index)
{
    return index->big_tiff ? 8 : 4;
}

static unsigned entry_count_size(const rdz_tiff_index *index)
{
    return index->big_tiff ? 8 : 2;
}

static uint64_t entry_count(const rdz_tiff_index *index, uint64_t directory)
{
    return number_at(index, directory, entry_count_size(index));
}

/* The offset of an entry. Where the entry after the last would be, the next directory is named. */
static uint64_t entry_at(const rdz_tiff_index *index, uint64_t directory, uint64_t number)
{
    unsigned entry_size = TAG_SIZE + TYPE_SIZE + 2 * offset_size(index);
    return directory + entry_count_size(index) + number * entry_size;
}

static rdz_tiff_field missing_field(const rdz_tiff_index *index)
{
    return (rdz_tiff_field){.values = index->data, .count = 0, .size = 1};
}

/* Gives 0 for a type that does not exist. */
static unsigned value_size(uint64_t type)
{
    static const uint8_t sizes[] = {
        [1] = 1,  [2] = 1,  [6] = 1,  [7] = 1,  /* bytes and text */
        [3] = 2,  [8] = 2,                      /* shorts */
        [4] = 4,  [9] = 4,  [11] = 4, [13] = 4, /* longs, floats and offsets */
        [5] = 8,  [10] = 8, [12] = 8,           /* fractions and doubles */
        [16] = 8, [17] = 8, [18] = 8,           /* BigTIFF's longs and offsets */
    };
    return type < RDZ_COUNT(sizes) ? sizes[type] : 0;
}

static rdz_tiff_field field_at(const rdz_tiff_index *index, uint64_t entry)
{
    unsigned size = value_size(number_at(index, entry + TAG_SIZE, TYPE_SIZE));
    if (!size)
        return missing_field(index);
    uint64_t count_offset = entry + TAG_SIZE + TYPE_SIZE;
    uint64_t count = number_at(index, count_offset, offset_size(index));
    uint64_t values = count_offset + offset_size(index);
    if (count > offset_size(index) / size)
        values = number_at(index, values, offset_size(index));
    if (values > index->size || count > (index->size - values) / size)
        return missing_field(index);
    return (rdz_tiff_field){index->data + values, count, size};
}

rdz_tiff_field rdz_tiff_find(const rdz_tiff_index *index, uint64_t directory, uint32_t tag)
{
    uint64_t count = entry_count(index, directory);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t entry = entry_at(index, directory, i);
        if (number_at(index, entry, TAG_SIZE) == tag)
            return field_at(index, entry);
    }
    return missing_field(index);
}

uint64_t rdz_tiff_value(const rdz_tiff_index *index, const rdz_tiff_field *field, uint64_t number)
{
    if (number >= field->count)
        return 0;
    uint64_t first = (uint64_t)(field->values - index->data);
    return number_at(index, first + number * field->size, field->size);
}

uint64_t rdz_tiff_number(const rdz_tiff_index *index, uint64_t directory, uint32_t tag,
                         uint64_t otherwise)
{
    rdz_tiff_field field = rdz_tiff_find(index, directory, tag);
    return field.count ? rdz_tiff_value(index, &field, 0) : otherwise;
}

rdz_tiff_field rdz_tiff_block_offsets(const rdz_tiff_index *index, uint64_t directory)
{
    rdz_tiff_field tiles = rdz_tiff_find(index, directory, TILE_OFFSETS);
    return tiles.count ? tiles : rdz_tiff_find(index, directory, STRIP_OFFSETS);
}

rdz_tiff_field rdz_tiff_block_sizes(const rdz_tiff_index *index, uint64_t directory)
{
    rdz_tiff_field tiles = rdz_tiff_find(index, directory, TILE_BYTE_COUNTS);
    return tiles.count ? tiles : rdz_tiff_find(index, directory, STRIP_BYTE_COUNTS);
}

uint64_t rdz_tiff_tag_bytes(const rdz_tiff_index *index, uint64_t directory)
{
    uint64_t count = entry_count(index, directory);
    uint64_t bytes = 0;
    for (uint64_t i = 0; i < count; i++) {
        rdz_tiff_field field = field_at(index, entry_at(index, directory, i));
        bytes += field.count * field.size;
    }
    return bytes;
}

/* The tag names the corner of the page that the file's first pixel belongs in. From 1 to 4 that
 * goes clockwise from the top left, and 5 to 8 are the same for a transposed page. */
void rdz_tiff_orient(rdz_layout *layout, uint32_t orientation)
{
    enum {
        TOP_LEFT,
        TOP_RIGHT,
        BOTTOM_RIGHT,
        BOTTOM_LEFT,
        CORNERS
    };
    bool valid = orientation >= 1 && orientation <= 2 * CORNERS;
    uint32_t corner = valid ? (orientation - 1) % CORNERS : TOP_LEFT;
    layout->transposed = valid && orientation > CORNERS;
    layout->mirrored = corner == TOP_RIGHT || corner == BOTTOM_RIGHT;
    layout->upside_down = corner == BOTTOM_RIGHT || corner == BOTTOM_LEFT;
}

/* A depth-first walk through the directories, in time proportional to the file's size. */
typedef struct {
    rdz_tiff_index *index;
    uint64_t *pending; /* a stack of the directories to visit */
    size_t pending_count, pending_capacity;
    /* A bit for each offset. It grows as needed, since the data may go on far beyond this TIFF. */
    uint8_t *seen;
    size_t seen_size;
    /* How many more entries and offsets may be read. They outnumber the file's bytes only if they
     * overlap. */
    uint64_t budget;
} walk;

static bool spend(walk *self, uint64_t count)
{
    if (count > self->budget)
        return false;
    self->budget -= count;
    return true;
}

/* Notes that these bytes belong to the TIFF. */
static void extend_end(rdz_tiff_index *index, uint64_t offset, uint64_t size)
{
    if (lies_in_file(index, offset, size) && offset + size > index->end)
        index->end = (size_t)(offset + size);
}

/* Extends the TIFF's end over a directory and its values. False if the directory is not sound. */
static bool cover_entries(walk *self, uint64_t directory)
{
    rdz_tiff_index *index = self->index;
    uint64_t count = entry_count(index, directory);
    if (!count || !spend(self, count))
        return false;
    uint64_t entries_end = entry_at(index, directory, count);
    if (entries_end > index->size)
        return false;
    extend_end(index, entries_end, 0);
    extend_end(index, entries_end, offset_size(index)); /* the last link may be cut off */
    for (uint64_t i = 0; i < count; i++) {
        rdz_tiff_field field = field_at(index, entry_at(index, directory, i));
        extend_end(index, (uint64_t)(field.values - index->data), field.count * field.size);
    }
    return true;
}

static bool cover_blocks(walk *self, uint64_t directory, uint32_t offsets_tag, uint32_t sizes_tag)
{
    rdz_tiff_index *index = self->index;
    rdz_tiff_field offsets = rdz_tiff_find(index, directory, offsets_tag);
    rdz_tiff_field sizes = rdz_tiff_find(index, directory, sizes_tag);
    if (!spend(self, offsets.count))
        return false;
    for (uint64_t i = 0; i < offsets.count; i++)
        extend_end(index, rdz_tiff_value(index, &offsets, i), rdz_tiff_value(index, &sizes, i));
    return true;
}

static bool cover_image(walk *self, uint64_t directory)
{
    if (!cover_entries(self, directory) ||
        !cover_blocks(self, directory, STRIP_OFFSETS, STRIP_BYTE_COUNTS) ||
        !cover_blocks(self, directory, TILE_OFFSETS, TILE_BYTE_COUNTS) ||
        !cover_blocks(self, directory, JPEG_OFFSET, JPEG_BYTE_COUNT))
        return false;
    rdz_tiff_field exif = rdz_tiff_find(self->index, directory, EXIF_DIRECTORY);
    if (exif.count) /* damage there touches no pixel, and is ignored */
        cover_entries(self, rdz_tiff_value(self->index, &exif, 0));
    return true;
}

/* These three are false if memory ran out. */

static bool push(walk *self, uint64_t directory)
{
    if (!directory) /* the end of a chain */
        return true;
    return ARRAY_APPEND(self->pending, self->pending_count, self->pending_capacity, directory);
}

static bool list(rdz_tiff_index *index, uint64_t directory)
{
    return ARRAY_APPEND(index->directories, index->count, index->capacity, directory);
}

static bool mark_seen(walk *self, uint64_t directory, bool *seen_before)
{
    size_t byte = (size_t)(directory / 8);
    uint8_t bit = (uint8_t)(1 << directory % 8);
    size_t old_size = self->seen_size;
    if (!ARRAY_RESERVE(self->seen, self->seen_size, byte + 1) || !self->seen)
        return false;
    memset(self->seen + old_size, 0, self->seen_size - old_size);
    *seen_before = self->seen[byte] & bit;
    self->seen[byte] |= bit;
    return true;
}

static ridgez_status visit(walk *self, uint64_t directory)
{
    rdz_tiff_index *index = self->index;
    if (directory >= index->size)
        return RIDGEZ_ERROR_DAMAGED;
    bool seen_before;
    if (!mark_seen(self, directory, &seen_before))
        return RIDGEZ_ERROR_MEMORY;
    if (seen_before) /* no fault: writers list every SubIFD, and also chain them */
        return RIDGEZ_OK;
    if (!cover_image(self, directory))
        return RIDGEZ_ERROR_DAMAGED;
    rdz_tiff_field children = rdz_tiff_find(index, directory, SUB_DIRECTORIES);
    if (!spend(self, children.count))
        return RIDGEZ_ERROR_DAMAGED;

    /* The stack gives these back in reverse: the first child comes next. */
    uint64_t link = entry_at(index, directory, entry_count(index, directory));
    if (!list(index, directory) || !push(self, number_at(index, link, offset_size(index))))
        return RIDGEZ_ERROR_MEMORY;
    for (uint64_t i = children.count; i-- > 0;)
        if (!push(self, rdz_tiff_value(index, &children, i)))
            return RIDGEZ_ERROR_MEMORY;
    return RIDGEZ_OK;
}

static ridgez_status visit_all(walk *self, uint64_t first)
{
    if (!push(self, first))
        return RIDGEZ_ERROR_MEMORY;
    bool damaged = !first;
    while (self->pending_count) {
        self->pending_count--;
        ridgez_status status = visit(self, self->pending[self->pending_count]);
        if (status == RIDGEZ_ERROR_MEMORY)
            return status;
        if (status) {
            damaged = true;
            if (!list(self->index, RDZ_TIFF_LOST))
                return RIDGEZ_ERROR_MEMORY;
        }
    }
    return damaged ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
}

ridgez_status rdz_tiff_make_index(const uint8_t *data, size_t size, rdz_tiff_index *index)
{
    *index = (rdz_tiff_index){data, size, .big_endian = data[0] == 'M'};
    index->big_tiff = number_at(index, VERSION_OFFSET, 2) == BIG_TIFF_VERSION;
    /* The header has twice the size of an offset, and ends in that of the first directory. */
    uint64_t first = number_at(index, offset_size(index), offset_size(index));
    walk self = {index, .budget = size};
    ridgez_status status = visit_all(&self, first);
    free(self.pending);
    free(self.seen);
    return status;
}
