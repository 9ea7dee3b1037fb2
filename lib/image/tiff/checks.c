/* Finds the faults of a TIFF's page that libtiff does not report. libtiff reads as many bytes as
 * the rows need, from wherever they are, and stops there. So it misses a block that is too short,
 * rows and images that are left over, and a wrong checksum at the end of a deflated block. */
#include "lib/image/tiff/libtiff.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    CHUNK = 1 << 14,         /* bytes that are inflated at a time */
    SPARE_ROWS = 256,        /* by which a writer may fill up the only strip */
    METAMORPH_PLANES = 33629 /* a private tag with a value for each plane of a stack */
};

/* Gives 0 if the tag is missing. */
static uint64_t first_value(const rdz_tiff_page *page, uint32_t tag)
{
    return rdz_tiff_number(page->index, page->directory, tag, 0);
}

static bool is_uncompressed(const rdz_tiff_page *page)
{
    return first_value(page, TIFFTAG_COMPRESSION) <= COMPRESSION_NONE;
}

/* Microscopy programs leave out the directories of all frames but the first. ImageJ, tifffile and
 * MetaMorph each have a way to say so. */
static bool claims_more_frames(const rdz_tiff_page *page)
{
    static const char imagej_count[] = "\nimages=";
    const char *description = "";
    TIFFGetField(page->tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    const char *count = strstr(description, imagej_count);
    if (count && strtoul(count + strlen(imagej_count), NULL, 10) > 1)
        return true;
    if (strstr(description, "\"truncated\": true"))
        return true;
    return rdz_tiff_find(page->index, page->directory, METAMORPH_PLANES).count > 1;
}

/* A frame that is cut from a stack keeps the claim. So the claim counts only if the file has room
 * for another frame. */
static bool hides_frames(const rdz_tiff_page *page)
{
    if (first_value(page, TIFFTAG_IMAGEDEPTH) > 1)
        return true;
    bool room_for_two = page->index->size / 2 >= rdz_layout_size(&page->layout);
    return page->index->count == 1 && room_for_two && is_uncompressed(page) &&
           claims_more_frames(page);
}

/* Inflates a block to its end, where its checksum is. It may give `limit` bytes at most. */
static ridgez_status check_deflate(const uint8_t *data, uint64_t size, bool reversed,
                                   uint64_t limit, rdz_messages *messages)
{
    z_stream stream = {0};
    uint8_t input[CHUNK];
    uint8_t output[CHUNK];
    uint64_t inflated = 0;
    int result = inflateInit(&stream);
    while (result == Z_OK && inflated <= limit) {
        if (!stream.avail_in) {
            stream.avail_in = size < CHUNK ? (uInt)size : CHUNK;
            stream.next_in = input;
            memcpy(input, data, stream.avail_in);
            if (reversed)
                TIFFReverseBits(input, stream.avail_in);
            data += stream.avail_in;
            size -= stream.avail_in;
        }
        stream.next_out = output;
        stream.avail_out = CHUNK;
        result = inflate(&stream, Z_NO_FLUSH);
        inflated += CHUNK - stream.avail_out;
    }
    const char *complaint = stream.msg;
    inflateEnd(&stream);
    if (result == Z_MEM_ERROR)
        return RIDGEZ_ERROR_MEMORY;
    if (inflated > limit)
        return rdz_tiff_damaged(messages, "a strip has more rows than it should");
    if (result != Z_STREAM_END)
        return rdz_tiff_damaged(messages, complaint ? complaint : "a strip is cut short");
    return RIDGEZ_OK;
}

/* How the strips or tiles divide the page. */
typedef struct {
    unsigned planes;
    uint64_t per_plane;
    uint64_t stride, rows; /* of a whole block */
    uint64_t last_rows;    /* that the last block of a plane must have */
} block_grid;

static block_grid grid_of(const rdz_tiff_page *page)
{
    const rdz_layout *layout = &page->layout;
    bool tiled = TIFFIsTiled(page->tiff);
    uint64_t width = tiled ? first_value(page, TIFFTAG_TILEWIDTH) : layout->width;
    uint64_t rows = first_value(page, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    if (!width)
        width = layout->width;
    /* A huge number of rows only means that there is one strip. */
    if (!rows || (!tiled && rows > layout->height + SPARE_ROWS))
        rows = layout->height;

    bool separate = first_value(page, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    block_grid grid = {.planes = separate ? layout->channels : 1, .rows = rows};
    /* NOLINTBEGIN(clang-analyzer-core.DivideZero): the sink has refused an empty page */
    uint64_t across = (layout->width - 1) / width + 1;
    uint64_t down = (layout->height - 1) / rows + 1;
    grid.per_plane = across * down;
    grid.stride = (width * (layout->channels / grid.planes) * layout->depth + 7) / 8;
    grid.last_rows = tiled ? rows : (layout->height - 1) % rows + 1;
    /* NOLINTEND(clang-analyzer-core.DivideZero) */
    return grid;
}

static ridgez_status check_blocks(const rdz_tiff_page *page, rdz_messages *messages)
{
    const rdz_tiff_index *index = page->index;
    block_grid grid = grid_of(page);
    rdz_tiff_field sizes = rdz_tiff_block_sizes(index, page->directory);
    uint64_t compression = first_value(page, TIFFTAG_COMPRESSION);
    bool uncompressed = is_uncompressed(page);
    bool deflated = compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ADOBE_DEFLATE;
    bool reversed = first_value(page, TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB;
    ridgez_status status = RIDGEZ_OK;
    for (uint64_t i = 0; i < sizes.count && !status; i++) {
        uint64_t size = rdz_tiff_value(index, &sizes, i);
        if (!size) /* some writers leave it to the reader */
            continue;
        if (i / grid.planes >= grid.per_plane)
            return rdz_tiff_damaged(messages, "it has more strips than its height needs");
        bool last_of_plane = (i + 1) % grid.per_plane == 0;
        uint64_t rows = last_of_plane ? grid.last_rows : grid.rows;
        if (uncompressed && size < rows * grid.stride)
            return rdz_tiff_damaged(messages, "a strip is too short for its rows");
        if (!deflated)
            continue;
        uint64_t offset = TIFFGetStrileOffset(page->tiff, (uint32_t)i);
        if (offset >= index->size)
            continue;
        if (size > index->size - offset)
            size = index->size - offset;
        status =
            check_deflate(index->data + offset, size, reversed, grid.rows * grid.stride, messages);
    }
    return status;
}

ridgez_status rdz_tiff_check_page(const rdz_tiff_page *page, rdz_messages *messages)
{
    if (hides_frames(page))
        return rdz_fail(messages, RIDGEZ_ERROR_UNSUPPORTED,
                        "a TIFF with a stack of images in one page, which ridgez does not read; "
                        "save them as pages, or one to a file");
    return check_blocks(page, messages);
}
