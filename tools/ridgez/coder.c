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

void coder_check_omap(coder *self, bool one_print)
{
    if (self->omap_path && self->omap == RIDGEZ_OMAP_AUTO)
        self->omap = RIDGEZ_OMAP_GIVEN;
    if (self->omap_path && self->omap != RIDGEZ_OMAP_GIVEN)
        usage_error("--omap-file goes only with --omap given");
    if (self->omap_path && !one_print)
        usage_error("--omap-file is the map of one print, so name only that print");
    if (self->omap == RIDGEZ_OMAP_GIVEN && self->given_path)
        usage_error("--given cannot be combined with a given orientation map");
}

bool check_coded_by_map(const coder *self, const file_monitor *watcher, ridgez_status status)
{
    if (status == RIDGEZ_ERROR_NEED_REFERENCE)
        return fail(watcher->file, "%s; name it with --omap-file", watcher->cause);
    if (status == RIDGEZ_ERROR_WRONG_REFERENCE && self->omap_path)
        return fail(watcher->file, "%s (--omap-file %s)", watcher->cause, self->omap_path);
    if (status == RIDGEZ_ERROR_NOT_BILEVEL)
        return fail(watcher->file, "%s; --binarize makes one of an image", watcher->cause);
    return check_monitored(watcher, status);
}

/* The library refuses the same, but for each file and without naming the options. */
static bool model_suits_omap(const coder *self)
{
    const ridgez_model *model = self->models.plain;
    const bool given = self->omap == RIDGEZ_OMAP_GIVEN;
    if (self->decodes || !model || ridgez_model_needs_map(model) == given)
        return true;
    if (given)
        return fail(NULL, "wrong model: --omap given needs one from ridgez-lab train --given-map");
    return fail(NULL, "wrong model: it reads a given orientation map, so it needs --omap given");
}

/* The options for prints, such as --binarize and --raw, do not apply to a map. */
static bool load_given_map(coder *self)
{
    if (!self->omap_path)
        return true;
    self->options.given_map = &self->given_map;
    const image_settings as_it_is = {.greys = true, .max_pixels = self->images.max_pixels};
    return load_print(self->omap_path, &as_it_is, &self->given_map);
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
    if (self->decodes)
        return true;
    if (self->given.kind != RIDGEZ_KIND_BILEVEL && !choose_binarizer(self))
        return false;
    return check_status(
        NULL, shared_page_create(&self->given, &self->options.binarizer, &self->reference));
}

bool coder_open(coder *self)
{
    if (!models_load(&self->models) || !model_suits_omap(self))
        return false;
    self->options = (ridgez_options){.max_pixels = self->images.max_pixels,
                                     .level = self->level,
                                     .omap = (ridgez_omap)self->omap,
                                     .deform = self->deform,
                                     .threads = jobs_thread_count(self->threads)};
    models_use(&self->models, &self->options);
    return check_status(NULL, ridgez_cache_create(&self->options.cache)) && load_given(self) &&
           load_given_map(self);
}

void coder_close(coder *self)
{
    models_free(&self->models);
    ridgez_cache_free(self->options.cache);
    shared_page_free(self->reference);
    self->reference = NULL;
    ridgez_image_free(&self->given);
    ridgez_image_free(&self->given_map);
    self->options = (ridgez_options){0};
}

bool coder_run(const coder *self, job_list jobs)
{
    jobs.threads = (int)self->options.threads;
    return jobs_run(&jobs);
}
