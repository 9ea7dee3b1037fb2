/* Measures a list of crops by one of the three methods. */
#include "tools/lab/study/work.h"

#include "lib/base/bytes.h"
#include "tools/lab/paper/model.h"

#include <stdlib.h>

typedef struct {
    const paper_set *prints;
    const measure_spec *spec;
    const paper_model *model;
    ridgez_options options;
    ridgez_print **analysed; /* each Y, once it has been met */
    rdz_writer *streams;     /* NULL unless they are kept */
} meter;

/* Frees the stream. */
static void take_stream(const meter *self, ridgez_buffer *stream, int kind, sample *found)
{
    found->stream_bytes[kind] = stream->size;
    if (self->streams)
        rdz_put_bytes(self->streams, stream->data, stream->size);
    ridgez_buffer_free(stream);
}

static bool is_identity(const rdz_affine *pose)
{
    const double *m = pose->m;
    return m[0] == 1 && m[1] == 0 && m[2] == 0 && m[3] == 0 && m[4] == 1 && m[5] == 0;
}

/* As ridgez mi --force does: the crop is aligned afresh, stretch and all, unless the prints came
 * aligned. Dropping a crop that does not align, or clamping one at 0, would inflate the mean. */
static ridgez_status measure_mutual(const meter *self, const crop *cut, sample *found)
{
    ridgez_options options = self->options;
    ridgez_image x = {0};
    ridgez_alignment known;
    ridgez_mi mi = {0};
    ridgez_buffer alone = {0}, given = {0};
    ridgez_print **y = self->analysed + cut->y;
    ridgez_status status = crop_cut(self->prints, cut, 0, &x.bitmap);
    if (!status && !*y)
        status =
            ridgez_print_create(&(ridgez_image){.bitmap = self->prints->prints[cut->y].bitmap}, y);
    if (!status && is_identity(&cut->to_y)) {
        rdz_affine pose = crop_pose(cut, 0);
        status = ridgez_alignment_from_matrix(pose.m, &known);
        options.alignment = &known;
    }
    options.given_print = *y;
    options.force = true;
    if (!status)
        status =
            ridgez_measure_mi(&x, &options, &mi,
                              &(ridgez_mi_details){.stream_alone = &alone, .stream_given = &given});
    found->pixels = (double)mi.overlap_pixels;
    found->sums[BITS] = mi.bits_alone - mi.bits_given;
    found->sums[ALONE_BITS] = mi.bits_alone;
    take_stream(self, &alone, STREAM_ALONE, found);
    take_stream(self, &given, STREAM_GIVEN, found);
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
            ? crop_estimate(self->prints, cut, self->model, spec->deform, &cost, NULL)
            : crop_stream(self->prints, cut, &self->options, &cost, &parts, &stream);
    found->pixels = cost.pixels;
    found->sums[BITS] = cost.bits;
    found->sums[MAP_BITS] = parts.map_bits;
    found->sums[HEADER_BITS] = 8 * (double)parts.header_bytes;
    bool given = self->model && self->model->design.channel;
    take_stream(self, &stream, given ? STREAM_GIVEN : STREAM_ALONE, found);
    return status;
}

static ridgez_status measure_all(const meter *self, const crop_list *list, ridgez_buffer *result)
{
    rdz_writer samples = {0};
    ridgez_status status = RIDGEZ_OK;
    for (const crop *cut = list->crops; !status && cut < list->crops + list->count; cut++) {
        sample found = {.finger = self->prints->prints[cut->x].finger};
        status = measure_crop(self, cut, &found);
        rdz_put_bytes(&samples, &found, sizeof found);
    }
    if (self->streams) {
        rdz_put_bytes(&samples, self->streams->data, self->streams->size);
        samples.failed |= self->streams->failed;
    }
    ridgez_status written = rdz_writer_finish(&samples, result);
    return status ? status : written;
}

ridgez_status measure_crops(const paper_set *prints, const crop_list *list,
                            const measure_spec *spec, const paper_model *model, ridgez_level level,
                            bool keep, ridgez_buffer *result)
{
    rdz_writer streams = {0};
    ridgez_model *coder = NULL;
    meter self = {prints, spec, model, .options.level = level, .streams = keep ? &streams : NULL};
    *result = (ridgez_buffer){0};
    self.analysed = (ridgez_print **)calloc(prints->count, sizeof(ridgez_print *));
    ridgez_status status =
        self.analysed ? ridgez_cache_create(&self.options.cache) : RIDGEZ_ERROR_MEMORY;
    if (!status && spec->method == BY_STREAMS) {
        status = ridgez_model_load(model->file.data, model->file.size, &coder);
        self.options.level = RIDGEZ_LEVEL_DEFAULT;
        self.options.model = coder;
        self.options.omap = RIDGEZ_OMAP_CODED;
        self.options.deform = spec->deform ? spec->deform : RIDGEZ_DEFORM_NONE;
    }
    if (!status)
        status = measure_all(&self, list, result);
    for (size_t i = 0; self.analysed && i < prints->count; i++)
        ridgez_print_free(self.analysed[i]);
    free((void *)self.analysed);
    ridgez_cache_free(self.options.cache);
    ridgez_model_free(coder);
    rdz_writer_free(&streams);
    return status;
}
