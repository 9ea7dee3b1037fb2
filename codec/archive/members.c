/* What the stages of a packer share. */
#include "codec/archive/members.h"

#include "codec/archive/chain.h"
#include "lib/base/bitmap.h"
#include "lib/ridgez_types.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A smaller print cannot repay a warp, and a larger image is no single finger. */
enum {
    MIN_MATCHED_PIXELS = 48 * 48,
    MAX_MATCHED_PIXELS = 2048 * 2048
};

typedef struct {
    rdz_step *step;
    void *context;
    void (*advance)(uint64_t steps);
    _Atomic ridgez_status status;
    int cause; /* errno belongs to the thread that failed */
} batch;

static void run_step(void *argument, size_t index)
{
    batch *b = argument;
    ridgez_status none = RIDGEZ_OK;
    ridgez_status status = b->status ? RIDGEZ_OK : b->step(b->context, index);
    if (status && atomic_compare_exchange_strong(&b->status, &none, status))
        b->cause = errno;
    b->advance(1);
}

ridgez_status rdz_packer_run(const rdz_packer *packer, const char *stage, size_t count,
                             rdz_step *step, void *context)
{
    const rdz_pack_settings *settings = &packer->settings;
    batch b = {.step = step, .context = context, .advance = settings->advance};
    if (stage)
        settings->begin(stage, count);
    if (!settings->run(settings->context, count, run_step, &b))
        return RIDGEZ_ERROR_MEMORY;
    if (b.status)
        errno = b.cause;
    return b.status;
}

ridgez_status rdz_member_image(const rdz_packer *packer, const rdz_member *member,
                               ridgez_image *image)
{
    if (member->stored.entry.position)
        return ridgez_archive_read(packer->settings.old, &member->stored.entry, &packer->options,
                                   image);
    ridgez_buffer stream;
    *image = (ridgez_image){0};
    ridgez_status status = rdz_spool_get(&packer->spool, &member->stream, &stream);
    if (!status)
        status = ridgez_decompress(stream.data, stream.size, &packer->options, image);
    ridgez_buffer_free(&stream);
    return status;
}

ridgez_status rdz_member_describe(rdz_member *member, const ridgez_image *image)
{
    uint64_t first = rdz_bitmap_pixels(&image->bitmap), pixels = first;
    for (const ridgez_image *page = image->next; page; page = page->next)
        pixels += rdz_bitmap_pixels(&page->bitmap);
    if (first < MIN_MATCHED_PIXELS || pixels > MAX_MATCHED_PIXELS)
        return RIDGEZ_OK;
    ridgez_print *print;
    ridgez_status status = ridgez_print_create(image, &print);
    if (status)
        return rdz_if_fatal(status);
    member->descriptor = malloc(sizeof *member->descriptor);
    if (member->descriptor)
        rdz_print_describe(print, member->descriptor);
    ridgez_print_free(print);
    return member->descriptor ? RIDGEZ_OK : RIDGEZ_ERROR_MEMORY;
}

ridgez_status rdz_member_from_entry(const rdz_packer *packer, const ridgez_entry *entry,
                                    rdz_member *member)
{
    rdz_chain chain;
    ridgez_status status = rdz_chain_read(packer->settings.old, entry, &chain);
    if (!status)
        *member = (rdz_member){.stored.entry.position = chain.links[chain.pixels].entry.position,
                               .depth = chain.length - chain.pixels - 1};
    rdz_chain_free(&chain);
    return status;
}

ridgez_status rdz_spool_verified(rdz_packer *packer, const ridgez_buffer *stream,
                                 const ridgez_options *options, const ridgez_image *image,
                                 rdz_spooled *spooled)
{
    ridgez_image decoded;
    ridgez_status status = ridgez_decompress(stream->data, stream->size, options, &decoded);
    if (!status && !ridgez_image_equal(image, &decoded))
        status = RIDGEZ_ERROR_DAMAGED;
    ridgez_image_free(&decoded);
    return status ? status : rdz_spool_put(&packer->spool, stream, spooled);
}

ridgez_status rdz_spool_plain(rdz_packer *packer, const ridgez_image *image, rdz_spooled *spooled)
{
    ridgez_buffer stream;
    ridgez_status status = ridgez_compress(image, &packer->options, &stream);
    if (!status)
        status = rdz_spool_verified(packer, &stream, &packer->options, image, spooled);
    ridgez_buffer_free(&stream);
    return status;
}
