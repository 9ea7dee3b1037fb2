/* A data set, loaded, split by finger, aligned and cut into the crops that every model measures. */
#ifndef STUDY_DATA_SET_H
#define STUDY_DATA_SET_H

#include "tools/common/collection.h"
#include "tools/common/scale.h"
#include "tools/lab/paper/crop.h"
#include "tools/lab/study/published.h"

typedef struct {
    const char *folder; /* of the report */
    bool full, keep_streams, force;
    uint64_t seed;
    int identity, threads;
    int crop;           /* the one side of the probes; 0 for the usual sides */
    ridgez_level level; /* of the built-in models */
    image_settings images;
} study_options;

enum {
    BINARIZERS = 3,      /* those of BINARIZE_METHODS */
    PREVIEW_FINGERS = 5, /* of each half */
    PREVIEW_IMPRESSIONS = 8
};

/* All are of the test fingers. */
typedef enum {
    CROPS_80,
    CROPS_120,
    CROPS_160,
    CROPS_MATES, /* from here on, a list for each kind of pair */
    CROPS_CROPPED = CROPS_MATES + PAIRS_CROPPED,
    CROPS_STRANGERS = CROPS_MATES + PAIRS_STRANGERS,
    CROPS_STRANGERS_AT_IDENTITY, /* only at that pose does a sensor's pattern line up */
    CROP_LISTS
} crop_choice;

typedef struct {
    crop *crops;
    size_t count;
    int32_t side;
} crop_list;

typedef struct {
    char *name;
    bool in_depth; /* it is the first, which some figures are made for alone */
    collection files;
    const published_set *published; /* the paper's figures for its sensor, or NULL */
    size_t fingers[ROLE_TEST + 1];
    /* By binarizer, from the chosen one on; the others are read only in depth, and share the
     * first's areas and crops. */
    paper_set prints[BINARIZERS];
    bool grey, built_in_knows[ROLE_TEST + 1];
    print_scale scale; /* the mean */
    uint32_t checksum; /* of all that the results depend on */
    crop_list lists[CROP_LISTS];
} data_set;

/* Reads the prints, once `files` is listed. Free the set even after a failure. */
bool data_set_load(data_set *set, const study_options *options);
/* Aligns the pairs and picks the crops. */
bool data_set_cut(data_set *set, const study_options *options);
void data_set_free(data_set *set);

/* The name of the method behind prints[index]. */
const char *binarizer_name(const study_options *options, int index);

#endif
