/* The scale of a grey picture: its resolution over 500 ppi, in fixed point. */
#ifndef RDZ_BINARIZE_SCALE_H
#define RDZ_BINARIZE_SCALE_H

#include "lib/binarize/field.h"

/* 0 unless the resolution is one that a fingerprint sensor could have. */
int rdz_scale_of(const ridgez_resolution *resolution);

/* Measures the ridges' period, and changes the scale if it is plainly wrong for them. */
ridgez_status rdz_check_scale(const rdz_field *grey, int *scale);

#endif
