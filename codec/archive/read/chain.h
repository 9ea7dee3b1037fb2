/* An entry with the references that it depends on. */
#ifndef RDZ_ARCHIVE_CHAIN_H
#define RDZ_ARCHIVE_CHAIN_H

#include "codec/archive/read/archive.h"

enum {
    RDZ_MAX_LINKS = RIDGEZ_MAX_DEPTH + 2 /* with the entry that stands alone, and a copy */
};

/* What an entry's record says, without its data. It lasts until the archive is closed. */
typedef struct rdz_summary {
    rdz_stored stored;
    uint64_t size; /* of the record */
    bool corrected;
    ridgez_status status, stream_status; /* of reading the record, and the stream's headers */

    /* From those headers. */
    uint32_t width, height, pages;
    ridgez_format format;
    ridgez_resolution resolution;
    const char *model;
    bool has_level;
    ridgez_level level; /* the default one if it has none */
    ridgez_content content;
    ridgez_kind kind;
    bool binarized;
    uint64_t file_size;
    uint32_t reference_checksum;

    struct rdz_summary *next; /* in its bucket */
    char name[];
} rdz_summary;

/* An archive keeps the summaries, so that a record is read once however many depend on it. */
typedef struct rdz_summaries rdz_summaries;

ridgez_status rdz_summaries_create(uint64_t archive_size, rdz_summaries **summaries);
void rdz_summaries_free(rdz_summaries *summaries);

ridgez_status rdz_summary_read(const ridgez_archive *archive, uint64_t position,
                               const rdz_summary **summary);

/* Link 0 is the entry, and each further link is the reference of the one before. */
typedef struct {
    unsigned length;
    unsigned depth; /* how many of the links are conditional */
    bool corrected; /* any of them */
    const rdz_summary *links[RDZ_MAX_LINKS];
} rdz_chain;

ridgez_status rdz_chain_read(const ridgez_archive *archive, const ridgez_entry *entry,
                             rdz_chain *chain);

/* The link that holds the entry's pixels. */
static inline const rdz_summary *rdz_chain_pixels(const rdz_chain *chain)
{
    return chain->links[chain->links[0]->stored.type == RDZ_RECORD_COPY];
}

ridgez_status rdz_chain_describe(const rdz_chain *chain, ridgez_entry_info *info);

/* Whether the status says that damage has cost an entry. */
static inline bool rdz_is_loss(ridgez_status status)
{
    return status == RIDGEZ_ERROR_DAMAGED || status == RIDGEZ_ERROR_NEED_REFERENCE;
}

/* Whether it tells of the machine or the caller, and not of the entry. */
static inline bool rdz_is_fatal(ridgez_status status)
{
    return status == RIDGEZ_ERROR_MEMORY || status == RIDGEZ_ERROR_IO ||
           status == RIDGEZ_ERROR_CANCELLED;
}

#endif
