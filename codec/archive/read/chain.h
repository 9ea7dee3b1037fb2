/* An entry's chain: the entry, its reference, the reference of that, and so on, up to one that
 * stands alone. A chain is made of summaries, so following it decodes nothing. */
#ifndef RDZ_ARCHIVE_CHAIN_H
#define RDZ_ARCHIVE_CHAIN_H

#include "codec/archive/read/archive.h"
#include "codec/archive/read/summary.h"

enum {
    /* The longest chain is a copy, RIDGEZ_MAX_DEPTH conditional entries, and one that is alone. */
    RDZ_MAX_CHAIN = RIDGEZ_MAX_DEPTH + 2
};

typedef struct {
    const rdz_summary *entries[RDZ_MAX_CHAIN]; /* the entry first, and the one that is alone last */
    unsigned length;
    unsigned depth; /* how many of its entries are conditional */
    bool corrected; /* one of its records is damaged in the file, and was mended */
} rdz_chain;

/* The summary of the entry at a position. It lasts until the archive is closed. */
static inline ridgez_status rdz_summary_read(const ridgez_archive *archive, uint64_t position,
                                             const rdz_summary **summary)
{
    return rdz_summaries_get(archive->summaries, position, summary);
}

/* Gives RIDGEZ_ERROR_DAMAGED if the entry is damaged, or if its chain breaks the format's rules.
 * Gives RIDGEZ_ERROR_NEED_REFERENCE if a later entry of the chain is damaged. */
ridgez_status rdz_chain_read(const ridgez_archive *archive, const ridgez_entry *entry,
                             rdz_chain *chain);

/* The entry whose chain this is. */
static inline const rdz_summary *rdz_chain_entry(const rdz_chain *chain)
{
    return chain->entries[0];
}

/* The entry whose stream has the pixels. For a copy, that is its reference. */
static inline const rdz_summary *rdz_chain_pixels(const rdz_chain *chain)
{
    bool is_copy = rdz_chain_entry(chain)->stored.type == RDZ_RECORD_COPY;
    return chain->entries[is_copy ? 1 : 0];
}

/* The status of an entry whose reference has failed with this status. If the reference is lost, the
 * entry is not damaged itself, and another print with the same pixels could still decode it. */
static inline ridgez_status rdz_status_of_dependant(ridgez_status of_reference)
{
    return rdz_is_loss(of_reference) ? RIDGEZ_ERROR_NEED_REFERENCE : of_reference;
}

/* Describes the chain's entry. Fails if the headers of a stream that it needs cannot be read. */
ridgez_status rdz_chain_describe(const rdz_chain *chain, ridgez_entry_info *info);

#endif
