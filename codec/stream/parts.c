/* The syntax of a page's parts: a count, and then each part's type, codec, size and content. */
#include "codec/stream/parts.h"

#include "codec/stream/codecs.h"
#include "lib/base/integer.h"
#include "lib/binarize/draw.h"

/* The format fixes all these numbers. */
enum {
    PART_BINARIZER = 1,
    PART_ALPHA = 2,
    PART_TINTS = 3,
    PART_MAP = 4,
    PART_WSQ = 5,
    PART_BANDS = 6,

    /* The sizes of the fields that each part starts with. */
    BINARIZER_FIELDS = 3,
    ALPHA_FIELDS = 5,
    TINTS_FIELDS = 2,
    MAP_FIELDS = 4,

    /* The binarizer's first byte. */
    METHOD_MASK = 3,
    NO_MASK = 4,
    INVERT = 8,
    KNOWN_SETTINGS = 15
};

/* The numbers of the codecs in an alpha part. */
enum {
    ALPHA_BILEVEL,
    ALPHA_GREY,
    ALPHA_CODECS
};

static void start_part(rdz_writer *writer, unsigned type, unsigned codec, size_t size)
{
    rdz_put_uint(writer, type, 1);
    rdz_put_uint(writer, codec, 1);
    rdz_put_varint(writer, size);
}

static bool has_binarizer(const rdz_parts *parts)
{
    return parts->binarizer.scale != 0;
}

static void put_binarizer(rdz_writer *writer, const rdz_parts *parts)
{
    const ridgez_binarizer *binarizer = &parts->binarizer;
    unsigned settings = binarizer->method;
    if (binarizer->no_mask)
        settings |= NO_MASK;
    if (binarizer->invert)
        settings |= INVERT;
    start_part(writer, PART_BINARIZER, 0, BINARIZER_FIELDS);
    rdz_put_uint(writer, settings, 1);
    rdz_put_uint(writer, binarizer->scale, 2);
}

static ridgez_status get_binarizer(rdz_reader content, unsigned codec, rdz_parts *parts)
{
    (void)codec;
    if (content.size != BINARIZER_FIELDS)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_binarizer *binarizer = &parts->binarizer;
    unsigned settings = (unsigned)rdz_get_uint(&content, 1);
    binarizer->method = (ridgez_binarize_method)(settings & METHOD_MASK);
    binarizer->no_mask = settings & NO_MASK;
    binarizer->invert = settings & INVERT;
    binarizer->scale = (uint16_t)rdz_get_uint(&content, 2);
    if (settings > KNOWN_SETTINGS || !binarizer->scale || !rdz_binarizer_valid(binarizer))
        return RIDGEZ_ERROR_DAMAGED;
    return RIDGEZ_OK;
}

static bool has_alpha(const rdz_parts *parts)
{
    return parts->alpha.coding.payload != NULL;
}

static void put_alpha(rdz_writer *writer, const rdz_parts *parts)
{
    const rdz_coding *coding = &parts->alpha.coding;
    const unsigned codec = coding->codec == &rdz_grey_codec ? ALPHA_GREY : ALPHA_BILEVEL;
    start_part(writer, PART_ALPHA, codec, ALPHA_FIELDS + coding->payload_size);
    rdz_put_uint(writer, coding->model, 1);
    rdz_put_uint(writer, parts->alpha.checksum, 4);
    rdz_put_bytes(writer, coding->payload, coding->payload_size);
}

static ridgez_status get_alpha(rdz_reader content, unsigned codec, rdz_parts *parts)
{
    if (content.size <= ALPHA_FIELDS)
        return RIDGEZ_ERROR_DAMAGED;
    rdz_coding *coding = &parts->alpha.coding;
    coding->codec = codec == ALPHA_GREY ? &rdz_grey_codec : &rdz_bilevel_codec;
    coding->model = (unsigned)rdz_get_uint(&content, 1);
    parts->alpha.checksum = (uint32_t)rdz_get_uint(&content, 4);
    coding->payload = content.data + ALPHA_FIELDS;
    coding->payload_size = content.size - ALPHA_FIELDS;
    if (coding->model == RDZ_MODEL_FILE || !rdz_model_is_known(coding))
        return RIDGEZ_ERROR_UNSUPPORTED;
    return RIDGEZ_OK;
}

static bool has_tints(const rdz_parts *parts)
{
    return parts->tints.maxval != 0;
}

static void put_tints(rdz_writer *writer, const rdz_parts *parts)
{
    const rdz_tints_part *tints = &parts->tints;
    start_part(writer, PART_TINTS, 0, TINTS_FIELDS + tints->code_size);
    rdz_put_uint(writer, tints->maxval, 2);
    rdz_put_bytes(writer, tints->code, tints->code_size);
}

static ridgez_status get_tints(rdz_reader content, unsigned codec, rdz_parts *parts)
{
    (void)codec;
    if (content.size <= TINTS_FIELDS)
        return RIDGEZ_ERROR_DAMAGED;
    rdz_tints_part *tints = &parts->tints;
    tints->maxval = (uint16_t)rdz_get_uint(&content, 2);
    tints->code = content.data + TINTS_FIELDS;
    tints->code_size = content.size - TINTS_FIELDS;
    return tints->maxval ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

static bool has_map(const rdz_parts *parts)
{
    return parts->map.present;
}

static void put_map(rdz_writer *writer, const rdz_parts *parts)
{
    start_part(writer, PART_MAP, 0, MAP_FIELDS);
    rdz_put_uint(writer, parts->map.checksum, MAP_FIELDS);
}

static ridgez_status get_map(rdz_reader content, unsigned codec, rdz_parts *parts)
{
    (void)codec;
    if (content.size != MAP_FIELDS)
        return RIDGEZ_ERROR_DAMAGED;
    parts->map.present = true;
    parts->map.checksum = (uint32_t)rdz_get_uint(&content, MAP_FIELDS);
    return RIDGEZ_OK;
}

static void put_raw(rdz_writer *writer, unsigned type, const rdz_raw_part *part)
{
    start_part(writer, type, 0, part->size);
    rdz_put_bytes(writer, part->data, part->size);
}

static ridgez_status get_raw(rdz_reader content, rdz_raw_part *part)
{
    *part = (rdz_raw_part){content.data, content.size};
    return content.size ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

static bool has_wsq(const rdz_parts *parts)
{
    return parts->wsq.size != 0;
}

static void put_wsq(rdz_writer *writer, const rdz_parts *parts)
{
    put_raw(writer, PART_WSQ, &parts->wsq);
}

static ridgez_status get_wsq(rdz_reader content, unsigned codec, rdz_parts *parts)
{
    (void)codec;
    return get_raw(content, &parts->wsq);
}

static bool has_bands(const rdz_parts *parts)
{
    return parts->bands.size != 0;
}

static void put_bands(rdz_writer *writer, const rdz_parts *parts)
{
    put_raw(writer, PART_BANDS, &parts->bands);
}

static ridgez_status get_bands(rdz_reader content, unsigned codec, rdz_parts *parts)
{
    (void)codec;
    return get_raw(content, &parts->bands);
}

typedef struct {
    unsigned type;
    unsigned codecs; /* how many this version knows; they are numbered from 0 */
    bool (*is_present)(const rdz_parts *parts);
    void (*put)(rdz_writer *writer, const rdz_parts *parts);
    /* The reader holds the part's whole content and nothing else. */
    ridgez_status (*get)(rdz_reader content, unsigned codec, rdz_parts *parts);
} part_type;

/* Parts are written in this order. */
static const part_type part_types[] = {
    {PART_BINARIZER, 1, has_binarizer, put_binarizer, get_binarizer},
    {PART_ALPHA, ALPHA_CODECS, has_alpha, put_alpha, get_alpha},
    {PART_TINTS, 1, has_tints, put_tints, get_tints},
    {PART_MAP, 1, has_map, put_map, get_map},
    {PART_WSQ, 1, has_wsq, put_wsq, get_wsq},
    {PART_BANDS, 1, has_bands, put_bands, get_bands},
};

unsigned rdz_parts_count(const rdz_parts *parts)
{
    unsigned count = 0;
    for (size_t i = 0; i < RDZ_COUNT(part_types); i++)
        count += part_types[i].is_present(parts);
    return count;
}

void rdz_parts_write(rdz_writer *writer, const rdz_parts *parts)
{
    rdz_put_varint(writer, rdz_parts_count(parts));
    for (size_t i = 0; i < RDZ_COUNT(part_types); i++)
        if (part_types[i].is_present(parts))
            part_types[i].put(writer, parts);
}

static ridgez_status get_part(rdz_reader *reader, rdz_parts *parts)
{
    const unsigned type = (unsigned)rdz_get_uint(reader, 1);
    const unsigned codec = (unsigned)rdz_get_uint(reader, 1);
    const uint64_t size = rdz_get_varint(reader);
    const rdz_reader content = {.data = rdz_get_bytes(reader, size), .size = (size_t)size};
    if (reader->failed)
        return RIDGEZ_ERROR_DAMAGED;
    for (size_t i = 0; i < RDZ_COUNT(part_types); i++) {
        const part_type *known = &part_types[i];
        if (type != known->type || codec >= known->codecs)
            continue;
        if (known->is_present(parts)) /* no type stands twice */
            return RIDGEZ_ERROR_DAMAGED;
        return known->get(content, codec, parts);
    }
    return RIDGEZ_ERROR_UNSUPPORTED;
}

ridgez_status rdz_parts_read(rdz_reader *reader, rdz_parts *parts)
{
    const uint64_t count = rdz_get_varint(reader);
    if (!count)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_status result = RIDGEZ_OK;
    for (uint64_t i = 0; i < count; i++) {
        ridgez_status status = get_part(reader, parts);
        if (status == RIDGEZ_ERROR_DAMAGED)
            return status;
        if (status)
            result = status;
    }
    return result;
}
