/* The public calls that inspect and read one entry. */
#include "codec/archive/trail.h"

#include <stdio.h>

static ridgez_status describe(const rdz_chain *chain, ridgez_entry_info *info)
{
    const rdz_stored *own = chain->links, *holder = own + chain->pixels;
    ridgez_info header, pixels;
    ridgez_status status = ridgez_inspect(own->stream, own->stream_size, &header);
    if (!status)
        status = ridgez_inspect(holder->stream, holder->stream_size, &pixels);
    if (status)
        return status == RIDGEZ_ERROR_FORMAT ? RIDGEZ_ERROR_DAMAGED : status;
    *info = (ridgez_entry_info){.attributes = own->attributes,
                                .width = pixels.width,
                                .height = pixels.height,
                                .pages = pixels.pages,
                                .format = header.format,
                                .resolution = header.resolution,
                                .model = pixels.model,
                                .bytes = chain->records[0].size,
                                .depth = chain->length - chain->pixels - 1,
                                .copy = own->kind == RDZ_COPY};
    if (chain->length > 1)
        snprintf(info->reference, sizeof info->reference, "%s", own[1].entry.name);
    return RIDGEZ_OK;
}

ridgez_status ridgez_archive_inspect(const ridgez_archive *archive, const ridgez_entry *entry,
                                     ridgez_entry_info *info)
{
    *info = (ridgez_entry_info){0};
    rdz_chain chain;
    ridgez_status status = rdz_chain_read(archive, entry, &chain);
    if (!status)
        status = describe(&chain, info);
    rdz_chain_free(&chain);
    return status;
}

ridgez_status ridgez_archive_read(const ridgez_archive *archive, const ridgez_entry *entry,
                                  const ridgez_options *options, ridgez_image *image)
{
    rdz_chain chain;
    rdz_trail trail = {0};
    const ridgez_image *decoded;
    ridgez_status status = rdz_chain_read(archive, entry, &chain);
    if (!status)
        status = rdz_trail_decode(&trail, &chain, options, &decoded);
    *image = status ? (ridgez_image){0} : trail.images[--trail.length];
    rdz_trail_free(&trail);
    rdz_chain_free(&chain);
    return status;
}
