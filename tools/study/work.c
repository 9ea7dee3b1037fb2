/* Trains and measures what the figures asked for. */
#include "tools/study/work.h"

#include "codec/model/builtin.h"
#include "lib/base/bytes.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/study/cache.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static void name_model(const model_spec *spec, bool built_in, char *name)
{
    static const char *const kinds[] = {"lut", "lr", "nn"};
    static const char *const binarizers[] = {"", "-ridge", "-otsu"};
    const recipe *model = &spec->model;
    int length = sprintf(name, "set%d%s-", spec->set + 1, binarizers[spec->binarizer]);
    if (built_in)
        sprintf(name + length, "ridgez");
    else if (model->match_radius)
        sprintf(name + length, "%s-match%d", model->strangers ? "control" : "channel",
                context_pixels(model->match_radius));
    else if (model->channel)
        sprintf(name + length, "channel");
    else
        sprintf(name + length, "%s%d%s", kinds[model->kind], context_pixels(model->radius),
                model->map ? "-omap" : "");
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
    name_model(&spec, false, own->name);
    return own;
}

const measurement *work_measurement(study *self, measure_spec spec)
{
    static const char *const lists[] = {"crop80", "crop120", "crop160", "mates", "strangers"};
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
    name_model(&spec.trained, built_in, own->name);
    sprintf(strchr(own->name, 0), spec.deform ? "-%s-r%d" : "-%s", lists[spec.crops], spec.deform);
    return own;
}

/* The part is the model's file and then its outcome. */
static ridgez_status fit(const study *self, const model_spec *spec, ridgez_buffer *part)
{
    const study_options *options = &self->options;
    const fit_plan plan = {options->seed, !options->full};
    ridgez_buffer file;
    fit_outcome outcome;
    ridgez_status status = paper_fit(self->sets[spec->set].prints + spec->binarizer, &spec->model,
                                     &plan, &file, &outcome);
    rdz_writer writer = {0};
    rdz_put_bytes(&writer, file.data, file.size);
    rdz_put_bytes(&writer, &outcome, sizeof outcome);
    ridgez_buffer_free(&file);
    ridgez_status written = rdz_writer_finish(&writer, part);
    return status && status != RIDGEZ_ERROR_NOT_FOUND ? status : written;
}

static bool train(void *context, size_t index, void *result)
{
    (void)result;
    const study *self = context;
    study_model *own = self->models + index;
    const cache_key key = {self->options.folder, own->name, {self->sets[own->spec.set].checksum}};
    bool cached = cache_load(&key, &own->file);
    if (!cached && !(check_status(own->name, fit(self, &own->spec, &own->file)) &&
                     cache_save(&key, own->file.data, own->file.size)))
        return false;
    detail(own->name, cached ? "taken from the cache" : "trained");
    own->file.size -= sizeof own->outcome;
    memcpy(&own->outcome, own->file.data + own->file.size, sizeof own->outcome);
    return !own->file.size ||
           check_status(own->name, ridgez_model_load(own->file.data, own->file.size, &own->model));
}

static uint32_t built_in_checksum(const crop_list *list)
{
    ridgez_model plain = {0}, channel = {0};
    rdz_builtin_model(RDZ_MODEL_DEFAULT, false, &plain);
    if (list->crops->paired)
        rdz_builtin_model(RDZ_MODEL_DEFAULT, true, &channel);
    return plain.checksum ^ channel.checksum;
}

static bool measure(void *context, size_t index, void *result)
{
    (void)result;
    const study *self = context;
    measurement *own = self->measurements + index;
    const data_set *set = self->sets + own->spec.trained.set;
    const crop_list *list = set->lists + own->spec.crops;
    const ridgez_model *model = own->model ? own->model->model : NULL;
    if (!list->count || (own->model && !model))
        return true;
    bool keep = self->options.keep_streams && own->spec.method != BY_ESTIMATE;
    const cache_key key = {self->options.folder,
                           own->name,
                           {set->checksum, model ? model->checksum : built_in_checksum(list),
                            (uint32_t)own->spec.method + METHODS * keep, (uint32_t)list->count}};
    ridgez_buffer part;
    bool good = cache_load(&key, &part);
    if (!good) {
        good = check_status(own->name, measure_crops(set->prints + own->spec.trained.binarizer,
                                                     list, &own->spec, model, keep, &part)) &&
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
    for (size_t i = 0; i < self->model_count; i++) {
        ridgez_buffer_free(&self->models[i].file);
        ridgez_model_free(self->models[i].model);
    }
    for (size_t i = 0; i < self->measurement_count; i++)
        free(self->measurements[i].samples);
    free(self->models);
    free(self->measurements);
}
