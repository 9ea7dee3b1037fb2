/* Says how the prints were grouped into fingers, and warns if the groups look wrong. Every figure
 * by finger rests on them. */
#ifndef TOOLS_GROUPING_H
#define TOOLS_GROUPING_H

#include "tools/common/collection.h"
#include "tools/common/scale.h"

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
