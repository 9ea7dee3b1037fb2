/* A threshold for each finger of a grey picture, by Otsu's method. */
#ifndef RDZ_BINARIZE_OTSU_H
#define RDZ_BINARIZE_OTSU_H

#include "lib/binarize/survey.h"

/* Makes a field of cells, in which each has the threshold of the nearest finger. `cells` is from
 * rdz_find_fingers; if it has no finger, the whole picture counts as one. */
ridgez_status rdz_find_thresholds(const rdz_survey *survey, const uint8_t *cells,
                                  rdz_field *thresholds);

#endif
