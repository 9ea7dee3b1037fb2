/* Checks that the groups of a collection really are fingers, by aligning a few of their prints. It
 * serves `entropy`, which aligns nothing otherwise. The sample has a fixed size, so the check costs
 * the same for any collection. */
#ifndef TOOLS_RIDGEZ_GROUP_SAMPLE_H
#define TOOLS_RIDGEZ_GROUP_SAMPLE_H

#include "tools/common/grouping.h"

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
