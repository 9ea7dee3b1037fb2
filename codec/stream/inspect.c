/* Reports what a stream's headers say. */
#include "codec/model/builtin.h"
#include "codec/stream/header.h"
#include "lib/base/bitmap.h"

static ridgez_info describe(const rdz_header *header)
{
    return (ridgez_info){.version = RDZ_STREAM_VERSION,
                         .width = header->page.bitmap.width,
                         .height = header->page.bitmap.height,
                         .palette = header->page.palette,
                         .resolution = header->page.resolution,
                         .format = header->page.format,
                         .checksum = header->checksum,
                         .model = rdz_model_name(header->coding.model),
                         .model_checksum = header->coding.model_checksum,
                         .conditional = header->coding.conditional,
                         .reference_checksum = header->coding.reference_checksum};
}

ridgez_status ridgez_inspect(const uint8_t *stream, size_t size, ridgez_info *info)
{
    if (info)
        *info = (ridgez_info){0};
    if (!info || (!stream && size))
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_reader reader = {.data = stream, .size = size};
    ridgez_info found = {0};
    rdz_header header;
    do {
        ridgez_status status = rdz_header_read(&reader, &header);
        if (status)
            return status;
        if (!found.pages)
            found = describe(&header);
        found.pages++;
        found.pixels += rdz_bitmap_pixels(&header.page.bitmap);
        found.text_bytes += header.text_bytes;
    } while (header.more_pages);
    *info = found;
    return RIDGEZ_OK;
}
