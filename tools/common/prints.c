/* A collection of prints, and which finger each shows. */
#include "tools/common/prints.h"

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "lib/base/random.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/text.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static char *finger_of(const char *path)
{
    const char *name = path_base(path), *end = path_extension(path), *digits = end;
    while (digits > name && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    if (digits < end && digits > name + 1 && digits[-1] == '_')
        end = digits - 1;
    return format_text("%.*s", (int)(end - name), name);
}

static bool add_print(print_set *set, const char *path, const image_settings *settings)
{
    if ((set->count & (set->count - 1)) == 0) {
        print_entry *entries = reallocarray(set->entries, 2 * set->count + 1, sizeof *entries);
        if (!entries)
            return fail_status(path, RIDGEZ_ERROR_MEMORY);
        set->entries = entries;
    }
    ridgez_image image;
    if (!load_print(path, settings, &image))
        return false;
    print_entry *entry = set->entries + set->count++;
    *entry = (print_entry){format_text("%s", path), finger_of(path), image.bitmap, false};
    image.bitmap.bits = NULL;
    ridgez_image_free(&image);
    return entry->path && entry->finger;
}

bool is_litter(const char *name)
{
    static const char *const extensions[] = {".md", ".txt", ".csv", ".tsv", ".db", ".ini"};
    for (size_t i = 0; i < RDZ_COUNT(extensions); i++)
        if (strcasecmp(path_extension(name), extensions[i]) == 0)
            return true;
    return name[0] == '.';
}

/* A folder, with those above it, since a link may lead back to one of them. */
typedef struct descent {
    print_set *set;
    const image_settings *settings;
    const struct descent *above;
    struct stat folder;
} descent;

static bool add_tree(void *context, const char *path)
{
    const descent *from = context;
    descent here = {.set = from->set, .settings = from->settings, .above = from};
    if (from->above && is_litter(path_base(path)))
        return true;
    if (stat(path, &here.folder) != 0 || !S_ISDIR(here.folder.st_mode))
        return add_print(here.set, path, here.settings);
    for (; from->above; from = from->above)
        if (is_same_file(&from->folder, &here.folder))
            return true;
    return visit_folder(path, add_tree, &here);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const print_entry *)a)->path, ((const print_entry *)b)->path);
}

bool prints_load(operands paths, const image_settings *settings, print_set *set)
{
    *set = (print_set){0};
    bool good = true;
    for (size_t i = 0; good && i < paths.count; i++)
        good = add_tree(&(descent){.set = set, .settings = settings}, paths.names[i]);
    if (good && set->count) {
        qsort(set->entries, set->count, sizeof *set->entries, by_path);
        return true;
    }
    prints_free(set);
    return good && fail(NULL, "no prints were found");
}

void prints_free(print_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        free(set->entries[i].path);
        free(set->entries[i].finger);
        ridgez_bitmap_free(&set->entries[i].bitmap);
    }
    free(set->entries);
    *set = (print_set){0};
}

static bool hold_out_named(print_set *set, const char *fingers)
{
    for (const char *name = fingers + strspn(fingers, ", "); *name; name += strspn(name, ", ")) {
        size_t length = strcspn(name, ", ");
        bool found = false;
        for (print_entry *entry = set->entries; entry < set->entries + set->count; entry++)
            if (strncmp(entry->finger, name, length) == 0 && !entry->finger[length])
                found = entry->held_out = true;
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

static bool hold_out_tenth(print_set *set, uint64_t seed)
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
    /* Picking in order keeps the chosen names sorted at the front. */
    size_t wanted = (fingers + 9) / 10, chosen = 0;
    rdz_random random = {seed};
    for (size_t i = 0; chosen < wanted; i++)
        if (rdz_random_below(&random, (uint32_t)(fingers - i)) < wanted - chosen)
            names[chosen++] = names[i];
    for (print_entry *entry = set->entries; entry < set->entries + set->count; entry++)
        entry->held_out = bsearch(&entry->finger, names, chosen, sizeof *names, by_name);
    free(names);
    return true;
}

bool prints_hold_out(print_set *set, const char *fingers, uint64_t seed)
{
    if (!(fingers ? hold_out_named(set, fingers) : hold_out_tenth(set, seed)))
        return false;
    size_t held = 0;
    for (size_t i = 0; i < set->count; i++)
        held += set->entries[i].held_out;
    return (held > 0 && held < set->count) ||
           fail(NULL,
                "training and validation need a finger each; prints are named like 101_1.png");
}

uint32_t prints_checksum(const print_set *set)
{
    uLong crc = 0;
    for (const print_entry *print = set->entries; print < set->entries + set->count; print++) {
        const uint32_t marks[] = {rdz_bitmap_checksum(&print->bitmap), print->held_out};
        crc = crc32_z(crc, (const Bytef *)marks, sizeof marks);
    }
    return (uint32_t)crc;
}

bool prints_are_mates(const print_entry *a, const print_entry *b)
{
    size_t folder = (size_t)(path_base(a->path) - a->path);
    return strcmp(a->finger, b->finger) == 0 && path_base(b->path) == b->path + folder &&
           strncmp(a->path, b->path, folder) == 0;
}
