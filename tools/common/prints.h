/* A collection of prints, and which finger each shows. */
#ifndef TOOLS_PRINTS_H
#define TOOLS_PRINTS_H

#include "lib/ridgez_types.h"
#include "tools/common/load.h"

typedef struct {
    char *path;
    char *finger; /* the file's name without its extension and its last _NUMBER */
    ridgez_bitmap bitmap;
    bool held_out;
} print_entry;

/* In order of path, so the impressions of a finger in one folder stand together. */
typedef struct {
    print_entry *entries;
    size_t count;
} print_set;

/* Reads images, and folders of them to any depth. Fails if any file is not a print. */
bool prints_load(operands paths, const image_settings *settings, print_set *set);
void prints_free(print_set *set);

/* Holds out the fingers of a comma-separated list or, for NULL, a tenth of them by the seed.
 * A name is one finger in every folder, so no other copy of a held-out print is trained on. */
bool prints_hold_out(print_set *set, const char *fingers, uint64_t seed);

/* Collections come with notes and desktop litter beside the images. */
bool is_litter(const char *name);

/* Of the pixels and the split. */
uint32_t prints_checksum(const print_set *set);

/* Whether two prints are impressions of one finger in one folder. */
bool prints_are_mates(const print_entry *a, const print_entry *b);

#endif
