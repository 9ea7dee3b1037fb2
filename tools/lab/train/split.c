/* Loads the prints for a model, and holds out some fingers for validation. */
#include "tools/lab/train/prints.h"

#include "codec/bilevel/model/training_prints.h"
#include "lib/base/bitmap.h"
#include "lib/base/random.h"
#include "tools/common/collection.h"
#include "tools/common/load.h"
#include "tools/common/message.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* Each print's checksum is of its pixels as its file holds them, so that a grey print is recognised
 * later however it is binarized. */
static bool load_prints(collection *set, const image_settings *settings)
{
    for (print_entry *print = set->entries; print < set->entries + set->count; print++) {
        image_settings own = collection_settings(print, settings);
        /* Without --binarize a grey print is an error, which load_print reports. */
        bool loaded = own.binarize ? load_unbinarized(print->path, &own, true, &print->image)
                                   : load_print(print->path, &own, &print->image);
        if (!loaded)
            return false;
        print->file_checksum = rdz_training_checksum(&print->image);
        if (!binarize_if_asked(print->path, &own, &print->image))
            return false;
    }
    return true;
}

static bool hold_out_named(collection *set, const char *fingers)
{
    for (const char *name = fingers + strspn(fingers, ", "); *name; name += strspn(name, ", ")) {
        size_t length = strcspn(name, ", ");
        bool found = false;
        for (print_entry *entry = set->entries; entry < set->entries + set->count; entry++)
            if (strncmp(entry->finger, name, length) == 0 && !entry->finger[length]) {
                entry->held_out = true;
                found = true;
            }
        if (!found)
            return fail(NULL, "no print is of finger %.*s", (int)length, name);
        name += length;
    }
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool hold_out_tenth(collection *set, uint64_t seed)
{
    const char **names = calloc(set->count, sizeof *names);
    if (!names)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (size_t i = 0; i < set->count; i++)
        names[i] = set->entries[i].finger;
    qsort(names, set->count, sizeof *names, by_name);
    size_t fingers = 1;
    for (size_t i = 1; i < set->count; i++)
        if (strcmp(names[i], names[fingers - 1]) != 0)
            names[fingers++] = names[i];
    /* Selection sampling picks in order, which leaves the chosen names sorted at the front. */
    size_t wanted = (fingers + 9) / 10;
    size_t chosen = 0;
    rdz_random random = {seed};
    for (size_t i = 0; chosen < wanted; i++)
        if (rdz_random_below(&random, (uint32_t)(fingers - i)) < wanted - chosen)
            names[chosen++] = names[i];
    for (print_entry *entry = set->entries; entry < set->entries + set->count; entry++)
        entry->held_out = bsearch(&entry->finger, names, chosen, sizeof *names, by_name);
    free(names);
    return true;
}

bool prints_hold_out(collection *set, const char *fingers, uint64_t seed)
{
    if (!message_quiet) /* the split is by finger, so it is only as good as the groups */
        grouping_print(stdout, set);
    bool split = fingers ? hold_out_named(set, fingers) : hold_out_tenth(set, seed);
    if (!split)
        return false;
    size_t held = 0;
    for (size_t i = 0; i < set->count; i++)
        held += set->entries[i].held_out;
    if (held == 0 || held == set->count)
        return fail(NULL,
                    "training and validation need a finger each; prints are named like 101_1.png");
    return true;
}

bool prints_gather(collection *set, operands paths, const image_settings *settings,
                   const char *fingers, uint64_t seed)
{
    return collection_list(paths, set) && load_prints(set, settings) &&
           prints_hold_out(set, fingers, seed);
}

uint32_t prints_checksum(const collection *set)
{
    uLong crc = 0;
    for (const print_entry *print = set->entries; print < set->entries + set->count; print++) {
        const uint32_t marks[] = {rdz_bitmap_checksum(&print->image.bitmap), print->held_out};
        crc = crc32_z(crc, (const Bytef *)marks, sizeof marks);
    }
    return (uint32_t)crc;
}
