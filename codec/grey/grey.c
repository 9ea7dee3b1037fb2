/* The entry to the grey codec: it finds the model of a page, and runs it. */
#include "codec/grey/grey.h"

#include "codec/grey/network.h"
#include "codec/grey/payload.h"

enum {
    FIRST_MODEL = 16 /* the designs follow in their order */
};

static const ridgez_level levels[RDZ_GREY_DESIGNS] = {[RDZ_GREY_FAST] = RIDGEZ_LEVEL_FAST,
                                                      [RDZ_GREY_DEFAULT] = RIDGEZ_LEVEL_DEFAULT,
                                                      [RDZ_GREY_BEST] = RIDGEZ_LEVEL_BEST};

static bool level_of(unsigned model, ridgez_level *level)
{
    if (model - FIRST_MODEL >= RDZ_GREY_DESIGNS)
        return false;
    *level = levels[model - FIRST_MODEL];
    return true;
}

static void choose_model(const ridgez_options *options, rdz_coding *coding)
{
    for (unsigned design = 0; design < RDZ_GREY_DESIGNS; design++)
        if (levels[design] == options->level)
            coding->model = FIRST_MODEL + design;
}

static ridgez_status encode(const ridgez_image *page, const rdz_page_job *job,
                            const rdz_coding *coding, ridgez_buffer *payload)
{
    rdz_writer writer = {0};
    rdz_coder coder = rdz_encoder(&writer);
    rdz_warp warp = job->warp ? *job->warp : RDZ_IDENTITY_WARP;
    unsigned design = coding->model - FIRST_MODEL;
    ridgez_status status = rdz_grey_code_payload(&coder, design, rdz_grey_builtin_weights(design),
                                                 job, job->warp ? &warp : NULL, &page->raster);
    if (!status)
        status = rdz_writer_finish(&writer, payload);
    rdz_writer_free(&writer);
    return status;
}

static ridgez_status decode(const rdz_coding *coding, const rdz_page_job *job, ridgez_image *page)
{
    rdz_coder coder = rdz_decoder(coding->payload, coding->payload_size);
    rdz_warp warp = {0};
    unsigned design = coding->model - FIRST_MODEL;
    return rdz_grey_code_payload(&coder, design, rdz_grey_builtin_weights(design), job,
                                 coding->conditional ? &warp : NULL, &page->raster);
}

const rdz_codec rdz_grey_codec = {.kind = RIDGEZ_KIND_GREY,
                                  .level_of = level_of,
                                  .choose_model = choose_model,
                                  .encode = encode,
                                  .decode = decode};

ridgez_status rdz_grey_try_weights(const ridgez_raster *raster, unsigned design,
                                   const uint8_t *weights, size_t *size)
{
    rdz_writer writer = {0};
    rdz_coder coder = rdz_encoder(&writer);
    const rdz_page_job job = {.options = &(ridgez_options){0}};
    ridgez_status status = rdz_grey_code_payload(&coder, design, weights, &job, NULL, raster);
    *size = writer.size;
    rdz_writer_free(&writer);
    return status;
}
