/* ANSI/NIST-ITL in the traditional encoding: what the files of its parser share.
 *
 * A file is a transaction, which is a sequence of records. Each record has a type, and begins with
 * its length. The first record lists the types of all the others.
 *
 * Most records are tagged: they consist of text fields, "TYPE.NUMBER:VALUE", of which number 999 is
 * last and holds any bytes. Types 3 to 8 are binary, and only the list tells their type. */
#ifndef RDZ_ANSI_NIST_H
#define RDZ_ANSI_NIST_H

#include "lib/image/parsing.h"
#include "lib/image/record/record.h"

/* The separators. */
enum {
    RDZ_NIST_END_OF_RECORD = 0x1c,
    RDZ_NIST_END_OF_FIELD = 0x1d,
    RDZ_NIST_END_OF_SUBFIELD = 0x1e
};

/* The types of record. "Low" and "high" are about the resolution. */
enum {
    RDZ_NIST_TRANSACTION = 1,
    RDZ_NIST_LOW_GREY = 3,
    RDZ_NIST_HIGH_GREY = 4,
    RDZ_NIST_LOW_BILEVEL = 5,
    RDZ_NIST_HIGH_BILEVEL = 6,
    RDZ_NIST_USER_DEFINED = 7,
    RDZ_NIST_SIGNATURE = 8,
    RDZ_NIST_LATENT = 13,
    RDZ_NIST_FINGER = 14,
    RDZ_NIST_PALM = 15,
    RDZ_NIST_TESTING = 16,
    RDZ_NIST_PLANTAR = 19
};

static inline bool rdz_nist_is_low_resolution(uint32_t type)
{
    return type == RDZ_NIST_LOW_GREY || type == RDZ_NIST_LOW_BILEVEL;
}

/* ansi_nist_fields.c */

typedef struct {
    uint32_t type;
    uint32_t length; /* of the whole record, as it states it */
} rdz_nist_header;

enum {
    RDZ_NIST_LAST_KEPT_FIELD = 13 /* no higher number is needed, but for the data */
};

typedef struct {
    rdz_text_span values[RDZ_NIST_LAST_KEPT_FIELD + 1]; /* by number; empty if a field is missing */
    rdz_text_span data;
} rdz_nist_fields;

/* Whether the data begins with the first field of a transaction. */
bool rdz_nist_starts_transaction(const uint8_t *data, size_t size);
/* False unless a tagged record begins here. */
bool rdz_nist_tagged_header(rdz_text_span text, rdz_nist_header *header);
/* Takes one whole tagged record. */
rdz_nist_fields rdz_nist_split_fields(rdz_text_span record);
/* A number may have spaces before it. Gives 0 if there is none. */
uint32_t rdz_nist_take_number(rdz_text_span *text);
/* Moves past one subfield, and gives the number that it begins with. */
uint32_t rdz_nist_take_subfield(rdz_text_span *field);

/* ansi_nist_images.c */

/* What the first record states for all the binary records. A resolution of 0 is unknown. */
typedef struct {
    uint32_t scanned_ppi;
    uint32_t sent_ppi;
    bool has_low_resolution; /* a type 3 or 5 is listed */
} rdz_nist_resolutions;

/* Both take one whole record of a type that may hold a print. If it holds none, the image that they
 * give is absent. */
rdz_record_image rdz_nist_tagged_image(uint32_t type, rdz_text_span record);
rdz_record_image rdz_nist_binary_image(uint32_t type, rdz_text_span record,
                                       const rdz_nist_resolutions *resolutions);

#endif
