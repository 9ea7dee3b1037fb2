/* The options that the subcommands on streams share. */
#include "tools/ridgez/coder.h"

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
        usage_error("--level picks a built-in model, which --model replaces; give one of them");
}

static bool load_unbinarized(const char *path, const image_settings *settings, bool one_page,
                             ridgez_image *image)
{
    image_settings as_it_is = *settings;
    as_it_is.binarize = false;
    as_it_is.greys = true;
    return (one_page ? load_print : load_image)(path, &as_it_is, image);
}

/* Frees the image if it fails. */
static bool binarize_if_asked(const char *path, const image_settings *settings, ridgez_image *image)
{
    if (!settings->binarize)
        return true;
    file_monitor watcher;
    ridgez_binarize_options options =
        binarize_options(settings, monitor_file(&watcher, input_name(path)));
    ridgez_image bilevel;
    ridgez_status status = ridgez_binarize(image, &options, &bilevel);
    ridgez_image_free(image);
    *image = bilevel;
    return check_monitored(&watcher, status);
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

/* The models may have seen a print in grey, or binarized as it is now. */
static bool was_seen(const ridgez_image *image)
{
    for (const ridgez_image *page = image; page; page = page->next)
        if (ridgez_seen_in_training(page))
            return true;
    return false;
}

static bool is_measurable(const coder *self, const char *name, const ridgez_image *image)
{
    for (const ridgez_image *page = image; page; page = page->next) {
        if (page->kind == RIDGEZ_KIND_COLOUR)
            return fail(name, "is in colour, and neither bi-level nor grey; use --binarize");
        if (page->kind == RIDGEZ_KIND_GREY && self->models.count)
            return fail(name, "is grey, and model files code bi-level prints; use --binarize");
    }
    return true;
}

bool coder_load(const coder *self, const char *path, const image_settings *settings, bool one_page,
                ridgez_image *image, bool *seen)
{
    if (!load_unbinarized(path, settings, one_page, image))
        return false;
    if (image->lossy)
        warning(input_name(path),
                "its format is lossy, so the figures are of a decoder's pixels and not a sensor's");
    *seen = was_seen(image);
    if (binarize_if_asked(path, settings, image) && is_measurable(self, input_name(path), image)) {
        *seen = *seen || (settings->binarize && was_seen(image));
        return true;
    }
    ridgez_image_free(image);
    return false;
}
