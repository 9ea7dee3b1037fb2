/* Biometric records, which ridgez only reads: ANSI/NIST-ITL transactions and ISO 19794-4.
 *
 * A record holds several images among other data. Each is raw pixels, or a whole file in another
 * format. A parser for each standard lists the images as their headers describe them, storage.c
 * decides how each is really stored, and read.c decodes them. */
#ifndef RDZ_RECORD_H
#define RDZ_RECORD_H

#include "lib/image/page_sink.h"

rdz_format_reader rdz_record_read;

/* Where an image lies in its record, for rebuilding the record from its pages. */
typedef struct {
    size_t offset, size;
    /* The index of its first page, among those that rdz_image_read_partly gives with no_colour and
     * skip_lossy. */
    size_t page;
    /* Rows from the top, each padded to a byte, high bit and high byte first. Otherwise it is a
     * file with a signature. */
    bool raw;
    unsigned depth; /* bits a pixel, if raw */
} rdz_record_location;

/* Lists the images that give such pages, within `max_pixels` in all, in an array from malloc.
 * RIDGEZ_ERROR_FORMAT if the file is no record. */
ridgez_status rdz_record_locate_images(const uint8_t *data, size_t size, uint64_t max_pixels,
                                       rdz_record_location **locations, size_t *count);

/* The rest is shared within this folder. */

/* An image as its header describes it. */
typedef struct {
    const uint8_t *data;
    size_t size;
    /* These matter only if the data has no signature of its own. */
    uint32_t width, height;
    uint32_t depth; /* bits a pixel */
    bool uncompressed;
    bool zero_is_white;

    ridgez_resolution resolution;
    char position[32]; /* the standard's codes of the fingers that it may show, as text */
    const char *fault; /* if its header or length is wrong, this says how, and it has no data */
} rdz_record_image;

/* A header without data stands for a finger that could not be taken. It gets no image number. */
static inline bool rdz_record_image_is_absent(const rdz_record_image *image)
{
    return !image->size && !image->fault;
}

/* Starts zeroed. */
typedef struct {
    rdz_record_image *images; /* from malloc; the caller frees it even after a failure */
    size_t count, capacity;
    size_t size; /* of the record in its file, or of the part before the damage */
} rdz_record_contents;

/* A parser checks all the lengths, and decodes nothing. It fails if damage hides the rest of the
 * record. That failure stands for one more image, after those that it has listed. */
typedef ridgez_status rdz_record_parser(const uint8_t *data, size_t size,
                                        rdz_record_contents *record, rdz_messages *messages);

rdz_record_parser rdz_ansi_nist_parse, rdz_iso_19794_parse;

/* How an image is really stored. */
typedef struct {
    ridgez_format format; /* RIDGEZ_FORMAT_RAW, or a file's; unknown if its bytes fit nothing */
    rdz_layout layout;    /* if it is raw */
    bool unpadded;        /* unlike in the layout, a row may begin within a byte */
} rdz_record_storage;

rdz_record_storage rdz_record_storage_of(const rdz_record_image *image);

#endif
