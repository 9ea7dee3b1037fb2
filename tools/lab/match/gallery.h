/* A folder of prints, made ready to align. */
#ifndef MATCH_GALLERY_H
#define MATCH_GALLERY_H

#include "lib/align/align.h"
#include "tools/common/collection.h"

typedef struct {
    const print_entry *entry;
    size_t impression; /* its place among those of its finger, from 0 */
    ridgez_print *print;
} gallery_print;

typedef struct {
    const char *folder;
    int threads; /* for all work on it; 0 for one a core */
    collection files;
    gallery_print *prints;
    size_t count;
} gallery;

/* Takes the prints whose finger's name matches the glob pattern. Free it even after a failure. */
bool gallery_load(gallery *set, char *folder, const char *fingers, const image_settings *settings,
                  int threads);
void gallery_free(gallery *set);

#endif
