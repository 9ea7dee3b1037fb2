/* The two stages of a piece that come before its packing: rows.c and filter.c. Each has a model,
 * which starts zeroed and learns from piece to piece. */
#ifndef RDZ_RECIPE_STAGES_H
#define RDZ_RECIPE_STAGES_H

#include "codec/recipe/layout.h"

/* A pixel's value is what decides its samples in the file: its bit, or its grey. On a page with
 * alpha, the value also has a step of maxval + 1 for each degree of transparency. This gives the
 * number of values that a page can have. */
uint32_t rdz_count_values(const ridgez_image *page);

typedef struct {
    bool repeats_tile; /* the writer did not clear its buffer, so the previous tile shows */
    uint8_t fill;      /* otherwise it pads with this */
    rdz_flag holds;
} rdz_padding_model;

typedef struct {
    /* The table that gives the file's samples for each value. Each layout has its own. */
    uint8_t *known;    /* by value: whether it has been entered */
    uint16_t *samples; /* by value and channel */

    /* The straight line that predicts new entries. It passes through the first visible pixel's. */
    bool has_anchor;
    uint32_t anchor_value;
    int32_t anchor_grey;
    int32_t slopes[RDZ_MAX_CHANNELS];
    rdz_flag on_line;

    uint8_t *last_tile;           /* the rows of the previous piece, if the layout has tiles */
    rdz_padding_model padding[2]; /* by whether the whole byte is padding */
    rdz_flag row_holds, byte_holds[RDZ_MAX_CHANNELS];
} rdz_row_model;

/* Starts an empty table for a new layout. The flags keep what they have learnt. */
ridgez_status rdz_row_model_start(rdz_row_model *model, const ridgez_image *page,
                                  const rdz_piece_layout *layout);
void rdz_row_model_free(rdz_row_model *model);

/* A decoder fills the region's rows from its page. An encoder passes the actual
 * rows, unfiltered. */
ridgez_status rdz_code_rows(rdz_coder *coder, rdz_row_model *model, const rdz_region *region);

enum {
    RDZ_PNG_FILTERS = 5
};

typedef struct {
    rdz_flag is_chosen[RDZ_PNG_FILTERS][2]; /* by type, and by whether another costs the same */
} rdz_filter_model;

/* Filters the region's rows in place. */
ridgez_status rdz_code_filter(rdz_coder *coder, rdz_filter_model *model, const rdz_region *region);
/* For the encoder: undoes the filter of the rows that it has unpacked, in place. A PNG's rows keep
 * their filter types, which are the actual choices for rdz_code_filter. */
ridgez_status rdz_unfilter(const rdz_region *region);

#endif
