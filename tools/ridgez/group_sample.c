/* Checks the grouping of a collection on a few of its prints. */
#include "tools/ridgez/entropy.h"

/* The finger's first captures. Copies of one capture are next to each other, and count once. */
static sampled_group first_captures(const collection *set, const finger_entry *finger)
{
    sampled_group group = {.count = 1, .entries = {finger->first}};
    size_t end = finger->first + finger->count;
    for (size_t i = finger->first + 1; i < end && group.count < SAMPLED_PRINTS; i++)
        if (!prints_are_one_capture(&set->entries[i - 1], &set->entries[i]))
            group.entries[group.count++] = i;
    return group;
}

void group_sample_choose(group_sample *sample, const collection *set)
{
    *sample = (group_sample){0};
    size_t candidates = 0;
    for (size_t i = 0; i < set->finger_count; i++)
        candidates += first_captures(set, &set->fingers[i]).count > 1;
    size_t passed = 0;
    for (size_t i = 0; i < set->finger_count; i++) {
        sampled_group group = first_captures(set, &set->fingers[i]);
        if (group.count == 1)
            continue;
        /* Group k of the sample is the first that lies k / SAMPLED_GROUPS of the way through. */
        if (passed * SAMPLED_GROUPS >= sample->count * candidates)
            sample->groups[sample->count++] = group;
        passed++;
    }
}

ridgez_status group_sample_offer(group_sample *sample, size_t entry, const ridgez_image *page,
                                 const print_scale *scale)
{
    if (!print_is_whole(page, scale))
        return RIDGEZ_OK;
    for (sampled_group *group = sample->groups; group < sample->groups + sample->count; group++)
        for (size_t i = 0; i < group->count; i++)
            if (group->entries[i] == entry)
                return ridgez_print_create(page, &group->analyses[i]);
    return RIDGEZ_OK;
}

static ridgez_status check_group(const sampled_group *group, grouping_check *check)
{
    uint64_t pairs = 0;
    uint64_t aligned = 0;
    for (size_t x = 0; x < group->count; x++)
        for (size_t y = x + 1; y < group->count; y++) {
            if (!group->analyses[x] || !group->analyses[y])
                continue;
            ridgez_alignment pose;
            ridgez_status status =
                ridgez_align(group->analyses[x], group->analyses[y], NULL, &pose);
            if (status)
                return status;
            pairs++;
            aligned += pose.aligned;
        }
    grouping_check_add(check, pairs, aligned);
    return RIDGEZ_OK;
}

ridgez_status group_sample_finish(group_sample *sample)
{
    grouping_check check = {0};
    ridgez_status status = RIDGEZ_OK;
    for (sampled_group *group = sample->groups; group < sample->groups + sample->count; group++) {
        if (!status)
            status = check_group(group, &check);
        for (size_t i = 0; i < group->count; i++)
            ridgez_print_free(group->analyses[i]);
    }
    *sample = (group_sample){0};
    if (!status)
        grouping_check_warn(&check);
    return status;
}
