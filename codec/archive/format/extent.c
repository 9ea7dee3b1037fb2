/* The one way to read an archive's bytes. */
#include "codec/archive/format/extent.h"

#include "lib/sys/io.h"

#include <stdlib.h>
#include <string.h>

/* The patches that reads apply, from the first at or after a position on. */
static rdz_patches patches_from(const rdz_extent *file, uint64_t position)
{
    if (!file->healing || rdz_extent_awaits_mending(file))
        return (rdz_patches){0};
    rdz_patches rest = file->healing->mending.patches;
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

ridgez_status rdz_extent_read(const rdz_extent *file, uint64_t position, uint8_t *data, size_t size)
{
    if (rdz_extent_available(file, position, size) < size)
        return RIDGEZ_ERROR_DAMAGED;
    ridgez_status status = rdz_read_at(file->fd, position, data, size);
    const rdz_patches patches = patches_from(file, position);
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
    const rdz_patches patches = patches_from(file, position);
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
            free(found.patches.at);
        } else {
            healing->mending = found;
            atomic_store(&healing->is_known, true);
        }
    }
    pthread_mutex_unlock(&healing->lock);
    return status;
}
