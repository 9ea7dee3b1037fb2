/* A collection of prints, and which finger each shows.
 *
 * A file named FINGER_NUMBER.ext is that impression of FINGER, so 012_3_1.tif shows finger
 * 012_3. Prints are of one finger if they have its name in one folder, or in one manifest.
 * NIST's databases have names of their own (labels.h), and keep a finger in several folders.
 *
 *     collection.c  lists the prints, groups them into fingers, and loads them
 *     grouping.c    says how they were grouped, and warns if the groups look wrong */
#ifndef TOOLS_COLLECTION_H
#define TOOLS_COLLECTION_H

#include "tools/common/load.h"
#include "tools/common/scale.h"

#include <string.h>

/* ---- collection.c */

typedef enum {
    GROUPED_BY_NAME,
    GROUPED_BY_NIST_NAME,
    GROUPED_BY_MANIFEST,
    GROUPING_RULES
} grouping_rule;

typedef struct {
    char *path;
    char *source;      /* the folder that holds it, the manifest that lists it, or "NIST" */
    char *real_source; /* the same with links and dots resolved, which tells two sources apart */
    char *finger;
    char
        *impression; /* empty if the file's name has no number; the whole name is then its finger */
    size_t finger_index;
    grouping_rule grouped_by;
    double ppi;             /* from a manifest, or 0 */
    ridgez_image image;     /* empty until collection_load */
    uint32_t file_checksum; /* for training: what the pixels are known by before binarizing */
    bool held_out;          /* kept from training */
} print_entry;

typedef struct {
    char *label;         /* its name; with several sources, SOURCE/NAME */
    size_t first, count; /* of its entries */
} finger_entry;

/* In order of source, finger and impression, with numbers by value. */
typedef struct {
    print_entry *entries;
    size_t count, capacity;
    finger_entry *fingers;
    size_t finger_count, finger_capacity;
} collection;

/* Lists files, folders to any depth, and manifests, and reads no pixels. A manifest is a file that
 * ends in .csv, .tsv or .txt, or one that is given alone and not named like an image. Notes and
 * hidden files in a folder are passed over, and a file that is named twice is listed once. It fails
 * if there is no print. */
bool collection_list(operands paths, collection *set);
/* The same, but it does not look into the folder `output`, which need not exist. */
bool collection_list_around(operands paths, const char *output, collection *set);

/* For figures by finger: fails if a print's finger is not known, or two prints claim to be the same
 * impression. Prints with NIST's names may, as NIST publishes a capture at several resolutions. */
bool collection_check_fingers(const collection *set);
/* Fails on those too, for callers that would take them for mates. */
bool collection_check_captures(const collection *set);

/* The settings to load a print with: a manifest's resolution replaces any other. */
image_settings collection_settings(const print_entry *entry, const image_settings *settings);

/* Reads every print into memory. */
bool collection_load(collection *set, const image_settings *settings);

void collection_free(collection *set);

static inline bool prints_are_mates(const print_entry *a, const print_entry *b)
{
    return a->finger_index == b->finger_index;
}

static inline bool prints_are_one_capture(const print_entry *a, const print_entry *b)
{
    return prints_are_mates(a, b) && strcmp(a->impression, b->impression) == 0;
}

/* ---- grouping.c. Every figure by finger rests on the groups, so a report states them. */

/* Names each rule that was used, with its first print as an example. */
void grouping_print(FILE *stream, const collection *set);
/* Adds the array "grouped_by", with the names of those rules. */
void grouping_to_json(json_writer *json, const collection *set);

/* Whether a print is large enough to be expected to align with its mates. */
bool print_is_whole(const ridgez_image *page, const print_scale *scale);

/* Whole prints of one finger nearly always align. A group in which most pairs do not is probably of
 * several fingers, and if most groups are so, the rule that made them is wrong. Starts zeroed. */
typedef struct {
    size_t judged, apart; /* groups */
} grouping_check;

/* Counts a group by its pairs of whole prints, and by how many of those aligned. */
void grouping_check_add(grouping_check *check, uint64_t pairs, uint64_t aligned);
void grouping_check_warn(const grouping_check *check);

#endif
