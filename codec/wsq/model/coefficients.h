/* Codes the quantized coefficients of a WSQ image. */
#ifndef RDZ_WSQ_COEFFICIENTS_H
#define RDZ_WSQ_COEFFICIENTS_H

#include "codec/coder/coder.h"
#include "codec/wsq/frame.h"

#include <ridgez.h>

/* A built-in model. Its number is what a stream stores, and lies between 2 and 126. */
typedef struct wsq_model wsq_model;

const wsq_model *rdz_wsq_model_at_level(ridgez_level level);
const wsq_model *rdz_wsq_model_numbered(unsigned number); /* NULL if there is none */
unsigned rdz_wsq_model_number(const wsq_model *model);
ridgez_level rdz_wsq_model_level(const wsq_model *model);

/* How many coefficients the file has. */
size_t rdz_wsq_coefficient_count(const wsq_frame *frame);

/* Codes them in either direction. They lie in the file's order: the coded subbands one after the
 * other, each row by row. A decoder gives only values within WSQ_MAX_COEFFICIENT of 0, and stops
 * with RIDGEZ_ERROR_DAMAGED soon after its code runs out. The monitor may be NULL.
 *
 * Time and memory are in proportion to the frame's pixels, which the caller must have limited. */
ridgez_status rdz_wsq_code_coefficients(rdz_coder *coder, const wsq_model *model,
                                        const wsq_frame *frame, const ridgez_monitor *monitor,
                                        int32_t *coefficients);

#endif
