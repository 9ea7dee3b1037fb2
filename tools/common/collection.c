/* A collection of prints, and which finger each shows. */
#include "tools/common/collection.h"

#include "tools/common/labels.h"
#include "tools/common/message.h"
#include "tools/common/path.h"

#include "lib/sys/array.h"
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>

#define MANIFEST_EXTENSIONS ".csv|.tsv|.txt"
#define NOTE_EXTENSIONS MANIFEST_EXTENSIONS "|.md|.db|.ini|.json|.xml|.log|.pdf|.html|.xlsx"
#define NIST_SOURCE "NIST"
#define NOTE_NAMES "README|LICENSE|COPYING|__MACOSX"

static void free_entry(print_entry *entry)
{
    free(entry->path);
    free(entry->source);
    free(entry->real_source);
    free(entry->finger);
    free(entry->impression);
    ridgez_image_free(&entry->image);
}

/* The folder's path without links, so that one folder is one source however it is named. A source
 * that has no such path, as a pipe, keeps its name. NULL if memory ran out. */
static char *resolve_source(const char *source)
{
    char resolved[PATH_MAX];
    if (realpath(*source ? source : ".", resolved))
        return format_text("%s", resolved);
    if (errno != ENOMEM)
        return format_text("%s", source);
    fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    return NULL;
}

/* Takes the strings, and fails if one is missing. */
static bool add_entry(collection *set, print_entry entry)
{
    if (entry.source)
        entry.real_source = resolve_source(entry.source);
    bool whole = entry.path && entry.real_source && entry.finger && entry.impression;
    if (whole && ARRAY_APPEND(set->entries, set->count, set->capacity, entry))
        return true;
    free_entry(&entry);
    return whole && fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

/* The underscore of FINGER_NUMBER.ext, or NULL. */
static const char *find_impression(const char *path)
{
    const char *name = rdz_path_base(path), *end = path_extension(path), *digits = end;
    while (digits > name && isdigit((unsigned char)digits[-1]))
        digits--;
    return digits < end && digits > name + 1 && digits[-1] == '_' ? digits - 1 : NULL;
}

static bool add_file(collection *set, const char *path)
{
    const char *name = rdz_path_base(path), *end = path_extension(path),
               *mark = find_impression(path);
    const char *number = mark ? mark + 1 : end;
    return add_entry(
        set, (print_entry){.path = format_text("%s", path),
                           .source = format_text("%.*s", (int)(name - path), path),
                           .finger = format_text("%.*s", (int)((mark ? mark : end) - name), name),
                           .impression = format_text("%.*s", (int)(end - number), number)});
}

typedef struct {
    collection *set;
    const struct stat *output; /* NULL for none */
} folder_reader;

static walk_answer add_found(void *context, const walk_entry *entry)
{
    const folder_reader *reader = context;
    if (entry->parent && reader->output && rdz_same_file(reader->output, &entry->status))
        return WALK_SKIP;
    const char *name = rdz_path_base(entry->path);
    bool folder = S_ISDIR(entry->status.st_mode);
    if (entry->parent && (*name == '.' || choice_index(NOTE_NAMES, name) >= 0 ||
                          (!folder && choice_index(NOTE_EXTENSIONS, path_extension(name)) >= 0)))
        return WALK_SKIP;
    return folder || add_file(reader->set, entry->path) ? WALK_GO_ON : WALK_FAILED;
}

typedef struct {
    collection *set;
    const char *path;
} manifest_reader;

static bool add_listed(void *context, const manifest_row *row)
{
    const manifest_reader *reader = context;
    return add_entry(reader->set, (print_entry){.path = format_text("%s", row->path),
                                                .source = format_text("%s", reader->path),
                                                .finger = format_text("%s", row->finger),
                                                .impression = format_text("%s", row->impression),
                                                .grouped_by = GROUPED_BY_MANIFEST,
                                                .ppi = row->ppi});
}

static bool is_manifest(const char *path, bool alone)
{
    struct stat status;
    if (!path_is_standard(path) && (stat(path, &status) != 0 || S_ISDIR(status.st_mode)))
        return false;
    const char *extension = path_extension(path);
    bool is_image = *extension && ridgez_format_parse(extension + 1) != RIDGEZ_FORMAT_UNKNOWN;
    return choice_index(MANIFEST_EXTENSIONS, extension) >= 0 ||
           (alone && !is_image && !find_impression(path));
}

static bool replace_text(char **text, const char *with)
{
    free(*text);
    *text = format_text("%s", with);
    return *text;
}

static bool take_nist_name(print_entry *entry, const nist_name *name)
{
    entry->grouped_by = GROUPED_BY_NIST_NAME;
    return replace_text(&entry->source, NIST_SOURCE) &&
           replace_text(&entry->real_source, NIST_SOURCE) &&
           replace_text(&entry->finger, name->finger) &&
           replace_text(&entry->impression, name->impression);
}

static bool has_card(const collection *set, const char *card)
{
    nist_name name;
    for (const print_entry *entry = set->entries; entry < set->entries + set->count; entry++)
        if (entry->grouped_by != GROUPED_BY_MANIFEST && nist_parse_card(entry->path, &name) &&
            strcmp(name.impression, card) == 0)
            return true;
    return false;
}

static bool apply_nist_names(collection *set)
{
    /* With no first cards, s0001_01 and s0001_02 are two impressions of somebody's subject 1. */
    bool both_cards = has_card(set, "f") && has_card(set, "s");
    for (print_entry *entry = set->entries; entry < set->entries + set->count; entry++) {
        if (entry->grouped_by == GROUPED_BY_MANIFEST)
            continue;
        bool may_be_card = both_cards || !*entry->impression;
        nist_name name;
        bool known = nist_parse_capture(entry->path, &name) ||
                     (may_be_card && nist_parse_card(entry->path, &name));
        if (known && !take_nist_name(entry, &name))
            return false;
    }
    return true;
}

static int by_finger(const print_entry *a, const print_entry *b)
{
    int order = compare_names(a->real_source, b->real_source);
    return order ? order : compare_names(a->finger, b->finger);
}

static int in_order(const void *first, const void *second)
{
    const print_entry *a = first, *b = second;
    int order = by_finger(a, b);
    if (!order)
        order = compare_names(a->impression, b->impression);
    if (!order)
        order = strcmp(rdz_path_base(a->path), rdz_path_base(b->path));
    return order ? order : strcmp(a->path, b->path);
}

static bool is_repeat(const print_entry *a, const print_entry *b)
{
    struct stat first, second;
    return !by_finger(a, b) && strcmp(a->impression, b->impression) == 0 &&
           stat(a->path, &first) == 0 && stat(b->path, &second) == 0 &&
           rdz_same_file(&first, &second);
}

/* Sorts the prints, drops repeats, and spells each source in one way. */
static bool put_in_order(collection *set)
{
    qsort(set->entries, set->count, sizeof *set->entries, in_order);
    size_t kept = 1;
    bool good = true;
    for (size_t i = 1; i < set->count; i++) {
        const print_entry *last = set->entries + kept - 1;
        print_entry entry = set->entries[i];
        if (is_repeat(last, &entry)) {
            free_entry(&entry);
            continue;
        }
        if (good && strcmp(last->real_source, entry.real_source) == 0)
            good = replace_text(&entry.source, last->source);
        set->entries[kept++] = entry;
    }
    set->count = kept;
    return good;
}

static bool group_fingers(collection *set)
{
    bool one_source = strcmp(set->entries[0].source, set->entries[set->count - 1].source) == 0;
    for (size_t i = 0; i < set->count; i++) {
        print_entry *entry = set->entries + i;
        if (!i || by_finger(entry - 1, entry)) {
            if (!ARRAY_RESERVE(set->fingers, set->finger_capacity, set->finger_count + 1))
                return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
            char *label = path_join(one_source ? NULL : entry->source, entry->finger);
            if (!label)
                return false;
            set->fingers[set->finger_count++] = (finger_entry){label, i, 0};
        }
        entry->finger_index = set->finger_count - 1;
        set->fingers[entry->finger_index].count++;
    }
    return true;
}

bool collection_list(operands paths, collection *set)
{
    return collection_list_around(paths, NULL, set);
}

bool collection_list_around(operands paths, const char *output, collection *set)
{
    struct stat status;
    folder_reader reader = {set, output && stat(output, &status) == 0 ? &status : NULL};
    *set = (collection){0};
    bool good = true;
    for (size_t i = 0; good && i < paths.count; i++) {
        const char *path = paths.names[i];
        good = is_manifest(path, paths.count == 1)
                   ? manifest_read(path, add_listed, &(manifest_reader){set, path})
                   : walk_tree(path, add_found, &reader);
    }
    if (good && !set->count)
        good = fail(paths.count == 1 ? input_name(paths.names[0]) : NULL,
                    "no prints were found; give a folder of them, or " MANIFEST_FORM);
    good = good && apply_nist_names(set) && put_in_order(set) && group_fingers(set);
    if (!good)
        collection_free(set);
    return good;
}

static bool check_capture(const print_entry *previous, const print_entry *entry)
{
    if (!prints_are_one_capture(previous, entry))
        return true;
    bool listed = entry->grouped_by == GROUPED_BY_MANIFEST;
    return fail(listed ? input_name(entry->source) : NULL,
                "%s and %s are both impression %s of finger %s; %s", previous->path, entry->path,
                entry->impression, entry->finger,
                listed ? "check the columns 'finger' and 'impression'" : "give only one of them");
}

bool collection_check_fingers(const collection *set)
{
    for (const print_entry *entry = set->entries; entry < set->entries + set->count; entry++) {
        if (!*entry->impression)
            return fail(entry->path,
                        "cannot tell which finger it shows. Name prints FINGER_IMPRESSION, as in "
                        "101_1.tif or anna-thumb_2.png, or give " MANIFEST_FORM);
        if (entry > set->entries && entry->grouped_by != GROUPED_BY_NIST_NAME &&
            !check_capture(entry - 1, entry))
            return false;
    }
    return true;
}

bool collection_check_captures(const collection *set)
{
    for (size_t i = 1; i < set->count; i++)
        if (!check_capture(&set->entries[i - 1], &set->entries[i]))
            return false;
    return true;
}

image_settings collection_settings(const print_entry *entry, const image_settings *settings)
{
    image_settings own = *settings;
    ridgez_ratio ppi = {(uint32_t)lround(100 * entry->ppi), 100};
    if (ppi.numerator)
        own.ppi = (ridgez_resolution){RIDGEZ_UNIT_INCH, ppi, ppi};
    return own;
}

bool collection_load(collection *set, const image_settings *settings)
{
    for (print_entry *entry = set->entries; entry < set->entries + set->count; entry++) {
        image_settings own = collection_settings(entry, settings);
        if (!load_print(entry->path, &own, &entry->image))
            return false;
    }
    return true;
}

void collection_free(collection *set)
{
    for (size_t i = 0; i < set->count; i++)
        free_entry(set->entries + i);
    for (size_t i = 0; i < set->finger_count; i++)
        free(set->fingers[i].label);
    free(set->entries);
    free(set->fingers);
    *set = (collection){0};
}
