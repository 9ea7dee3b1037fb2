/* An entry with the references that it depends on. */
#include "codec/archive/chain.h"

#include "codec/archive/archive.h"

#include <string.h>

static ridgez_status add_link(const ridgez_archive *archive, uint64_t position, rdz_chain *chain)
{
    rdz_record record;
    ridgez_status status = rdz_read_record(&archive->file, position, &record);
    if (status)
        return status;
    chain->records[chain->length] = record.bytes;
    return rdz_parse_entry(&record, &chain->links[chain->length++]);
}

ridgez_status rdz_chain_read(const ridgez_archive *archive, const ridgez_entry *entry,
                             rdz_chain *chain)
{
    *chain = (rdz_chain){0};
    ridgez_status status = add_link(archive, entry->position, chain);
    if (status)
        return status;
    const rdz_stored *link = chain->links;
    if (entry->name && strcmp(entry->name, link->entry.name) != 0)
        return RIDGEZ_ERROR_DAMAGED;
    chain->pixels = link->kind == RDZ_COPY;
    for (; link->kind != RDZ_ALONE; link++) {
        if (chain->length - chain->pixels > RIDGEZ_MAX_DEPTH)
            return RIDGEZ_ERROR_DAMAGED;
        status = add_link(archive, link->reference, chain);
        if (status)
            return status == RIDGEZ_ERROR_DAMAGED ? RIDGEZ_ERROR_NEED_REFERENCE : status;
        if (link[1].kind == RDZ_COPY)
            return RIDGEZ_ERROR_DAMAGED;
    }
    return RIDGEZ_OK;
}

void rdz_chain_free(rdz_chain *chain)
{
    while (chain->length)
        ridgez_buffer_free(&chain->records[--chain->length]);
}
