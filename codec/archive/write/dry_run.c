/* Deciding how much of the work a dry run may skip. */
#include "codec/archive/write/dry_run.h"

#include "codec/archive/read/sound.h"
#include "lib/base/bitmap.h"

/* An image over the limit on pixels cannot be coded again either. */
static bool is_surely_readable(rdz_task *task, const rdz_member *member)
{
    rdz_chain chain;
    if (rdz_member_chain(member, &chain) != RIDGEZ_OK)
        return false;
    const rdz_summary *image = rdz_chain_pixels(&chain);
    uint64_t pixels = (uint64_t)image->width * image->height * image->pages;
    if (pixels > rdz_pixel_limit(task->options.max_pixels))
        return false;
    return rdz_chain_is_sound(task, member->origin.archive, &chain);
}

bool rdz_may_meet_damage(ridgez_archive_writer *writer, bool rewrites)
{
    if (writer->lost.count)
        return true;
    const rdz_members *all = &writer->members.all;
    for (size_t i = 0; i < all->count; i++) {
        const rdz_member *member = all->at[i];
        if (!rdz_is_present(member) || !rdz_is_carried(member))
            continue;
        if (!rewrites && rdz_is_carried_from(member, writer->old))
            continue;
        if (rdz_task_advance(&writer->task, 0) || !is_surely_readable(&writer->task, member))
            return true;
    }
    return false;
}
