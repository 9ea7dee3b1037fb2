/* Which pixels of a print are measured: --mask, --crop and --seed. */
#ifndef TOOLS_RIDGEZ_REGION_H
#define TOOLS_RIDGEZ_REGION_H

#include "tools/common/load.h"

#include <limits.h>

enum {
    DEFAULT_SEED = 1
};

/* Options fill all but `mask`, which starts zeroed. */
typedef struct {
    const char *mask_name; /* a file, "all", or NULL for the finger */
    int crop;              /* the side of the squares; 0 for whole prints */
    int seed;
    ridgez_image mask; /* from the file */
} region_choice;

#define OPTION_MASK(region)                                                                        \
    OPTION_TEXT(                                                                                   \
        0, "mask", "FILE|all", &(region)->mask_name,                                               \
        "count the pixels that are black in FILE, or all\npixels, in place of the finger's")
#define OPTION_CROP(side)                                                                          \
    OPTION_INT(0, "crop", "N", side, 1, RIDGEZ_MAX_SIDE,                                           \
               "use only a random square of N pixels a side,\nwhich lies on the finger")
#define OPTION_SEED(seed, help) OPTION_INT(0, "seed", "N", seed, 0, INT_MAX, help)

bool region_has_file(const region_choice *region);

/* Reads the mask's file, if there is one. Close the region even if this fails. */
bool region_open(region_choice *region, const image_settings *settings);
void region_close(region_choice *region);

/* Makes the mask for a page, or leaves it empty if none was asked for. Any thread may call. */
bool region_make_mask(const region_choice *region, const char *name, const ridgez_image *page,
                      ridgez_bitmap *mask);

/* Prints a sentence for a mask, and one for crops. */
void region_describe(const region_choice *region);
/* Adds "mask" and "crop_side". */
void region_to_json(json_writer *json, const region_choice *region);

/* For a square with a side of 0, the first prints nothing, and the second adds a "crop" of null. */
void square_print(ridgez_square square);
void square_to_json(json_writer *json, ridgez_square square);

#endif
