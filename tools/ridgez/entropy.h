/* The parts of `ridgez entropy`, which entropy.c drives.
 *
 *     entropy_report.c  adds up the figures, and prints them as a table or as JSON
 *     group_sample.c    checks that the groups of a collection really are fingers */
#ifndef TOOLS_RIDGEZ_ENTROPY_H
#define TOOLS_RIDGEZ_ENTROPY_H

#include "tools/common/collection.h"
#include "tools/common/scale.h"
#include "tools/ridgez/measured.h"
#include "tools/ridgez/region.h"

/* ---- entropy_report.c */

/* The figures of a page, a file, a finger or all files. Zero is the empty sum. */
typedef struct {
    uint64_t files;
    uint64_t seen_files; /* that the model was trained on */
    ridgez_recognition recognition;
    uint64_t pages, grey_pages, pixels, finger_pixels;
    uint64_t header_bytes, map_bytes, pixel_bytes;
    double map_bits, pixel_bits, finger_mm2;
    double outside_bits; /* of the pixels that a mask leaves out */
    print_scale scale;   /* of all the pages, unless they differ */
    bool scales_differ;
    uint64_t assumed_pages; /* whose resolution was assumed */
} tally;

void tally_add(tally *sum, const tally *part);

typedef struct {
    tally sum;
    uint32_t width, height; /* of the first page */
    unsigned map_block;
    ridgez_square crop;
    bool is_too_small; /* for the crop, so it was not measured */
} file_entropy;

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    bool as_json;
    const coder *coding;
    const region_choice *region;
    const collection *prints; /* to report by finger; otherwise NULL */

    json_writer json;
    tally total;
    size_t too_small;                  /* files that no crop fits on */
    tally *fingers;                    /* one for each finger of `prints` */
    double *numerators, *denominators; /* room for one rate of each finger */
} entropy_report;

/* Free the report even if this fails. */
bool entropy_report_begin(entropy_report *report);
/* With a collection, `index` is the file's place in it. */
void entropy_report_file(entropy_report *report, size_t index, const char *path,
                         const file_entropy *file);
void entropy_report_end(entropy_report *report, size_t files_given);
void entropy_report_free(entropy_report *report);

/* ---- group_sample.c. It aligns a few prints of a few groups, since `entropy` aligns nothing
 * otherwise. The sample has a fixed size, so the check costs the same for any collection. */

enum {
    SAMPLED_GROUPS = 5,
    SAMPLED_PRINTS = 3 /* of each group */
};

typedef struct {
    size_t count;
    size_t entries[SAMPLED_PRINTS];         /* indexes in the collection */
    ridgez_print *analyses[SAMPLED_PRINTS]; /* NULL unless the print was offered, and is whole */
} sampled_group;

/* Zero is the empty sample. */
typedef struct {
    size_t count;
    sampled_group groups[SAMPLED_GROUPS];
} group_sample;

/* Picks groups that have at least two captures, spread evenly over the collection. */
void group_sample_choose(group_sample *sample, const collection *set);

/* Analyses the page if its entry is in the sample. Threads may offer different entries at once. */
ridgez_status group_sample_offer(group_sample *sample, size_t entry, const ridgez_image *page,
                                 const print_scale *scale);

/* Aligns the prints of each group, warns if most groups fail, and frees the sample. */
ridgez_status group_sample_finish(group_sample *sample);

#endif
