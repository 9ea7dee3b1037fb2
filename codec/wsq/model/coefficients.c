/* Codes each coefficient by adaptive flags, in the context of the two before it. */
#include "codec/wsq/model/coefficients.h"

#include "codec/coder/symbols.h"

#include <stdlib.h>

struct wsq_model {
    unsigned number;
    ridgez_level level;
};

static const wsq_model models[] = {{2, RIDGEZ_LEVEL_FAST}, {3, RIDGEZ_LEVEL_DEFAULT}};

const wsq_model *rdz_wsq_model_at_level(ridgez_level level)
{
    return &models[level != RIDGEZ_LEVEL_FAST];
}

const wsq_model *rdz_wsq_model_numbered(unsigned number)
{
    return number == 2 || number == 3 ? &models[number - 2] : NULL;
}

unsigned rdz_wsq_model_number(const wsq_model *model)
{
    return model->number;
}

ridgez_level rdz_wsq_model_level(const wsq_model *model)
{
    return model->level;
}

size_t rdz_wsq_coefficient_count(const wsq_frame *frame)
{
    rdz_wsq_region regions[RDZ_WSQ_SUBBANDS];
    rdz_wsq_subbands((int)frame->width, (int)frame->height, regions);
    size_t count = 0;
    for (unsigned i = 0; i < RDZ_WSQ_SUBBANDS; i++)
        if (wsq_is_coded(frame, i))
            count += (size_t)regions[i].width * (size_t)regions[i].height;
    return count;
}

ridgez_status rdz_wsq_code_coefficients(rdz_coder *coder, const wsq_model *model,
                                        const wsq_frame *frame, const ridgez_monitor *monitor,
                                        int32_t *coefficients)
{
    (void)model;
    (void)monitor;
    rdz_flag flags[16][16] = {0};
    int32_t recent = 0;
    const size_t count = rdz_wsq_coefficient_count(frame);
    for (size_t i = 0; i < count; i++) {
        const int32_t actual = rdz_coder_encodes(coder) ? coefficients[i] : 0;
        rdz_flag *more = flags[rdz_min(recent / 16, 15)];
        int32_t size = 0;
        while (size < 16 && rdz_code_flag(coder, &more[size], abs(actual) > size))
            size++;
        if (size == 16)
            size += abs(rdz_code_signed(coder, abs(actual) - 16, 4));
        if (size > WSQ_MAX_COEFFICIENT || rdz_coder_failed(coder))
            return rdz_coder_encodes(coder) ? RIDGEZ_ERROR_MEMORY : RIDGEZ_ERROR_DAMAGED;
        coefficients[i] = size && rdz_code_bits(coder, actual < 0, 1) ? -size : size;
        recent += (64 * rdz_min(size, 16) - recent) / 4;
    }
    return RIDGEZ_OK;
}
