/* Codes how many coefficients each scan of a WSQ image has, and how it is padded. */
#include "codec/wsq/image.h"

/* The subband before which each of the FBI's three blocks ends. */
static const uint8_t usual_block_ends[] = {19, 52, RDZ_WSQ_SUBBANDS};

typedef struct {
    rdz_coder *coder;
    uint32_t starts[RDZ_WSQ_SUBBANDS + 1];
    uint32_t position;       /* among the coefficients */
    uint32_t previous_count; /* of those in the scan before */
    size_t next_block;       /* an index in usual_block_ends */
    uint32_t usual_end;      /* of the current block */
    rdz_flag has_usual_count[2], has_usual_padding;
} scans;

/* Any block after the third is predicted to take all that is left, as the third is. */
static void start_block(scans *self)
{
    self->usual_end = self->starts[usual_block_ends[self->next_block]];
    if (self->next_block + 1 < RDZ_COUNT(usual_block_ends))
        self->next_block++;
}

/* Restart markers usually come at even intervals. */
static uint32_t predict_count(const scans *self, bool restart_follows)
{
    if (restart_follows)
        return self->previous_count;
    return self->usual_end > self->position ? self->usual_end - self->position : 0;
}

/* The standard pads with ones, and only up to the end of a byte. */
static void code_padding(scans *self, const rdz_wsq_scan *actual, rdz_wsq_scan *scan)
{
    scan->padding = UINT8_MAX;
    const bool is_usual = actual->padding == UINT8_MAX && !actual->has_spare_byte;
    if (rdz_code_flag(self->coder, &self->has_usual_padding, is_usual))
        return;
    scan->has_spare_byte = rdz_code_bits(self->coder, actual->has_spare_byte, 1);
    scan->padding = (uint8_t)rdz_code_bits(self->coder, actual->padding, 8);
}

ridgez_status rdz_wsq_code_scans(wsq_job *job)
{
    scans self = {.coder = &job->coder,
                  .has_usual_count = {wsq_likely_flag(), wsq_likely_flag()},
                  .has_usual_padding = wsq_likely_flag()};
    rdz_wsq_subband_starts(&job->built.frame, self.starts);
    const uint32_t total = self.starts[RDZ_WSQ_SUBBANDS];
    rdz_wsq_segment *segments = job->built.segments.items;
    for (size_t i = 0; i < job->built.segments.count; i++) {
        if (!rdz_wsq_has_scan(&segments[i]))
            continue;
        if (segments[i].marker == RDZ_WSQ_START_OF_BLOCK)
            start_block(&self);
        const rdz_wsq_scan actual = wsq_actual_segment(job, i).scan;
        /* The last segment is the end of the image, so one follows every scan. */
        const bool restart_follows = rdz_wsq_is_restart(segments[i + 1].marker);
        const uint32_t count =
            rdz_correct_number(self.coder, &self.has_usual_count[restart_follows],
                               actual.coefficient_count, predict_count(&self, restart_follows));
        if (count > total - self.position)
            return RIDGEZ_ERROR_DAMAGED;
        segments[i].scan.coefficient_count = count;
        self.position += count;
        self.previous_count = count;
        code_padding(&self, &actual, &segments[i].scan);
    }
    return self.position == total ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED;
}
