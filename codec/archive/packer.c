/* Taking images in, and writing their entries once the stages have planned them. */
#include "codec/archive/members.h"

#include <stdlib.h>
#include <string.h>

ridgez_status rdz_packer_create(rdz_packer **packer, const rdz_pack_settings *settings,
                                size_t count)
{
    rdz_packer *p = calloc(1, sizeof *p);
    *packer = NULL;
    if (!p || pthread_mutex_init(&p->spool.lock, NULL)) {
        free(p);
        return RIDGEZ_ERROR_MEMORY;
    }
    p->settings = *settings;
    p->options = (ridgez_options){.max_pixels = settings->max_pixels, .level = settings->level};
    p->spool.fd = settings->scratch;
    ridgez_status status = settings->old
                               ? ridgez_archive_list(settings->old, &p->old_entries, &p->old_count)
                               : RIDGEZ_OK;
    size_t quota = rdz_old_entry_quota(count);
    p->members =
        calloc(count + (quota < p->old_count ? quota : p->old_count) + 1, sizeof *p->members);
    if (status || !p->members) {
        rdz_packer_free(p);
        return status ? status : RIDGEZ_ERROR_MEMORY;
    }
    p->listed = p->count = count;
    *packer = p;
    return RIDGEZ_OK;
}

void rdz_packer_free(rdz_packer *packer)
{
    if (!packer)
        return;
    for (size_t i = 0; packer->members && i < packer->count; i++)
        free(packer->members[i].descriptor);
    free(packer->members);
    pthread_mutex_destroy(&packer->spool.lock);
    free(packer);
}

ridgez_status rdz_packer_take(rdz_packer *packer, size_t index, const char *name,
                              const ridgez_attributes *attributes, const ridgez_image *image)
{
    if (strlen(name) > RIDGEZ_MAX_NAME)
        return RIDGEZ_ERROR_LIMIT;
    rdz_member member = {.stored = {.entry = {name, 0, rdz_pixels_hash(image), 0},
                                    .kind = RDZ_ALONE,
                                    .attributes = *attributes}};
    ridgez_status status = rdz_spool_plain(packer, image, &member.stream);
    if (!status && packer->settings.references)
        status = rdz_member_describe(&member, image);
    if (!status)
        packer->members[index] = member;
    return status;
}

static ridgez_status write_member(const rdz_packer *packer, rdz_member *member, rdz_append *append)
{
    if (member->stored.entry.position || !member->stored.entry.name)
        return RIDGEZ_OK;
    rdz_stored stored = member->stored;
    if (member->parent) {
        ridgez_status status = write_member(packer, member->parent, append);
        if (status)
            return status;
        stored.reference = member->parent->stored.entry.position;
    }
    ridgez_buffer stream;
    ridgez_status status = rdz_spool_get(&packer->spool, &member->stream, &stream);
    stored.stream = stream.data;
    stored.stream_size = stream.size;
    if (!status)
        status = rdz_append_entry(append, &stored);
    member->stored.entry.position = stored.entry.position;
    ridgez_buffer_free(&stream);
    return status;
}

ridgez_status rdz_packer_finish(rdz_packer *packer, rdz_append *append)
{
    ridgez_status status = RIDGEZ_OK;
    if (packer->settings.references) {
        status = rdz_find_copies(packer);
        if (!status)
            status = rdz_enlist_old_entries(packer);
        if (!status)
            status = rdz_find_references(packer);
    }
    for (size_t i = 0; i < packer->listed && !status; i++)
        status = write_member(packer, &packer->members[i], append);
    return status;
}
