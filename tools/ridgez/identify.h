/* The parts of `ridgez identify`, which identify.c drives.
 *
 *     identify_gallery.c  reads a gallery from a folder, a manifest, an archive or one file
 *     identify_report.c   prints the matches, as a table or as JSON */
#ifndef TOOLS_RIDGEZ_IDENTIFY_H
#define TOOLS_RIDGEZ_IDENTIFY_H

#include "tools/ridgez/coder.h"
#include "tools/ridgez/region.h"

/* ---- identify_gallery.c */

/* Loads all pages of an image file or of a stream, and leaves their greys as they are. */
bool load_prints(const char *path, const coder *coding, const image_settings *settings,
                 ridgez_image *image);

/* Reports each print that cannot be read, goes on with the others, and then returns false. */
bool gallery_load(ridgez_gallery *gallery, const char *path, const coder *coding,
                  atomic_bool *has_greys);

/* Sets the flag if some page is not bi-level, and so will be binarized. */
void note_greys(const ridgez_image *image, atomic_bool *has_greys);

/* The name of a page of a file: that of the file, and ":N" if it has several. From malloc. */
char *page_name(const char *file, const ridgez_image *image, size_t number);

/* ---- identify_report.c */

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    bool as_json;
    const coder *coding;
    const char *gallery_path;
    size_t gallery_count;
    const ridgez_identify_options *options;
    atomic_bool has_greys; /* in the gallery or among the probes */

    json_writer json;
    size_t probes;
} identify_report;

void identify_report_begin(identify_report *report);
void identify_report_probe(identify_report *report, const char *name,
                           const ridgez_identification *found);
void identify_report_end(identify_report *report);

#endif
