/* A data set, loaded, split by finger, aligned and cut into the crops that every model measures. */
#ifndef STUDY_DATA_SET_H
#define STUDY_DATA_SET_H

#include "tools/common/collection.h"
#include "tools/common/scale.h"
#include "tools/paper/crop.h"

typedef struct {
    const char *folder; /* of the report */
    bool full, keep_streams, force;
    uint64_t seed;
    int identity, threads;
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
    CROPS_MATES,
    CROPS_STRANGERS,
    CROP_LISTS
} crop_choice;

typedef struct {
    crop *crops;
    size_t count;
    int32_t side;
} crop_list;

typedef struct {
    char *name;
    bool in_depth;    /* it is the first, which some figures are made for alone */
    collection files; /* those in use, in step with the prints */
    size_t listed_prints, listed_fingers, fingers[ROLE_TEST + 1];
    /* By binarizer; the others are read only in depth, and share the first's areas and crops. */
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

/* Whether the built-in models were trained on the print whose pixels have this checksum. */
bool built_in_trained_on(uint32_t checksum);

#endif
