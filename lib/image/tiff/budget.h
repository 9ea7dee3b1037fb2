/* Keeps the time that a TIFF takes in proportion to its size and its pixels.
 *
 * Any number of pages, strips or tags may point at the same bytes, and libtiff reads those again
 * for each. Writers do share a blank tile or a colour profile. But a long strip of padding that
 * every page shares would take quadratic time. So each page pays for the bytes that it points at,
 * before they are read. A sound file that shares nothing never runs out. */
#ifndef RDZ_TIFF_BUDGET_H
#define RDZ_TIFF_BUDGET_H

#include "lib/image/sink.h"
#include "lib/image/tiff/directory.h"

typedef struct {
    const rdz_tiff_index *index;
    rdz_remark *remark;
    uint64_t bytes_left;
} rdz_tiff_budget;

rdz_tiff_budget rdz_tiff_budget_for(const rdz_tiff_index *index, rdz_remark *remark);

/* Both give RIDGEZ_ERROR_UNSUPPORTED if the budget does not reach. */
ridgez_status rdz_tiff_pay_for_tags(rdz_tiff_budget *budget, uint64_t directory);
/* For the strips or tiles of a page whose size the sink has accepted. */
ridgez_status rdz_tiff_pay_for_strips(rdz_tiff_budget *budget, uint64_t directory,
                                      const rdz_layout *layout);

#endif
