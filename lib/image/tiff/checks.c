/* Faults of a TIFF's page that libtiff does not report: it reads as many bytes as the rows need,
 * from wherever they are, and stops there. */
#include "lib/image/tiff/file.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    CHUNK = 1 << 14,
    SPARE_ROWS = 256,
    METAMORPH_PLANES = 33629 /* a private tag with a value for each plane of a stack */
};

static ridgez_status damaged(rdz_remark *remark, const char *cause)
{
    return rdz_fail(remark, RIDGEZ_ERROR_DAMAGED, "damaged TIFF: %s", cause);
}

static uint64_t first_value(const rdz_tiff_page *page, uint32_t tag)
{
    rdz_tiff_field field = rdz_tiff_find(page->index, page->directory, tag);
    return rdz_tiff_value(page->index, &field, 0);
}

/* Microscopy programs leave out the directories of all frames but the first, and say so in a tag. A
 * frame that is cut from such a file keeps the tag, so the other frames' bytes must be there too.
 */
static bool hides_frames(const rdz_tiff_page *page)
{
    if (first_value(page, TIFFTAG_IMAGEDEPTH) > 1)
        return true;
    const char *description = "";
    TIFFGetField(page->tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    const char *images = strstr(description, "\nimages=");
    bool claimed = (images && strtoul(strchr(images, '=') + 1, NULL, 10) > 1) ||
                   strstr(description, "\"truncated\": true") ||
                   rdz_tiff_find(page->index, page->directory, METAMORPH_PLANES).count > 1;
    uint64_t frame = (uint64_t)rdz_layout_stride(page->layout) * page->layout->height;
    return claimed && page->index->count == 1 &&
           first_value(page, TIFFTAG_COMPRESSION) <= COMPRESSION_NONE &&
           page->index->size / 2 >= frame;
}

/* Inflates a strip to its end, where its checksum is. */
static ridgez_status check_deflate(const uint8_t *data, uint64_t size, bool reversed,
                                   uint64_t limit, rdz_remark *remark)
{
    z_stream stream = {0};
    uint8_t input[CHUNK], output[CHUNK];
    uint64_t inflated = 0;
    int result = inflateInit(&stream);
    while (result == Z_OK && inflated <= limit) {
        if (!stream.avail_in) {
            stream.avail_in = size < CHUNK ? (uInt)size : CHUNK;
            stream.next_in = memcpy(input, data, stream.avail_in);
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
    const char *cause = inflated > limit ? "a strip has more rows than it should"
                        : stream.msg     ? stream.msg
                                         : "a strip is cut short";
    inflateEnd(&stream);
    if (result == Z_MEM_ERROR)
        return RIDGEZ_ERROR_MEMORY;
    return result == Z_STREAM_END && inflated <= limit ? RIDGEZ_OK : damaged(remark, cause);
}

/* How the strips or tiles divide one plane of the page. */
typedef struct {
    uint64_t stride, rows; /* of a whole block */
    uint64_t last_rows;    /* that the last block must have */
    uint64_t count;
} blocks;

static blocks blocks_of(const rdz_tiff_page *page, unsigned planes)
{
    const rdz_layout *layout = page->layout;
    uint64_t width = layout->width, rows = first_value(page, TIFFTAG_ROWSPERSTRIP);
    bool tiled = TIFFIsTiled(page->tiff);
    if (tiled) {
        width = first_value(page, TIFFTAG_TILEWIDTH);
        rows = first_value(page, TIFFTAG_TILELENGTH);
    }
    width = width ? width : layout->width;
    /* A writer may fill up the last strip, but a huge number only means that there is one. */
    if (!rows || (!tiled && rows > layout->height + SPARE_ROWS))
        rows = layout->height;
    /* NOLINTBEGIN(clang-analyzer-core.DivideZero): the sink has refused an empty page */
    return (blocks){(width * (layout->channels / planes) * layout->depth + 7) / 8, rows,
                    tiled ? rows : (layout->height - 1) % rows + 1,
                    ((layout->width - 1) / width + 1) * ((layout->height - 1) / rows + 1)};
    /* NOLINTEND(clang-analyzer-core.DivideZero) */
}

ridgez_status rdz_tiff_check_page(const rdz_tiff_page *page, rdz_remark *remark)
{
    if (hides_frames(page))
        return rdz_fail(remark, RIDGEZ_ERROR_UNSUPPORTED,
                        "a TIFF with a stack of images in one page, which ridgez does not read; "
                        "save them as pages, or one to a file");
    const rdz_tiff_index *index = page->index;
    bool separate = page->layout->channels > 1 &&
                    first_value(page, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    unsigned planes = separate ? page->layout->channels : 1;
    blocks plane = blocks_of(page, planes);
    rdz_tiff_field sizes = rdz_tiff_find(index, page->directory, TIFFTAG_TILEBYTECOUNTS);
    if (!sizes.count)
        sizes = rdz_tiff_find(index, page->directory, TIFFTAG_STRIPBYTECOUNTS);
    uint64_t compression = first_value(page, TIFFTAG_COMPRESSION);
    bool deflated = compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ADOBE_DEFLATE;
    bool reversed = first_value(page, TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB;
    ridgez_status status = RIDGEZ_OK;
    for (uint64_t i = 0; i < sizes.count && !status; i++) {
        uint64_t size = rdz_tiff_value(index, &sizes, i);
        uint64_t rows = (i + 1) % plane.count ? plane.rows : plane.last_rows;
        if (!size) /* some writers leave it to the reader */
            continue;
        if (i / planes >= plane.count)
            return damaged(remark, "it has more strips than its height needs");
        if (compression <= COMPRESSION_NONE && size < rows * plane.stride)
            return damaged(remark, "a strip is too short for its rows");
        uint64_t offset = deflated ? TIFFGetStrileOffset(page->tiff, (uint32_t)i) : index->size;
        if (offset < index->size)
            status = check_deflate(index->data + offset,
                                   size < index->size - offset ? size : index->size - offset,
                                   reversed, plane.rows * plane.stride, remark);
    }
    return status;
}
