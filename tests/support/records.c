/* Makes ANSI/NIST-ITL transactions and ISO 19794-4 records. */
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
    rdz_put_uint(file, 18 + image->size, 4);
    rdz_put_uint(file, image->position, 3);
    rdz_put_bytes(file, "\xff\xff\xff\xff\xff\0", 6);
    rdz_put_uint(file, image->width << 16 | image->height, 4);
    rdz_put_uint(file, image->compressed, 1);
    rdz_put_bytes(file, image->data, image->size);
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
        unsigned t = image->type;
        snprintf(text, sizeof text,
                 "\035%u.006:%u\035%u.007:%u\035%u.008:1\035%u.009:1000\035%u.010:500\035%u.011:%"
                 "s\035%u.012:%u\035%u.013:%u\035%u.999:",
                 t, image->width, t, image->height, t, t, t, t,
                 image->compressed ? "WSQ20" : "NONE", t, image->depth, t, image->position, t);
        if (t >= 3 && t <= 8)
            put_binary(file, image);
        else
            put_tagged(file, t, text, image->data, image->size);
    }
}

static void put_image_fields(rdz_writer *file, const sample_image *image)
{
    rdz_put_bytes(file, "\2\1\x8a\1\x8a\0\xc5\0\xc5", 9);
    rdz_put_uint(file, image->depth, 1);
    rdz_put_uint(file, image->compressed ? 2 : 0, 1);
}

static void put_view(rdz_writer *file, iso_edition edition, const sample_image *image)
{
    /* The time and the device; one quality block and one of certification. */
    static const uint8_t capture[] = {[14] = 1, [20] = 1, [23] = 0};
    static const uint8_t extended[] = {0, 3, 0, 6, 'o', 'k'};
    bool old = edition != ISO_2011;
    rdz_put_uint(file, (old ? 14 : 26 + sizeof capture + sizeof extended) + image->size, 4);
    rdz_put_bytes(file, capture, old ? 0 : sizeof capture);
    rdz_put_uint(file, image->position << 8 | 1, 2);
    if (!old)
        put_image_fields(file, image);
    rdz_put_uint(file, 0, old ? 3 : 1);
    rdz_put_uint(file, image->width << 16 | image->height, 4);
    rdz_put_uint(file, old ? 0 : image->size, old ? 1 : 4);
    rdz_put_bytes(file, image->data, image->size);
    rdz_put_bytes(file, extended, old ? 0 : sizeof extended);
}

void put_iso_19794(rdz_writer *file, iso_edition edition, const sample_image *images, size_t count)
{
    rdz_writer rest = {0};
    bool old = edition != ISO_2011;
    if (old) {
        rdz_put_uint(&rest, 30, edition == INCITS_381 ? 8 : 4);
        rdz_put_uint(&rest, count, 1);
        put_image_fields(&rest, images);
        rdz_put_uint(&rest, 0, 2);
    } else {
        rdz_put_uint(&rest, count << 16 | 1 << 8 | count, 4);
    }
    for (size_t i = 0; i < count; i++)
        put_view(&rest, edition, &images[i]);
    rdz_put_bytes(file, "FIR", 4);
    rdz_put_bytes(file, old ? "010" : "020", 4);
    rdz_put_uint(file, (old ? 14 : 12) + rest.size, old ? 6 : 4);
    rdz_put_bytes(file, rest.data, rest.size);
    rdz_writer_free(&rest);
}
