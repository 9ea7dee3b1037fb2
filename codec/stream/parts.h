/* The parts of a page: what it holds beside its samples, since format version 3.
 *
 * Each part states its type, its codec and its size, and need not hold pixels. So a reader can pass
 * a part that it does not know, verify the header, and call the stream newer instead of damaged.
 * A new part needs a member in rdz_parts and a row in the table of parts.c. encode.c fills the
 * member, and decode.c uses it. */
#ifndef RDZ_PARTS_H
#define RDZ_PARTS_H

#include "codec/stream/payload/payload.h"
#include "lib/base/bytes.h"

/* The alpha of a grey page, coded as a page of its own. Its codec is the bi-level one if every
 * pixel is opaque or fully transparent. */
typedef struct {
    uint32_t checksum;
    rdz_coding coding; /* its payload is NULL if there is no such part */
} rdz_alpha_part;

/* The palette of a tinted grey page. */
typedef struct {
    uint16_t maxval; /* 0 if there is no such part */
    const uint8_t *code;
    size_t code_size;
} rdz_tints_part;

/* The given map that a bi-level page is coded by (given_map.h). */
typedef struct {
    bool present;
    uint32_t checksum;
} rdz_map_part;

/* A part that is kept as its bytes. The header's reader checks them, since that takes the rest of
 * the header. */
typedef struct {
    const uint8_t *data;
    size_t size; /* 0 if there is no such part */
} rdz_raw_part;

/* Zeroed, it has no parts. */
typedef struct {
    /* The settings that made the bi-level reference from a grey print. The scale is 0 if there is
     * no such part. */
    ridgez_binarizer binarizer;
    rdz_alpha_part alpha;
    rdz_tints_part tints;
    rdz_map_part map;
    rdz_raw_part wsq;   /* the list of the images that are cut out of the file (codec/wsq/wsq.h) */
    rdz_raw_part bands; /* their table (payload/bands.h) */
} rdz_parts;

unsigned rdz_parts_count(const rdz_parts *parts);

/* There must be at least one part. */
void rdz_parts_write(rdz_writer *writer, const rdz_parts *parts);

/* The parts point into the reader's data. RIDGEZ_ERROR_UNSUPPORTED if one is of an unknown type,
 * codec or model; the reader then still stands after the last. */
ridgez_status rdz_parts_read(rdz_reader *reader, rdz_parts *parts);

/* appearance.c: codes the alpha or the tints of a grey page, as a part of its header (parts.h). */

/* Adds the page's alpha or tints, if it has either, to the parts. The new part points into `code`,
 * which the caller frees. */
ridgez_status rdz_appearance_encode(const ridgez_image *page, const ridgez_options *options,
                                    rdz_parts *parts, ridgez_buffer *code);

/* Gives a decoded page the alpha or the tints that the parts hold. The account may be NULL. */
ridgez_status rdz_appearance_decode(const rdz_parts *parts, const ridgez_options *options,
                                    ridgez_image *page, rdz_account *account);

#endif
