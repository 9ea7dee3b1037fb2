/* Aligns a data set's pairs, and picks the crops of its test fingers. */
#include "tools/study/data_set.h"

#include "tools/common/message.h"
#include "tools/study/cache.h"

#include <stdlib.h>

enum {
    FULL_PIXELS = 1500000, /* the paper tests on as many */
    PREVIEW_PIXELS = 250000,
    PREVIEW_PAIRS = 16
};

static const int32_t SIDES[] = {[CROPS_80] = 80, [CROPS_120] = 120, [CROPS_160] = 160};

static bool align(data_set *set, const study_options *options)
{
    paper_set *prints = set->prints;
    const cache_key key = {options->folder, "pairs", {set->checksum}};
    ridgez_buffer kept;
    if (cache_load(&key, &kept)) {
        prints->pairs = (paper_pair *)kept.data;
        prints->pair_count = kept.size / sizeof *prints->pairs;
        return true;
    }
    return paper_set_align(prints, options->identity, options->threads) &&
           cache_save(&key, prints->pairs, prints->pair_count * sizeof *prints->pairs);
}

/* Keeps those of the list's crops that have a place, in random order, and then goes round them
 * again until they hold that many pixels. */
static ridgez_status place_all(const paper_set *prints, crop_list *list, size_t pixels,
                               rdz_random *random)
{
    size_t sources = 0;
    for (size_t i = 0; i < list->count; i++) {
        crop cut = list->crops[i];
        ridgez_status status = crop_place(prints, &cut, random);
        if (status == RIDGEZ_ERROR_MEMORY)
            return status;
        if (status)
            continue;
        size_t place = rdz_random_below(random, (uint32_t)sources + 1);
        list->crops[sources++] = list->crops[place];
        list->crops[place] = cut;
    }
    size_t area = (size_t)list->side * (size_t)list->side;
    for (list->count = sources; sources && list->count * area < pixels; list->count++) {
        list->crops[list->count] = list->crops[list->count - sources];
        if (crop_place(prints, list->crops + list->count, random) == RIDGEZ_ERROR_MEMORY)
            return RIDGEZ_ERROR_MEMORY;
    }
    return RIDGEZ_OK;
}

/* Whether the print is its finger's X: the first impression that has room for a crop. */
static bool is_x(const paper_set *prints, size_t print, const crop_list *singles)
{
    bool has_room = false;
    for (const crop *cut = singles->crops; cut < singles->crops + singles->count; cut++) {
        if (cut->x < print && prints->prints[cut->x].finger == prints->prints[print].finger)
            return false;
        has_room |= cut->x == print;
    }
    return has_room;
}

/* The largest crops for which most test fingers have room. */
static const crop_list *singles_for_pairs(const data_set *set)
{
    const crop_list *singles = set->lists + CROPS_160;
    for (; singles > set->lists + CROPS_80; singles--) {
        size_t fingers = 0;
        for (size_t i = 0; i < set->prints->count; i++)
            fingers += is_x(set->prints, i, singles);
        if (2 * fingers > set->fingers[ROLE_TEST])
            break;
    }
    return singles;
}

/* Strangers take the best pose found, however poor: that is the control. */
static void list_pairs(const data_set *set, bool mates, crop_list *list)
{
    const paper_set *prints = set->prints;
    const crop_list *singles = singles_for_pairs(set);
    list->side = singles->side;
    for (const paper_pair *pair = prints->pairs; pair < prints->pairs + prints->pair_count;
         pair++) {
        if (prints->prints[pair->x].role != ROLE_TEST || pair->mates != mates ||
            (mates && !pair->aligned))
            continue;
        bool swapped = !is_x(prints, pair->x, singles);
        if (!swapped || (mates && is_x(prints, pair->y, singles)))
            list->crops[list->count++] = crop_of_pair(pair, swapped, list->side);
    }
}

static ridgez_status pick_crops(data_set *set, crop_choice choice, size_t pixels, uint64_t seed)
{
    const paper_set *prints = set->prints;
    crop_list *list = set->lists + choice;
    size_t most_added = pixels / (size_t)(SIDES[CROPS_80] * SIDES[CROPS_80]) + 1;
    list->crops = calloc(prints->count + prints->pair_count + most_added, sizeof *list->crops);
    if (!list->crops)
        return RIDGEZ_ERROR_MEMORY;
    if (choice > CROPS_160) {
        list_pairs(set, choice == CROPS_MATES, list);
    } else {
        list->side = SIDES[choice];
        for (size_t i = 0; i < prints->count; i++)
            if (prints->prints[i].role == ROLE_TEST)
                list->crops[list->count++] = crop_of_print(i, list->side);
    }
    return place_all(prints, list, choice == CROPS_STRANGERS ? 0 : pixels, &(rdz_random){seed});
}

bool data_set_cut(data_set *set, const study_options *options)
{
    rdz_random seeds = {~options->seed};
    bool good = align(set, options);
    for (crop_choice choice = CROPS_80; good && choice < CROP_LISTS; choice++) {
        good = check_status(set->name,
                            pick_crops(set, choice, options->full ? FULL_PIXELS : PREVIEW_PIXELS,
                                       rdz_random_next(&seeds)));
        if (!options->full && choice > CROPS_160 && set->lists[choice].count > PREVIEW_PAIRS)
            set->lists[choice].count = PREVIEW_PAIRS;
    }
    return good;
}
