/* The part of a grey picture that shows fingers. */
#ifndef RDZ_BINARIZE_MASK_H
#define RDZ_BINARIZE_MASK_H

#include "lib/binarize/area.h"
#include "lib/binarize/survey.h"

/* Gives each cell of the survey its rdz_cell_kind. */
ridgez_status rdz_find_fingers(const rdz_survey *survey, uint8_t *cells);

#endif
