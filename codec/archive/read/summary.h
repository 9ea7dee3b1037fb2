/* The summary of an entry: what its record and its stream's headers say, without the data.
 *
 * Checking a record's CRC means reading all of it, and many entries may share one reference. So an
 * open archive keeps every summary that it has made, and reads each record for this only once. */
#ifndef RDZ_ARCHIVE_SUMMARY_H
#define RDZ_ARCHIVE_SUMMARY_H

#include "codec/archive/format/format.h"

typedef struct rdz_summary {
    /* Of reading the record. After a failure, only the position in `stored` is set. */
    ridgez_status status;
    rdz_entry_record stored; /* with a null pointer for its data */
    uint64_t size;           /* of the record */
    bool corrected;          /* the record is damaged in the file, and was mended */

    /* Of reading the stream's headers. If that succeeded, the members below are as in ridgez_info.
     * An entry without a stream has RIDGEZ_CONTENT_BYTES, and no pages. */
    ridgez_status stream_status;
    ridgez_content content;
    ridgez_format format;
    uint64_t file_size;
    ridgez_kind kind;
    uint32_t width, height, pages;
    ridgez_resolution resolution;
    bool binarized;
    const char *model;
    bool has_level;
    ridgez_level level; /* the default one if it has none */
    uint32_t reference_checksum;
    uint32_t wsq_images;

    struct rdz_summary *next; /* in its bucket of the cache */
    char name[];
} rdz_summary;

/* The cache of an archive's summaries. Any number of threads may use it at once. */
typedef struct rdz_summaries rdz_summaries;

/* The extent must last as long as the cache. */
ridgez_status rdz_summaries_create(const rdz_extent *file, rdz_summaries **summaries);
void rdz_summaries_free(rdz_summaries *summaries);

/* Gives the summary of the entry at a position, which lasts as long as the cache. Fails with
 * RIDGEZ_ERROR_DAMAGED if no valid entry lies there. */
ridgez_status rdz_summaries_get(rdz_summaries *summaries, uint64_t position,
                                const rdz_summary **summary);

#endif
