/* Says in a report how the prints were grouped into fingers, since every figure by finger rests on
 * that. */
#ifndef TOOLS_RIDGEZ_GROUPING_H
#define TOOLS_RIDGEZ_GROUPING_H

#include "tools/common/collection.h"

/* Names each rule that was used, with its first print as an example. */
void grouping_print(const collection *set);
/* Adds the array "grouped_by", with the names of those rules. */
void grouping_to_json(json_writer *json, const collection *set);

#endif
