/* What the subcommands that code or decode streams share.
 *
 *     coder.c        their options, and what those load: the models and the reference
 *     stream_file.c  reads and decodes the file of a stream, and tells it from an archive */
#ifndef TOOLS_RIDGEZ_CODER_H
#define TOOLS_RIDGEZ_CODER_H

#include "tools/common/jobs.h"
#include "tools/common/load.h"
#include "tools/common/models.h"

/* ---- coder.c */

#define STREAM_SUFFIX ".rdz"

/* Starts zeroed. Options fill the first part, and coder_open the rest. */
typedef struct {
    image_settings images;
    model_files models;
    const char *given_path;
    ridgez_level level;
    int omap, deform, threads;
    bool decodes; /* set by a subcommand that reads streams: a grey print then stays grey */

    ridgez_image given;
    ridgez_options options;
} coder;

/* Stores the value for ridgez_options.deform in an int. */
option_parser parse_deform;

#define OPTION_OMAP(omap)                                                                          \
    OPTION_CHOICE(0, "omap", "auto|coded|none", omap,                                              \
                  "code a map of a bi-level print's ridge orientation\n(default auto: none with "  \
                  "the built-in models; with\na model file, coded if it saves bytes on a sample)")
#define OPTION_DEFORM(deform)                                                                      \
    OPTION_CUSTOM(0, "deform", "R", parse_deform, OPTION_TARGET(deform, int),                      \
                  "follow the deformation of bi-level prints, by\nshifting Y locally up to R "     \
                  "pixels (0: not at all)")
#define OPTION_GIVEN(path)                                                                         \
    OPTION_TEXT(                                                                                   \
        0, "given", "Y", path,                                                                     \
        "use Y, another impression of the finger, as the\nreference; decoding needs the same Y")

/* Exits if model files leave --level nothing to choose. */
void coder_check_level(const coder *self, bool uses_channel);

bool coder_open(coder *self);
void coder_close(coder *self);

/* Runs jobs on the coder's threads. */
bool coder_run(const coder *self, job_list jobs);

/* ---- stream_file.c */

/* Knows an archive by its first bytes or, should they be lost, its name. It fails only if a regular
 * file cannot be read. */
bool probe_for_archive(const char *path, bool *is_archive);

/* Reads a stream and checks its headers. Free the file with input_free. */
bool read_stream(const char *path, uint64_t max_pixels, input_file *file, ridgez_info *info);

/* Decodes to the image, or if that is NULL to the bytes of the file. */
bool decode_stream(const coder *coding, const input_file *file, const ridgez_info *info,
                   ridgez_image *image, ridgez_buffer *bytes);

#endif
