/* The options of the subcommands on streams, and encoding by them. */
#include "tools/ridgez/coder.h"

#include "lib/ridgez_types.h"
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

void coder_check_level(const coder *self)
{
    if (self->model_path && self->level != RIDGEZ_LEVEL_DEFAULT)
        usage_error("--level picks a built-in model, which --model replaces; give one of them");
}

bool coder_open(coder *self)
{
    if (!load_model(self->model_path, &self->model) ||
        (self->given_path && !load_print(self->given_path, &self->images, &self->given))) {
        coder_close(self);
        return false;
    }
    self->options = (ridgez_options){.model = self->model,
                                     .given = self->given_path ? &self->given.bitmap : NULL,
                                     .max_pixels = self->images.max_pixels,
                                     .level = self->level,
                                     .omap = (ridgez_omap)self->omap,
                                     .deform = self->deform};
    return true;
}

void coder_close(coder *self)
{
    ridgez_model_free(self->model);
    self->model = NULL;
    ridgez_image_free(&self->given);
}

bool coder_run(coder *self, job_list jobs)
{
    jobs.threads = self->threads;
    bool done = coder_open(self) && jobs_run(&jobs);
    coder_close(self);
    return done;
}

bool encode_image(const char *name, const ridgez_image *image, const ridgez_options *options,
                  ridgez_buffer *stream)
{
    ridgez_status status = ridgez_compress(image, options, stream);
    if (status == RIDGEZ_ERROR_WRONG_MODEL)
        return fail(name, "wrong model: it codes one print given another, and needs --given");
    return check_status(name, status);
}

bool verify_stream(const char *name, const ridgez_buffer *stream, const ridgez_options *options,
                   const ridgez_image *image, ridgez_cost *cost)
{
    ridgez_image decoded;
    ridgez_status status = ridgez_measure(stream->data, stream->size, options, &decoded, cost);
    if (status != RIDGEZ_OK)
        return fail(name, "verification failed: %s", ridgez_status_text(status));
    bool equal = ridgez_image_equal(image, &decoded);
    ridgez_image_free(&decoded);
    return equal || fail(name, "verification failed: the stream decodes to another image");
}
