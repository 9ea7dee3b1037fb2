/* Trains and measures what the figures asked for. */
#include "tools/lab/study/work.h"

#include "codec/bilevel/model/builtin.h"
#include "lib/base/bytes.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/lab/study/folder.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static void name_recipe(const recipe *model, char *name)
{
    static const char *const kinds[] = {"lut", "lr", "nn"};
    static const char *const plain_maps[] = {"", "-omap", "-fullmap"};
    static const char *const channel_maps[] = {"-nomap", "", "-fullmap"};
    static const char *const pairs[] = {"channel", "channel-cropped", "control"};
    if (!model->channel) {
        sprintf(name, "%s%d%s", kinds[model->kind], context_pixels(model->radius),
                model->kind == KIND_LUT && !model->turned ? "-unturned" : plain_maps[model->map]);
        return;
    }
    name += sprintf(name, "%s%s", pairs[model->pairs], channel_maps[model->map]);
    if (model->match == MATCH_CENTRED)
        sprintf(name, "-centred");
    else if (model->match_radius)
        sprintf(name, "-match%d%s", context_pixels(model->match_radius),
                model->match == MATCH_WITH_PIXEL ? "-pixel" : "");
}

static void name_model(const study *self, const model_spec *spec, bool built_in, char *name)
{
    name += sprintf(name, "set%d-", spec->set + 1);
    if (spec->binarizer)
        name += sprintf(name, "%s-", binarizer_name(&self->options, spec->binarizer));
    if (built_in)
        sprintf(name, "ridgez");
    else
        name_recipe(&spec->model, name);
}

const study_model *work_model(study *self, model_spec spec)
{
    study_model *own = self->models;
    for (; own < self->models + self->model_count; own++)
        if (memcmp(&own->spec, &spec, sizeof spec) == 0)
            return own;
    assert(self->model_count < (size_t)self->set_count * MAX_PARTS_PER_SET);
    self->model_count++;
    own->spec = spec;
    name_model(self, &spec, false, own->name);
    return own;
}

const measurement *work_measurement(study *self, measure_spec spec)
{
    static const char *const lists[] = {"crop80",  "crop120",   "crop160",           "mates",
                                        "cropped", "strangers", "strangers-identity"};
    bool built_in = spec.method == BY_RIDGEZ;
    if (built_in)
        spec.trained.model = (recipe){0};
    measurement *own = self->measurements;
    for (; own < self->measurements + self->measurement_count; own++)
        if (memcmp(&own->spec, &spec, sizeof spec) == 0)
            return own;
    assert(self->measurement_count < (size_t)self->set_count * MAX_PARTS_PER_SET);
    self->measurement_count++;
    *own = (measurement){.spec = spec, .model = built_in ? NULL : work_model(self, spec.trained)};
    name_model(self, &spec.trained, built_in, own->name);
    sprintf(strchr(own->name, 0), spec.deform ? "-%s-r%d" : "-%s", lists[spec.crops], spec.deform);
    return own;
}

/* The part is the model's weights, its outcome and its file; or empty, if it could not be made. */
static ridgez_status fit(const study *self, const model_spec *spec, ridgez_buffer *part)
{
    const study_options *options = &self->options;
    const fit_plan plan = {options->seed, !options->full};
    paper_model model;
    ridgez_status status =
        paper_fit(self->sets[spec->set].prints + spec->binarizer, &spec->model, &plan, &model);
    rdz_writer writer = {0};
    if (!status) {
        rdz_put_bytes(&writer, model.net.parameters, model.net.size * sizeof(float));
        rdz_put_bytes(&writer, &model.outcome, sizeof model.outcome);
        rdz_put_bytes(&writer, model.file.data, model.file.size);
    }
    paper_model_free(&model);
    ridgez_status written = rdz_writer_finish(&writer, part);
    return status && status != RIDGEZ_ERROR_NOT_FOUND ? status : written;
}

/* It takes the part's memory for the model's file. */
static ridgez_status unpack(study_model *own, ridgez_buffer part)
{
    paper_model *model = &own->model;
    ridgez_status status = paper_model_create(model, &own->spec.model, 0);
    size_t weights = model->net.size * sizeof(float), head = weights + sizeof model->outcome;
    own->made = !status && part.size >= head;
    model->file = (ridgez_buffer){part.data, own->made ? part.size - head : 0};
    if (own->made) {
        memcpy(model->net.parameters, part.data, weights);
        memcpy(&model->outcome, part.data + weights, sizeof model->outcome);
        memmove(part.data, part.data + head, model->file.size);
    }
    return status;
}

static bool train(void *context, size_t index, void *result)
{
    (void)result;
    const study *self = context;
    study_model *own = self->models + index;
    const cache_key key = {self->options.folder, own->name, {self->sets[own->spec.set].checksum}};
    ridgez_buffer part;
    bool cached = cache_load(&key, &part);
    bool good = cached || (check_status(own->name, fit(self, &own->spec, &part)) &&
                           cache_save(&key, part.data, part.size));
    detail(own->name, cached ? "taken from the cache" : "trained");
    return check_status(own->name, unpack(own, part)) && good;
}

static uint32_t level_checksum(ridgez_level level, bool channel)
{
    ridgez_model model = {0};
    rdz_builtin_parse(rdz_builtin_by_level(level, channel), &model);
    return model.checksum;
}

/* Two levels may share a network, so the level counts too. */
static uint32_t weights_checksum(const paper_model *model, ridgez_level level)
{
    if (!model)
        return level + (level_checksum(level, false) ^ level_checksum(level, true));
    return (uint32_t)crc32_z(0, (const Bytef *)model->net.parameters,
                             model->net.size * sizeof(float));
}

static bool measure(void *context, size_t index, void *result)
{
    (void)result;
    const study *self = context;
    measurement *own = self->measurements + index;
    const data_set *set = self->sets + own->spec.trained.set;
    const crop_list *list = set->lists + own->spec.crops;
    const paper_model *model = own->model ? &own->model->model : NULL;
    ridgez_level level = self->options.level;
    if (!list->count || (own->model && !own->model->made))
        return true;
    bool keep = self->options.keep_streams && own->spec.method != BY_ESTIMATE;
    const cache_key key = {self->options.folder,
                           own->name,
                           {set->checksum, weights_checksum(model, level),
                            (uint32_t)own->spec.method + METHODS * keep, (uint32_t)list->count}};
    ridgez_buffer part;
    bool good = cache_load(&key, &part);
    if (!good) {
        good =
            check_status(own->name, measure_crops(set->prints + own->spec.trained.binarizer, list,
                                                  &own->spec, model, level, keep, &part)) &&
            cache_save(&key, part.data, part.size);
        detail(own->name, "measured");
    }
    own->samples = (sample *)part.data;
    own->count = good ? list->count : 0;
    return good;
}

bool work_train(study *self)
{
    int threads = self->options.threads;
    return jobs_run(&(job_list){self->model_count, threads, "training", self, 0, train, NULL});
}

bool work_measure(study *self)
{
    int threads = self->options.threads;
    return jobs_run(
        &(job_list){self->measurement_count, threads, "measuring", self, 0, measure, NULL});
}

void work_free(study *self)
{
    for (size_t i = 0; i < self->model_count; i++)
        paper_model_free(&self->models[i].model);
    for (size_t i = 0; i < self->measurement_count; i++)
        free(self->measurements[i].samples);
    probes_free(&self->probes);
    free(self->models);
    free(self->measurements);
}
