/* Aligns a data set's pairs, and picks the crops of its test fingers. */
#include "tools/lab/study/data_set.h"

#include "lib/sys/array.h"
#include "tools/common/message.h"
#include "tools/lab/study/folder.h"

#include <stdlib.h>

enum {
    FULL_PIXELS = 1500000, /* the paper tests on as many */
    PREVIEW_PIXELS = 125000,
    PREVIEW_PAIRS = 16,
    /* Pairs of crops to align, for each half of the fingers. Most align, and overlap by about half,
     * which gives the 1.2 million pixels after which the paper's estimate settles. */
    FULL_CROPPED_PAIRS = 112,
    PREVIEW_CROPPED_PAIRS = 24
};

static const int32_t SIDES[] = {[CROPS_80] = 80, [CROPS_120] = 120, [CROPS_160] = 160};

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

/* Whether the pair is measured, and whether its second print is then X. */
static bool has_x(const data_set *set, const paper_pair *pair, const crop_list *singles,
                  bool *swapped)
{
    *swapped = !is_x(set->prints, pair->x, singles);
    return set->prints->prints[pair->x].role == ROLE_TEST &&
           (!*swapped || (pair->kind != PAIRS_STRANGERS && is_x(set->prints, pair->y, singles)));
}

/* Adds the pair again, with a random part of each print if both have room. */
static ridgez_status add_cropped(paper_set *prints, paper_pair pair, int32_t side,
                                 rdz_random *random)
{
    crop x = crop_of_print(pair.x, side), y = crop_of_print(pair.y, side);
    ridgez_status status = crop_place(prints, &x, random);
    if (!status)
        status = crop_place(prints, &y, random);
    if (status)
        return status == RIDGEZ_ERROR_NOT_FOUND ? RIDGEZ_OK : status;
    pair.kind = PAIRS_CROPPED;
    pair.x_part = (square){x.left, x.top, side};
    pair.y_part = (square){y.left, y.top, side};
    return ARRAY_APPEND(prints->pairs, prints->pair_count, prints->pair_capacity, pair)
               ? RIDGEZ_OK
               : RIDGEZ_ERROR_MEMORY;
}

static bool is_to_be_cropped(const data_set *set, const paper_pair *pair, bool tests,
                             const crop_list *singles)
{
    bool swapped;
    return pair->kind == PAIRS_WHOLE && (tests ? has_x(set, pair, singles, &swapped)
                                               : set->prints->prints[pair->x].role != ROLE_TEST);
}

/* Shares the wanted pairs of crops evenly among the pairs of mates in one half of the fingers. In a
 * full run each gets one at least. */
static ridgez_status crop_half(data_set *set, bool tests, bool full, rdz_random *random)
{
    paper_set *prints = set->prints;
    const crop_list *singles = singles_for_pairs(set);
    size_t count = prints->pair_count, sources = 0, done = 0;
    for (size_t i = 0; i < count; i++)
        sources += is_to_be_cropped(set, prints->pairs + i, tests, singles);
    size_t wanted = full ? FULL_CROPPED_PAIRS : PREVIEW_CROPPED_PAIRS;
    if (full && sources > wanted)
        wanted = sources;
    ridgez_status status = RIDGEZ_OK;
    for (size_t i = 0, source = 0; i < count; i++)
        if (is_to_be_cropped(set, prints->pairs + i, tests, singles))
            for (source++; !status && done * sources < source * wanted; done++)
                status = add_cropped(prints, prints->pairs[i], singles->side, random);
    return status;
}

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
    rdz_random random = {options->seed};
    return paper_set_pair(prints) &&
           check_status(set->name, crop_half(set, false, options->full, &random)) &&
           check_status(set->name, crop_half(set, true, options->full, &random)) &&
           (options->identity || paper_set_align(prints, options->threads)) &&
           cache_save(&key, prints->pairs, prints->pair_count * sizeof *prints->pairs);
}

/* Strangers take the best pose found, however poor: that is the control. */
static void list_pairs(const data_set *set, int kind, crop_list *list)
{
    const paper_set *prints = set->prints;
    const crop_list *singles = singles_for_pairs(set);
    list->side = singles->side;
    for (const paper_pair *pair = prints->pairs; pair < prints->pairs + prints->pair_count;
         pair++) {
        bool swapped;
        if (pair->kind == kind && (pair->aligned || kind == PAIRS_STRANGERS) &&
            has_x(set, pair, singles, &swapped))
            list->crops[list->count++] = crop_of_pair(pair, swapped, list->side);
    }
}

static ridgez_status pick_crops(data_set *set, crop_choice choice, bool full, uint64_t seed)
{
    const paper_set *prints = set->prints;
    crop_list *list = set->lists + choice;
    size_t pixels = choice > CROPS_MATES ? 0 : full ? FULL_PIXELS : PREVIEW_PIXELS;
    size_t most_added = pixels / (size_t)(SIDES[CROPS_80] * SIDES[CROPS_80]) + 1;
    list->crops = calloc(prints->count + prints->pair_count + most_added, sizeof *list->crops);
    if (!list->crops)
        return RIDGEZ_ERROR_MEMORY;
    if (choice == CROPS_STRANGERS_AT_IDENTITY) {
        list_pairs(set, PAIRS_STRANGERS, list);
        for (size_t i = 0; i < list->count; i++)
            list->crops[i].to_y = (rdz_affine){{1, 0, 0, 0, 1, 0}};
    } else if (choice >= CROPS_MATES) {
        list_pairs(set, (int)choice - CROPS_MATES, list);
    } else {
        list->side = SIDES[choice];
        for (size_t i = 0; i < prints->count; i++)
            if (prints->prints[i].role == ROLE_TEST)
                list->crops[list->count++] = crop_of_print(i, list->side);
    }
    ridgez_status status = place_all(prints, list, pixels, &(rdz_random){seed});
    if (!full && choice >= CROPS_MATES && list->count > PREVIEW_PAIRS)
        list->count = PREVIEW_PAIRS;
    return status;
}

/* The single crops come first, since they tell how large those of pairs can be. */
bool data_set_cut(data_set *set, const study_options *options)
{
    rdz_random seeds = {~options->seed};
    bool good = true;
    for (crop_choice choice = CROPS_80; good && choice < CROP_LISTS; choice++)
        good = (choice != CROPS_MATES || align(set, options)) &&
               check_status(set->name,
                            pick_crops(set, choice, options->full, rdz_random_next(&seeds)));
    return good;
}
