/* Following an entry's references, and describing the entry without decoding it. */
#include "codec/archive/read/chain.h"

#include <stdio.h>
#include <string.h>

static bool may_be_reference(const rdz_summary *summary)
{
    rdz_record_type type = summary->stored.type;
    return type == RDZ_RECORD_ALONE || type == RDZ_RECORD_CONDITIONAL;
}

ridgez_status rdz_chain_read(const ridgez_archive *archive, const ridgez_entry *entry,
                             rdz_chain *chain)
{
    *chain = (rdz_chain){0};
    const rdz_summary *summary;
    ridgez_status status = rdz_summary_read(archive, entry->position, &summary);
    if (status)
        return status;
    /* The index and the record each have the name, so a row that points astray is noticed. */
    if (strcmp(entry->name, summary->name) != 0)
        return RIDGEZ_ERROR_DAMAGED;

    /* Only the first entry can be a copy, so the limit on the depth also bounds the length. */
    for (;;) {
        chain->entries[chain->length++] = summary;
        if (summary->corrected)
            chain->corrected = true;
        if (summary->stored.type == RDZ_RECORD_CONDITIONAL)
            chain->depth++;
        if (chain->depth > RIDGEZ_MAX_DEPTH)
            return RIDGEZ_ERROR_DAMAGED;
        if (!rdz_has_reference(summary->stored.type))
            return RIDGEZ_OK;

        status = rdz_summary_read(archive, summary->stored.reference, &summary);
        if (status)
            return rdz_status_of_dependant(status);
        if (!may_be_reference(summary))
            return RIDGEZ_ERROR_DAMAGED;
    }
}

ridgez_status rdz_chain_describe(const rdz_chain *chain, ridgez_entry_info *info)
{
    const rdz_summary *own = rdz_chain_entry(chain);
    const rdz_summary *pixels = rdz_chain_pixels(chain);
    if (own->stream_status)
        return own->stream_status;
    if (pixels->stream_status)
        return pixels->stream_status;
    *info = (ridgez_entry_info){.attributes = own->stored.attributes,
                                .link = own->stored.is_link,
                                .bytes = own->size + own->stored.chunk_bytes,
                                .content = own->content,
                                .format = own->format,
                                .file_size = own->file_size,
                                .resolution = own->resolution,
                                .binarized = own->binarized,
                                .wsq_images = own->wsq_images,

                                .kind = pixels->kind,
                                .width = pixels->width,
                                .height = pixels->height,
                                .pages = pixels->pages,
                                .model = pixels->model,
                                .has_level = pixels->has_level,
                                .level = pixels->level,
                                .sensor = pixels->stored.pattern_id != 0,

                                .copy = own != pixels,
                                .depth = chain->depth,
                                .corrected = chain->corrected};
    if (chain->length > 1)
        snprintf(info->reference, sizeof info->reference, "%s", chain->entries[1]->name);
    return RIDGEZ_OK;
}

ridgez_status ridgez_archive_inspect(const ridgez_archive *archive, const ridgez_entry *entry,
                                     ridgez_entry_info *info)
{
    if (info)
        *info = (ridgez_entry_info){0};
    if (!archive || !entry || !entry->name || !info)
        return RIDGEZ_ERROR_ARGUMENT;
    rdz_chain chain;
    ridgez_status status = rdz_chain_read(archive, entry, &chain);
    if (status)
        return status;
    return rdz_chain_describe(&chain, info);
}
