/* Decoding many entries, each of them once. */
#include "codec/archive/trail.h"

#include "lib/base/bitmap.h"
#include "lib/base/checksum.h"

#include <stdlib.h>

static ridgez_status copy_pixels(ridgez_image *copy, const ridgez_image *original, uint32_t hash)
{
    if (!rdz_checksum_matches(rdz_pixels_hash(original), hash))
        return RIDGEZ_ERROR_NEED_REFERENCE;
    for (; copy && original; copy = copy->next, original = original->next) {
        ridgez_bitmap_free(&copy->bitmap);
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
