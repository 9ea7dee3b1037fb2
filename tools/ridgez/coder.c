/* The options that the subcommands on streams share. */
#include "tools/ridgez/coder.h"

#include "tools/common/load.h"
#include "tools/common/message.h"

void parse_deform(const option *spec, const char *value)
{
    option radius = *spec;
    radius.high = RIDGEZ_MAX_DEFORM;
    parse_int(&radius, value);
    int *deform = spec->target;
    if (*deform == 0)
        *deform = RIDGEZ_DEFORM_NONE;
}

void coder_check_level(const coder *self, bool uses_channel)
{
    if (self->models.count > (size_t)uses_channel && self->level != RIDGEZ_LEVEL_DEFAULT)
        usage_error("--level has no effect here, since --model replaces the built-in models; give "
                    "only one of the two options");
}

/* Chooses the binarizer's settings for a grey Y, which each bi-level stream will hold. With
 * --binarize all inputs are bi-level, so Y's print is drawn once, here. */
static bool choose_binarizer(coder *self)
{
    file_monitor watcher;
    const ridgez_binarize_options options =
        binarize_options(&self->images, monitor_file(&watcher, input_name(self->given_path)));
    ridgez_binarizer *binarizer = &self->options.binarizer;
    ridgez_status status = ridgez_binarizer_choose(&self->given, &options, binarizer);
    if (!status && self->images.binarize) {
        ridgez_image print = {.lossy = self->given.lossy};
        status = ridgez_binarizer_draw(&self->given, binarizer, options.monitor, &print.bitmap);
        ridgez_image_free(&self->given);
        self->given = print;
    }
    return check_monitored(&watcher, status);
}

static bool load_given(coder *self)
{
    if (!self->given_path)
        return true;
    self->options.given_page = &self->given;
    if (!load_unbinarized(self->given_path, &self->images, true, &self->given))
        return false;
    return self->decodes || self->given.kind == RIDGEZ_KIND_BILEVEL || choose_binarizer(self);
}

bool coder_open(coder *self)
{
    if (!models_load(&self->models))
        return false;
    self->options = (ridgez_options){.max_pixels = self->images.max_pixels,
                                     .level = self->level,
                                     .omap = (ridgez_omap)self->omap,
                                     .deform = self->deform};
    models_use(&self->models, &self->options);
    return check_status(NULL, ridgez_cache_create(&self->options.cache)) && load_given(self);
}

void coder_close(coder *self)
{
    models_free(&self->models);
    ridgez_cache_free(self->options.cache);
    ridgez_image_free(&self->given);
    self->options = (ridgez_options){0};
}

bool coder_run(const coder *self, job_list jobs)
{
    jobs.threads = self->threads;
    return jobs_run(&jobs);
}
