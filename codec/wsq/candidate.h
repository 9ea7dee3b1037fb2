/* A CANDIDATE is a WSQ image that the encoder has found in a file, and may cut out. */
#ifndef RDZ_WSQ_CANDIDATE_H
#define RDZ_WSQ_CANDIDATE_H

#include "codec/recipe/cuts.h"
#include "codec/wsq/image.h"

typedef struct {
    rdz_cut place;
    const uint8_t *bytes;
    uint64_t pixels;
    rdz_wsq_file parsed; /* until it is recompressed */
    bool is_recompressed;
    ridgez_buffer code; /* after that; empty unless it saves bytes, and is proven */
} wsq_candidate;

/* Makes the candidate's code, unless that has been done. It depends on no other candidate. */
ridgez_status rdz_wsq_recompress(wsq_candidate *image, const wsq_model *model,
                                 const ridgez_monitor *monitor);

void rdz_wsq_candidate_free(wsq_candidate *image);

#endif
