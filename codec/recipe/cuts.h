/* A CUT is a stretch of a file that another codec rebuilds, such as a WSQ image in a record. The
 * REST is the file without its cuts. A recipe then rebuilds only the rest. */
#ifndef RDZ_RECIPE_CUTS_H
#define RDZ_RECIPE_CUTS_H

#include <ridgez_types.h>

typedef struct {
    size_t offset, size;
} rdz_cut;

/* In the file's order, and without overlaps. Starts zeroed; free the items. */
typedef struct {
    rdz_cut *items;
    size_t count, capacity;
} rdz_cuts;

ridgez_status rdz_cuts_add(rdz_cuts *cuts, rdz_cut cut);

/* Copies the rest of a file. */
ridgez_status rdz_cuts_rest(const rdz_cuts *cuts, const uint8_t *file, size_t size,
                            ridgez_buffer *rest);

#endif
