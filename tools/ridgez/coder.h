/* The options of the subcommands on streams, and encoding by them that reports its errors. */
#ifndef TOOLS_RIDGEZ_CODER_H
#define TOOLS_RIDGEZ_CODER_H

#include "tools/common/jobs.h"
#include "tools/common/level.h"
#include "tools/common/load.h"

#define STREAM_SUFFIX ".rdz"

/* Starts zeroed. Options fill the first part, and coder_open the rest. */
typedef struct {
    image_settings images;
    const char *model_path, *given_path;
    ridgez_level level;
    int omap, deform, threads;

    ridgez_model *model;
    ridgez_image given;
    ridgez_options options;
} coder;

/* Stores the value for ridgez_options.deform in an int. */
option_parser parse_deform;

#define OPTION_OMAP(omap)                                                                          \
    OPTION_CHOICE(                                                                                 \
        0, "omap", "auto|coded|none", omap,                                                        \
        "code a map of the ridge orientation\n(default auto: if it saves bytes, but none at\n"     \
        "levels fast and best or by another print)")
#define OPTION_DEFORM(deform)                                                                      \
    OPTION_CUSTOM(0, "deform", "R", parse_deform, OPTION_TARGET(deform, int),                      \
                  "search R pixels of Y for local deformation (0: none)")
#define OPTION_GIVEN(path)                                                                         \
    OPTION_TEXT(0, "given", "Y", path, "code by Y, another impression of the finger")

/* For commands that code prints alone, where a model file leaves --level nothing to choose. */
void coder_check_level(const coder *self);

bool coder_open(coder *self);
void coder_close(coder *self);

/* Opens the coder, runs the jobs on its threads, and closes it. */
bool coder_run(coder *self, job_list jobs);

bool encode_image(const char *name, const ridgez_image *image, const ridgez_options *options,
                  ridgez_buffer *stream);

/* Decodes the stream and compares it with the image that it was made from. */
bool verify_stream(const char *name, const ridgez_buffer *stream, const ridgez_options *options,
                   const ridgez_image *image, ridgez_cost *cost);

#endif
