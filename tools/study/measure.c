/* Measures a list of crops by one of the three methods. */
#include "tools/study/work.h"

#include "lib/base/bytes.h"
#include "tools/paper/cost.h"

typedef struct {
    const paper_set *prints;
    const measure_spec *spec;
    const ridgez_model *model;
    rdz_engine engine;
    rdz_writer *streams; /* NULL unless they are kept */
} meter;

static void take_stream(const meter *self, const ridgez_buffer *stream, int kind, sample *found)
{
    found->stream_bytes[kind] = stream->size;
    if (self->streams)
        rdz_put_bytes(self->streams, stream->data, stream->size);
}

/* As a user of ridgez mi would have it: the crop is aligned afresh, stretch and all. */
static ridgez_status measure_mutual(const meter *self, const crop *cut, sample *found)
{
    static const double identity[6] = {1, 0, 0, 0, 1, 0};
    const double shifted[6] = {1, 0, -cut->left, 0, 1, -cut->top};
    bool pre_aligned = true;
    for (int i = 0; i < 6; i++)
        pre_aligned = pre_aligned && cut->to_y.m[i] == identity[i];
    ridgez_alignment known;
    const ridgez_options options = {.given = &self->prints->prints[cut->y].bitmap,
                                    .force = self->spec->crops == CROPS_STRANGERS,
                                    .alignment = pre_aligned ? &known : NULL};
    ridgez_image x = {0};
    ridgez_mi mi = {0};
    ridgez_buffer alone = {0}, given = {0};
    ridgez_status status = crop_cut(self->prints, cut, 0, &x.bitmap);
    if (!status && pre_aligned)
        status = ridgez_alignment_from_matrix(shifted, &known);
    if (!status)
        status =
            ridgez_measure_mi(&x, &options, &mi,
                              &(ridgez_mi_details){.stream_alone = &alone, .stream_given = &given});
    found->pixels = (double)mi.overlap_pixels;
    found->sums[BITS] = mi.bits_alone - mi.bits_given;
    found->sums[ALONE_BITS] = mi.bits_alone;
    take_stream(self, &alone, STREAM_ALONE, found);
    take_stream(self, &given, STREAM_GIVEN, found);
    ridgez_buffer_free(&alone);
    ridgez_buffer_free(&given);
    ridgez_image_free(&x);
    return status;
}

static ridgez_status measure_crop(const meter *self, const crop *cut, sample *found)
{
    const measure_spec *spec = self->spec;
    if (spec->method == BY_RIDGEZ && cut->paired)
        return measure_mutual(self, cut, found);
    crop_cost cost;
    ridgez_cost parts = {0};
    ridgez_buffer stream = {0};
    ridgez_status status =
        spec->method == BY_ESTIMATE
            ? crop_estimate(self->prints, cut, &self->engine, spec->deform, &cost, NULL)
            : crop_stream(self->prints, cut, self->model, spec->deform, &cost, &parts, &stream);
    found->pixels = cost.pixels;
    found->sums[BITS] = cost.bits;
    found->sums[MAP_BITS] = parts.map_bits;
    found->sums[HEADER_BITS] = 8 * (double)parts.header_bytes;
    take_stream(self, &stream, spec->trained.model.channel ? STREAM_GIVEN : STREAM_ALONE, found);
    ridgez_buffer_free(&stream);
    return status;
}

ridgez_status measure_crops(const paper_set *prints, const crop_list *list,
                            const measure_spec *spec, const ridgez_model *model, bool keep,
                            ridgez_buffer *result)
{
    rdz_writer samples = {0}, streams = {0};
    meter self = {prints, spec, model, .streams = keep ? &streams : NULL};
    ridgez_status status =
        spec->method == BY_ESTIMATE ? rdz_engine_create(&self.engine, model) : RIDGEZ_OK;
    for (const crop *cut = list->crops; !status && cut < list->crops + list->count; cut++) {
        sample found = {.finger = prints->prints[cut->x].finger};
        status = measure_crop(&self, cut, &found);
        rdz_put_bytes(&samples, &found, sizeof found);
    }
    rdz_put_bytes(&samples, streams.data, streams.size);
    samples.failed |= streams.failed;
    ridgez_status written = rdz_writer_finish(&samples, result);
    rdz_writer_free(&streams);
    rdz_engine_free(&self.engine);
    return status ? status : written;
}
