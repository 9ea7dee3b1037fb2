/* The one way to read an archive's bytes. */
#include "codec/archive/format/extent.h"

#include "lib/sys/io.h"

#include <stdlib.h>
#include <string.h>

void rdz_mending_free(rdz_mending *mending)
{
    free(mending->patches.at);
    free(mending->holes.at);
    *mending = (rdz_mending){0};
}

static const rdz_mending *known_mending(const rdz_extent *file)
{
    static const rdz_mending none;
    return file->healing && !rdz_extent_awaits_mending(file) ? &file->healing->mending : &none;
}

/* The patches from the first at or after a position on. */
static rdz_patches patches_from(const rdz_mending *mending, uint64_t position)
{
    rdz_patches rest = mending->patches;
    size_t doubtful = rest.count; /* any later ones are known not to lie before the position */
    while (doubtful > 0) {
        const size_t half = doubtful / 2;
        if (rdz_patch_position(rest.at[half]) >= position) {
            doubtful = half;
            continue;
        }
        rest.at += half + 1;
        rest.count -= half + 1;
        doubtful -= half + 1;
    }
    return rest;
}

/* A read that fails only once is no sign of a bad block, so it is tried again. */
static ridgez_status read_disk(int fd, uint64_t position, uint8_t *data, size_t size)
{
    ridgez_status status = rdz_read_at(fd, position, data, size);
    return status == RIDGEZ_ERROR_IO ? rdz_read_at(fd, position, data, size) : status;
}

static ridgez_status read_around_holes(int fd, const rdz_ranges *holes, rdz_range wanted,
                                       uint8_t *data)
{
    ridgez_status status = RIDGEZ_OK;
    while (wanted.start < wanted.end && !status) {
        const rdz_range *hole = rdz_ranges_find(holes, wanted);
        const bool is_in_hole = hole && hole->start <= wanted.start;
        uint64_t end = wanted.end;
        if (hole && !is_in_hole)
            end = hole->start;
        else if (hole && hole->end < end)
            end = hole->end;
        const size_t size = (size_t)(end - wanted.start);
        if (is_in_hole)
            memset(data, 0, size);
        else
            status = read_disk(fd, wanted.start, data, size);
        data += size;
        wanted.start = end;
    }
    return status;
}

ridgez_status rdz_extent_read(const rdz_extent *file, uint64_t position, uint8_t *data, size_t size)
{
    if (rdz_extent_available(file, position, size) < size)
        return RIDGEZ_ERROR_DAMAGED;
    const rdz_mending *mending = known_mending(file);
    const rdz_range wanted = {position, position + size};
    ridgez_status status = read_around_holes(file->fd, &mending->holes, wanted, data);
    const rdz_patches patches = patches_from(mending, position);
    for (size_t i = 0; i < patches.count && !status; i++) {
        const uint64_t offset = rdz_patch_position(patches.at[i]) - position;
        if (offset >= size)
            break;
        data[offset] ^= (uint8_t)patches.at[i];
    }
    return status;
}

ridgez_status rdz_extent_read_padded(const rdz_extent *file, uint64_t position, uint8_t *data,
                                     size_t size)
{
    size_t present = rdz_extent_available(file, position, size);
    memset(data + present, 0, size - present);
    return present ? rdz_extent_read(file, position, data, present) : RIDGEZ_OK;
}

bool rdz_extent_is_patched(const rdz_extent *file, uint64_t position, uint64_t size)
{
    const rdz_mending *mending = known_mending(file);
    if (rdz_ranges_overlap(&mending->holes, (rdz_range){position, position + size}))
        return true;
    const rdz_patches patches = patches_from(mending, position);
    return patches.count > 0 && rdz_patch_position(patches.at[0]) - position < size;
}

/* A failure may not recur, so the next reader that meets damage tries again. */
ridgez_status rdz_extent_mend(const rdz_extent *file, const ridgez_monitor *monitor)
{
    if (!rdz_extent_awaits_mending(file))
        return RIDGEZ_OK;
    rdz_healing *healing = file->healing;
    ridgez_status status = RIDGEZ_OK;
    pthread_mutex_lock(&healing->lock);
    if (rdz_extent_awaits_mending(file)) {
        rdz_mending found = {0};
        status = healing->mend(&(rdz_extent){.fd = file->fd, .end = healing->end}, monitor, &found);
        if (status) {
            rdz_mending_free(&found);
        } else {
            healing->mending = found;
            atomic_store(&healing->is_known, true);
        }
    }
    pthread_mutex_unlock(&healing->lock);
    return status;
}
