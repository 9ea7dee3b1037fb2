/* Decides how an image in a record is stored. Real records name the wrong compression, size or
 * depth, so the image's own bytes count for more than the header before them. */
#include "lib/base/integer.h"
#include "lib/image/formats.h"
#include "lib/image/record/record.h"

enum {
    MAX_SPARE_BYTES = 3 /* after raw pixels, as when they are padded to a word */
};

static rdz_record_storage raw_storage(const rdz_record_image *image, unsigned depth,
                                      unsigned channels)
{
    const rdz_layout layout = {.width = image->width,
                               .height = image->height,
                               .depth = depth,
                               .channels = channels,
                               .maxval = rdz_depth_maxval(depth),
                               .zero_is_white = image->zero_is_white};
    return (rdz_record_storage){.format = RIDGEZ_FORMAT_RAW, .layout = layout};
}

/* A depth that makes no sense is taken for 8. */
static rdz_record_storage stated_storage(const rdz_record_image *image)
{
    if (image->depth == 24 || image->depth == 48)
        return raw_storage(image, image->depth / 3, 3);
    bool sensible = image->depth >= 1 && image->depth <= 16;
    return raw_storage(image, sensible ? image->depth : 8, 1);
}

static uint64_t raw_size(const rdz_record_storage *raw)
{
    const rdz_layout *layout = &raw->layout;
    if (!raw->unpadded)
        return rdz_layout_size(layout);
    uint64_t bits = (uint64_t)layout->width * layout->height * layout->channels * layout->depth;
    return (bits + 7) / 8;
}

/* The first raw layout that has just the data's size: by the stated depth, and then by the usual
 * ones. Failing that, data that is stated to be uncompressed may have a few bytes to spare. */
static rdz_record_storage find_raw_storage(const rdz_record_image *image)
{
    const rdz_record_storage none = {.format = RIDGEZ_FORMAT_UNKNOWN};
    if (!image->width || !image->height || image->width > RIDGEZ_MAX_SIDE ||
        image->height > RIDGEZ_MAX_SIDE)
        return none;
    rdz_record_storage stated = stated_storage(image);
    rdz_record_storage unpadded = stated;
    unpadded.unpadded = true;
    const rdz_record_storage choices[] = {stated, unpadded, raw_storage(image, 8, 1),
                                          raw_storage(image, 16, 1), raw_storage(image, 8, 3)};
    for (size_t i = 0; i < RDZ_COUNT(choices); i++)
        if (raw_size(&choices[i]) == image->size)
            return choices[i];
    uint64_t needed = raw_size(&stated);
    bool few_to_spare = image->size > needed && image->size - needed <= MAX_SPARE_BYTES;
    return image->uncompressed && few_to_spare ? stated : none;
}

rdz_record_storage rdz_record_storage_of(const rdz_record_image *image)
{
    rdz_record_storage raw = find_raw_storage(image);
    ridgez_format format = ridgez_format_detect(image->data, image->size);
    if (!format || rdz_format_is_record(format))
        return raw;
    /* Raw pixels can begin like any signature but PNG's, since the others are short. */
    if (format != RIDGEZ_FORMAT_PNG && image->uncompressed && raw.format)
        return raw;
    return (rdz_record_storage){.format = format};
}
