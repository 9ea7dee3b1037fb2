/* Makes ANSI/NIST-ITL transactions, ISO 19794-4 records, and tiny JPEG and JPEG 2000 files. */
#include "tests/support/records.h"

#include <stdio.h>
#include <string.h>

/* The fields begin with a separator. The length counts its own six digits. */
static void put_tagged(rdz_writer *file, unsigned type, const char *fields, const uint8_t *data,
                       size_t size)
{
    char start[32];
    int length = snprintf(start, sizeof start, "%u.001:000000", type);
    snprintf(start, sizeof start, "%u.001:%06zu", type, (size_t)length + strlen(fields) + size + 1);
    rdz_put_bytes(file, start, strlen(start));
    rdz_put_bytes(file, fields, strlen(fields));
    rdz_put_bytes(file, data, size);
    rdz_put_uint(file, 0x1c, 1);
}

static void put_binary(rdz_writer *file, const sample_image *image)
{
    enum {
        SHORTEST_HEADER = 5,
        STANDARD_HEADER = 18
    };
    if (image->own_header) {
        rdz_put_uint(file, SHORTEST_HEADER + image->size, 4);
        rdz_put_uint(file, 0, 1); /* the record's number */
        rdz_put_bytes(file, image->data, image->size);
        return;
    }
    rdz_put_uint(file, STANDARD_HEADER + image->size, 4);
    rdz_put_uint(file, 0, 2); /* the record's number, and the kind of impression */
    rdz_put_uint(file, image->position, 1);
    rdz_put_bytes(file, "\xff\xff\xff\xff\xff", 5); /* no other finger is possible */
    rdz_put_uint(file, 0, 1);                       /* it was not scanned at its own resolution */
    rdz_put_uint(file, image->width << 16 | image->height, 4);
    rdz_put_uint(file, image->compressed, 1);
    rdz_put_bytes(file, image->data, image->size);
}

static void put_tagged_image(rdz_writer *file, const sample_image *image)
{
    unsigned type = image->type;
    char fields[256];
    snprintf(fields, sizeof fields,
             "\035%u.006:%u\035%u.007:%u"                /* the size */
             "\035%u.008:1\035%u.009:1000\035%u.010:500" /* the resolution */
             "\035%u.011:%s\035%u.012:%u\035%u.013:%u"   /* compression, depth and finger */
             "\035%u.999:",
             type, image->width, type, image->height, type, type, type, type,
             image->compressed ? "WSQ20" : "NONE", type, image->depth, type, image->position, type);
    put_tagged(file, type, fields, image->data, image->size);
}

void put_ansi_nist(rdz_writer *file, const sample_image *images, size_t count)
{
    char text[512];
    int used = snprintf(text, sizeof text, "\0351.002:0400\0351.003:1\037%zu", count);
    for (size_t i = 0; i < count; i++)
        used +=
            snprintf(text + used, sizeof text - (size_t)used, "\036%u\037%02zu", images[i].type, i);
    snprintf(text + used, sizeof text - (size_t)used, "\0351.011:19.69\0351.012:19.69");
    put_tagged(file, 1, text, NULL, 0);
    for (const sample_image *image = images; image < images + count; image++) {
        if (image->type >= 3 && image->type <= 8)
            put_binary(file, image);
        else
            put_tagged_image(file, image);
    }
}

static void put_image_fields(rdz_writer *file, const sample_image *image)
{
    /* A centimetre has 394 pixels as scanned, and 197 in the image. */
    rdz_put_bytes(file, "\2\1\x8a\1\x8a\0\xc5\0\xc5", 9);
    rdz_put_uint(file, image->depth, 1);
    rdz_put_uint(file, image->compressed ? 2 : 0, 1);
}

static void put_view_2005(rdz_writer *file, const sample_image *image)
{
    const size_t header_size = 14;
    rdz_put_uint(file, header_size + image->size, 4);
    rdz_put_uint(file, image->position, 1);
    rdz_put_uint(file, 1, 1); /* the count of views */
    rdz_put_uint(file, 0, 3); /* this one's number, quality and kind of impression */
    rdz_put_uint(file, image->width << 16 | image->height, 4);
    rdz_put_uint(file, 0, 1);
    rdz_put_bytes(file, image->data, image->size);
}

static void put_view_2011(rdz_writer *file, const sample_image *image)
{
    /* The time and the device; one quality block and one of certification. */
    static const uint8_t capture[] = {[14] = 1, [20] = 1, [23] = 0};
    static const uint8_t extended[] = {0, 3, 0, 6, 'o', 'k'};
    const size_t other_fields = 26;
    rdz_put_uint(file, other_fields + sizeof capture + image->size + sizeof extended, 4);
    rdz_put_bytes(file, capture, sizeof capture);
    rdz_put_uint(file, image->position, 1);
    rdz_put_uint(file, 1, 1); /* the view's number */
    put_image_fields(file, image);
    rdz_put_uint(file, 0, 1); /* the kind of impression */
    rdz_put_uint(file, image->width << 16 | image->height, 4);
    rdz_put_uint(file, image->size, 4);
    rdz_put_bytes(file, image->data, image->size);
    rdz_put_bytes(file, extended, sizeof extended);
}

void put_iso_19794(rdz_writer *file, iso_edition edition, const sample_image *images, size_t count)
{
    rdz_writer rest = {0}; /* all that follows the record's length */
    if (edition == ISO_2011) {
        rdz_put_uint(&rest, count, 2);
        rdz_put_uint(&rest, 1, 1); /* the views have blocks of certification */
        rdz_put_uint(&rest, count, 1);
        for (size_t i = 0; i < count; i++)
            put_view_2011(&rest, &images[i]);
    } else {
        rdz_put_uint(&rest, 30, edition == INCITS_381 ? 8 : 4); /* ends in the acquisition level */
        rdz_put_uint(&rest, count, 1);
        put_image_fields(&rest, images);
        rdz_put_uint(&rest, 0, 2);
        for (size_t i = 0; i < count; i++)
            put_view_2005(&rest, &images[i]);
    }
    unsigned length_size = edition == ISO_2011 ? 4 : 6;
    rdz_put_bytes(file, "FIR", 4);
    rdz_put_bytes(file, edition == ISO_2011 ? "020" : "010", 4);
    rdz_put_uint(file, 8 + length_size + rest.size, length_size);
    rdz_put_bytes(file, rest.data, rest.size);
    rdz_writer_free(&rest);
}

#define PUT_LITERAL(file, bytes) rdz_put_bytes(file, bytes, sizeof(bytes) - 1)

/* A Huffman table whose only code is the bit 0. */
static void put_one_code(rdz_writer *file, unsigned slot, unsigned symbol)
{
    static const uint8_t counts[16] = {1};
    PUT_LITERAL(file, "\xff\xc4\0\x14");
    rdz_put_uint(file, slot, 1);
    rdz_put_bytes(file, counts, sizeof counts);
    rdz_put_uint(file, symbol, 1);
}

void put_jpeg(rdz_writer *file)
{
    PUT_LITERAL(file, "\xff\xd8\xff\xdb\0\x43\0");
    for (int i = 0; i < 64; i++)
        rdz_put_uint(file, 8, 1); /* a step of the first coefficient is then one grey */
    PUT_LITERAL(file, "\xff\xc0\0\x0b\x08\0\x08\0\x10\1\1\x11\0");
    put_one_code(file, 0x00, 1); /* a difference of one bit follows */
    put_one_code(file, 0x10, 0); /* the block ends */
    PUT_LITERAL(file, "\xff\xda\0\x08\1\1\0\0\x3f\0");
    PUT_LITERAL(file, "\x4b\xff\xd9"); /* 0 1 0 for each block, and ones to fill the byte */
}

void put_lossless_jpeg(rdz_writer *file, unsigned depth)
{
    PUT_LITERAL(file, "\xff\xd8\xff\xc3\0\x0b");
    rdz_put_uint(file, depth, 1);
    PUT_LITERAL(file, "\0\1\0\4\1\1\x11\0");
    put_one_code(file, 0x00, 1);
    PUT_LITERAL(file, "\xff\xda\0\x08\1\1\0\1\0\0");
    PUT_LITERAL(file, "\x55\xff\xd9"); /* 0 1 for each pixel: one more than the last */
}

static void put_jp2_boxes(rdz_writer *file, unsigned side)
{
    PUT_LITERAL(file, "\0\0\0\x0cjP  \r\n\x87\n\0\0\0\x14"
                      "ftypjp2 \0\0\0\0jp2 \0\0\0\x47jp2h\0\0\0\x16ihdr");
    rdz_put_uint(file, (uint64_t)side << 32 | side, 8);
    PUT_LITERAL(file, "\0\1\7\7\0\0\0\0\0\x0f"
                      "colr\1\0\0\0\0\0\x11\0\0\0\x1ares \0\0\0\x12resc"
                      "\x4c\xe5\0\1\x4c\xe5\0\1\0\0\0\0\0\0jp2c");
}

static void put_main_header(rdz_writer *file, const sample_jpeg2000 *shape)
{
    /* The sizes of the image and its tiles, and 8 bits for each component. */
    PUT_LITERAL(file, "\xff\x4f\xff\x51");
    rdz_put_uint(file, (uint64_t)(38 + 3 * shape->components) << 16, 4);
    rdz_put_uint(file, (uint64_t)shape->side << 32 | shape->side, 8);
    rdz_put_uint(file, 0, 8);
    rdz_put_uint(file, (uint64_t)shape->tile_side << 32 | shape->tile_side, 8);
    rdz_put_uint(file, 0, 8);
    rdz_put_uint(file, shape->components, 2);
    for (unsigned i = 0; i < shape->components; i++)
        PUT_LITERAL(file, "\7\1\1");
    /* The coding style, which ends in the size of a precinct. */
    PUT_LITERAL(file, "\xff\x52\0\x0d");
    rdz_put_uint(file, shape->allows_sop ? 0x300 : 0x100, 2);
    rdz_put_uint(file, shape->layers, 2);
    PUT_LITERAL(file, "\0\0\4\4\0\1");
    rdz_put_uint(file, UINT64_C(0x11) * shape->precinct_exponent, 1);
    PUT_LITERAL(file, "\xff\x5c\0\4\x40\x40"); /* no quantization */
}

void put_jpeg2000(rdz_writer *file, sample_jpeg2000 shape)
{
    shape.tile_side = shape.tile_side ? shape.tile_side : shape.side;
    shape.precinct_exponent = shape.precinct_exponent ? shape.precinct_exponent : 15;
    shape.layers = shape.layers ? shape.layers : 1;
    shape.components = shape.components ? shape.components : 1;
    if (shape.boxed)
        put_jp2_boxes(file, shape.side);
    put_main_header(file, &shape);
    unsigned across = shape.side / shape.tile_side;
    unsigned precincts_across = ((shape.tile_side - 1) >> shape.precinct_exponent) + 1;
    unsigned packets = precincts_across * precincts_across * shape.components;
    for (unsigned tile = 0; tile < across * across - shape.tiles_left_out; tile++)
        for (unsigned part = 0; part < shape.layers - shape.parts_left_out; part++) {
            PUT_LITERAL(file, "\xff\x90\0\x0a");
            rdz_put_uint(file, tile, 2);
            rdz_put_uint(file, 14 + packets, 4);
            rdz_put_uint(file, part, 1);
            rdz_put_uint(file, shape.layers, 1);
            PUT_LITERAL(file, "\xff\x93");
            for (unsigned i = 0; i < packets; i++)
                rdz_put_uint(file, 0, 1);
        }
    PUT_LITERAL(file, "\xff\xd9");
}
