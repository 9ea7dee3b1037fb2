/* The syntax of a page's parts. */
#include "codec/stream/parts.h"

#include "codec/bilevel/model/builtin.h"
#include "codec/stream/codecs.h"
#include "lib/binarize/draw.h"

/* The format fixes all these numbers. */
enum {
    PART_BINARIZER = 1,
    PART_ALPHA = 2,
    PART_TINTS = 3,

    FIRST_CODEC = 0, /* the only one of the binarizer and of tints */
    ALPHA_BILEVEL = 0,
    ALPHA_GREY = 1,

    /* The sizes of the fields that each part starts with. */
    BINARIZER_FIELDS = 3,
    ALPHA_FIELDS = 5,
    TINTS_FIELDS = 2,

    /* The binarizer's first byte. */
    METHOD_MASK = 3,
    NO_MASK = 4,
    INVERT = 8,
    KNOWN_SETTINGS = 15
};

unsigned rdz_parts_count(const rdz_parts *parts)
{
    unsigned count = parts->binarizer.scale != 0;
    count += parts->alpha.coding.payload != NULL;
    count += parts->tints.maxval != 0;
    return count;
}

static void start_part(rdz_writer *writer, unsigned type, unsigned codec, size_t size)
{
    rdz_put_uint(writer, type, 1);
    rdz_put_uint(writer, codec, 1);
    rdz_put_varint(writer, size);
}

static void put_binarizer(rdz_writer *writer, const ridgez_binarizer *binarizer)
{
    unsigned settings = binarizer->method;
    if (binarizer->no_mask)
        settings |= NO_MASK;
    if (binarizer->invert)
        settings |= INVERT;
    start_part(writer, PART_BINARIZER, FIRST_CODEC, BINARIZER_FIELDS);
    rdz_put_uint(writer, settings, 1);
    rdz_put_uint(writer, binarizer->scale, 2);
}

static void put_alpha(rdz_writer *writer, const rdz_alpha_part *alpha)
{
    unsigned codec = alpha->kind == RIDGEZ_KIND_GREY ? ALPHA_GREY : ALPHA_BILEVEL;
    start_part(writer, PART_ALPHA, codec, ALPHA_FIELDS + alpha->coding.payload_size);
    rdz_put_uint(writer, alpha->coding.model, 1);
    rdz_put_uint(writer, alpha->checksum, 4);
    rdz_put_bytes(writer, alpha->coding.payload, alpha->coding.payload_size);
}

static void put_tints(rdz_writer *writer, const rdz_tints_part *tints)
{
    start_part(writer, PART_TINTS, FIRST_CODEC, TINTS_FIELDS + tints->code_size);
    rdz_put_uint(writer, tints->maxval, 2);
    rdz_put_bytes(writer, tints->code, tints->code_size);
}

void rdz_parts_write(rdz_writer *writer, const rdz_parts *parts)
{
    rdz_put_varint(writer, rdz_parts_count(parts));
    if (parts->binarizer.scale)
        put_binarizer(writer, &parts->binarizer);
    if (parts->alpha.coding.payload)
        put_alpha(writer, &parts->alpha);
    if (parts->tints.maxval)
        put_tints(writer, &parts->tints);
}

/* Each of these three reads the whole content of a part. */
static ridgez_status get_binarizer(rdz_reader content, ridgez_binarizer *binarizer)
{
    if (binarizer->scale || content.size != BINARIZER_FIELDS)
        return RIDGEZ_ERROR_DAMAGED;
    unsigned settings = (unsigned)rdz_get_uint(&content, 1);
    binarizer->method = (ridgez_binarize_method)(settings & METHOD_MASK);
    binarizer->no_mask = settings & NO_MASK;
    binarizer->invert = settings & INVERT;
    binarizer->scale = (uint16_t)rdz_get_uint(&content, 2);
    bool sound = settings <= KNOWN_SETTINGS && binarizer->scale && rdz_binarizer_valid(binarizer);
    return sound ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

static ridgez_status get_alpha(rdz_reader content, unsigned codec, rdz_alpha_part *alpha)
{
    if (alpha->coding.payload || content.size <= ALPHA_FIELDS)
        return RIDGEZ_ERROR_DAMAGED;
    alpha->kind = codec == ALPHA_GREY ? RIDGEZ_KIND_GREY : RIDGEZ_KIND_BILEVEL;
    alpha->coding.model = (unsigned)rdz_get_uint(&content, 1);
    alpha->checksum = (uint32_t)rdz_get_uint(&content, 4);
    alpha->coding.payload = content.data + ALPHA_FIELDS;
    alpha->coding.payload_size = content.size - ALPHA_FIELDS;
    const rdz_kind *kind = rdz_kind_of(&(ridgez_image){.kind = alpha->kind});
    bool built_in = alpha->coding.model != RDZ_MODEL_FILE && kind->model_name(alpha->coding.model);
    return built_in ? RIDGEZ_OK : RIDGEZ_ERROR_UNSUPPORTED;
}

static ridgez_status get_tints(rdz_reader content, rdz_tints_part *tints)
{
    if (tints->maxval || content.size <= TINTS_FIELDS)
        return RIDGEZ_ERROR_DAMAGED;
    tints->maxval = (uint16_t)rdz_get_uint(&content, 2);
    tints->code = content.data + TINTS_FIELDS;
    tints->code_size = content.size - TINTS_FIELDS;
    return tints->maxval ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}

static ridgez_status get_part(rdz_reader *reader, rdz_parts *parts)
{
    unsigned type = (unsigned)rdz_get_uint(reader, 1);
    unsigned codec = (unsigned)rdz_get_uint(reader, 1);
    uint64_t size = rdz_get_varint(reader);
    const rdz_reader content = {.data = rdz_get_bytes(reader, size), .size = (size_t)size};
    if (reader->failed)
        return RIDGEZ_ERROR_DAMAGED;
    if (type == PART_BINARIZER && codec == FIRST_CODEC)
        return get_binarizer(content, &parts->binarizer);
    if (type == PART_ALPHA && codec <= ALPHA_GREY)
        return get_alpha(content, codec, &parts->alpha);
    if (type == PART_TINTS && codec == FIRST_CODEC)
        return get_tints(content, &parts->tints);
    return RIDGEZ_ERROR_UNSUPPORTED;
}

ridgez_status rdz_parts_read(rdz_reader *reader, rdz_parts *parts)
{
    uint64_t count = rdz_get_varint(reader);
    bool unknown = false;
    for (uint64_t i = 0; i < count; i++) {
        ridgez_status status = get_part(reader, parts);
        if (status == RIDGEZ_ERROR_DAMAGED)
            return status;
        unknown |= status == RIDGEZ_ERROR_UNSUPPORTED;
    }
    if (!count)
        return RIDGEZ_ERROR_DAMAGED;
    return unknown ? RIDGEZ_ERROR_UNSUPPORTED : RIDGEZ_OK;
}
