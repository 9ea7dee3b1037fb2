/* An entry with the references that it depends on, and decoding many entries once each. */
#include "codec/archive/chain.h"

#include "codec/archive/archive.h"
#include "lib/base/bitmap.h"
#include "lib/base/checksum.h"

#include <stdio.h>
#include <stdlib.h>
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

static ridgez_status copy_pixels(ridgez_image *copy, const ridgez_image *original, uint32_t hash)
{
    if (!rdz_checksum_matches(rdz_pixels_hash(original), hash))
        return RIDGEZ_ERROR_NEED_REFERENCE;
    for (; copy && original; copy = copy->next, original = original->next) {
        rdz_bitmap_free(&copy->bitmap);
        ridgez_status status = rdz_bitmap_copy(&copy->bitmap, &original->bitmap);
        if (status)
            return status;
    }
    return copy || original ? RIDGEZ_ERROR_DAMAGED : RIDGEZ_OK;
}

static ridgez_status decode_next(rdz_trail *trail, const rdz_stored *link, ridgez_options options)
{
    ridgez_image *image = &trail->images[trail->length];
    options.given = link->kind == RDZ_CONDITIONAL ? &image[-1].bitmap : NULL;
    ridgez_status status = ridgez_decompress(link->stream, link->stream_size, &options, image);
    if (!status && link->kind == RDZ_COPY)
        status = copy_pixels(image, image - 1, link->entry.hash);
    if (status)
        ridgez_image_free(image);
    else
        trail->positions[trail->length++] = link->entry.position;
    return status == RIDGEZ_ERROR_WRONG_REFERENCE ? RIDGEZ_ERROR_NEED_REFERENCE
           : status == RIDGEZ_ERROR_FORMAT        ? RIDGEZ_ERROR_DAMAGED
                                                  : status;
}

static void shorten(rdz_trail *trail, unsigned length)
{
    while (trail->length > length)
        ridgez_image_free(&trail->images[--trail->length]);
}

ridgez_status rdz_trail_decode(rdz_trail *trail, const rdz_chain *chain,
                               const ridgez_options *options, const ridgez_image **image)
{
    for (unsigned i = 0; i < chain->length; i++) {
        const rdz_stored *link = &chain->links[chain->length - 1 - i];
        if (i < trail->length && trail->positions[i] == link->entry.position)
            continue;
        shorten(trail, i);
        ridgez_status status = decode_next(trail, link, options ? *options : (ridgez_options){0});
        if (status == RIDGEZ_ERROR_DAMAGED && link != chain->links)
            return RIDGEZ_ERROR_NEED_REFERENCE;
        if (status)
            return status;
    }
    *image = &trail->images[chain->length - 1];
    return RIDGEZ_OK;
}

void rdz_trail_free(rdz_trail *trail)
{
    shorten(trail, 0);
}

static int by_path(const void *first, const void *second)
{
    const rdz_route *a = first, *b = second;
    for (int i = 0; i < RDZ_MAX_LINKS; i++)
        if (a->path[i] != b->path[i])
            return a->path[i] < b->path[i] ? -1 : 1;
    return 0;
}

void rdz_plan_routes(const ridgez_archive *archive, const ridgez_entry *entries, size_t count,
                     rdz_route *routes)
{
    for (size_t i = 0; i < count; i++) {
        routes[i] = (rdz_route){entries[i], {entries[i].position}};
        rdz_chain chain;
        /* A failure shows again when the route is followed. */
        if (rdz_chain_read(archive, &entries[i], &chain) == RIDGEZ_OK)
            for (unsigned j = 0; j < chain.length; j++)
                routes[i].path[j] = chain.links[chain.length - 1 - j].entry.position;
        rdz_chain_free(&chain);
    }
    qsort(routes, count, sizeof *routes, by_path);
}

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
