/* An entry with the references that it depends on. */
#ifndef RDZ_ARCHIVE_CHAIN_H
#define RDZ_ARCHIVE_CHAIN_H

#include "codec/archive/format.h"

enum {
    RDZ_MAX_LINKS = RIDGEZ_MAX_DEPTH + 2 /* with the entry that stands alone, and a copy */
};

/* Link 0 is the entry, and each further link is the reference of the one before. */
typedef struct {
    unsigned length;
    unsigned pixels; /* the link that holds the entry's pixels: 1 for a copy, else 0 */
    rdz_stored links[RDZ_MAX_LINKS];
    ridgez_buffer records[RDZ_MAX_LINKS];
} rdz_chain;

/* An entry whose name is NULL is known by its position alone. Free the chain even if this fails. */
ridgez_status rdz_chain_read(const ridgez_archive *archive, const ridgez_entry *entry,
                             rdz_chain *chain);
void rdz_chain_free(rdz_chain *chain);

#endif
