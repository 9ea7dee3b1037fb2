/* What the subcommands that code or decode streams share.
 *
 *     coder.c        their options, and what those load: the models, the reference and the map
 *     stream_file.c  reads and decodes the file of a stream, and tells it from an archive */
#ifndef TOOLS_RIDGEZ_CODER_H
#define TOOLS_RIDGEZ_CODER_H

#include "tools/common/jobs.h"
#include "tools/common/load.h"
#include "tools/common/models.h"
#include "tools/ridgez/shared_page.h"

/* ---- coder.c */

#define STREAM_SUFFIX ".rdz"

/* Starts zeroed. Options fill the first part, and coder_open the rest. */
typedef struct {
    image_settings images;
    model_files models;
    const char *given_path, *omap_path;
    ridgez_level level;
    int omap, deform, threads;
    bool decodes; /* set by a subcommand that reads streams: a grey print then stays grey */

    ridgez_image given, given_map;
    shared_page *reference; /* of `given`, for a subcommand that encodes; otherwise null */
    ridgez_options options;
} coder;

/* Stores the value for ridgez_options.deform in an int. */
option_parser parse_deform;

#define OMAP_HELP                                                                                  \
    "code a map of a bi-level print's ridge orientation\n(default auto: none with "                \
    "the built-in models; with\na model file, coded if it saves bytes on a sample)"
/* The words are in the order of ridgez_omap. */
#define OPTION_OMAP(omap) OPTION_CHOICE(0, "omap", "auto|coded|none", omap, OMAP_HELP)
#define OPTION_OMAP_OR_GIVEN(omap)                                                                 \
    OPTION_CHOICE(0, "omap", "auto|coded|none|given", omap,                                        \
                  OMAP_HELP ";\ngiven: code by a fine map that the decoder has too")
#define OPTION_OMAP_FILE(path)                                                                     \
    OPTION_TEXT(0, "omap-file", "MAP", path,                                                       \
                "the given orientation map, as from ridgez omap;\ndecoding needs the same map")
/* A stream says whether it needs a map. Without this option, the --omap of a command line that was
 * copied from compress would pass for an abbreviation of --omap-file. */
#define OPTION_OMAP_IGNORED(unused)                                                                \
    OPTION_CHOICE(0, "omap", "given", unused, "has no effect, since a stream says what it needs")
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

/* Lets --omap-file stand for --omap given, and exits if a given map conflicts with other options.
 * A map's file suits only one print. */
void coder_check_omap(coder *self, bool one_print);

/* As check_monitored, for a call that coded by a given map. It names the option that helps. */
bool check_coded_by_map(const coder *self, const file_monitor *watcher, ridgez_status status);

bool coder_open(coder *self);
void coder_close(coder *self);

/* Runs jobs on the coder's threads. */
bool coder_run(const coder *self, job_list jobs);

/* ---- stream_file.c */

/* Knows an archive by its first bytes or, should they be lost, its name. It fails only if a regular
 * file cannot be read. */
bool probe_for_archive(const char *path, bool *is_archive);

/* The pixels of a stream's pages and of its WSQ images. */
static inline uint64_t stream_pixels(const ridgez_info *info)
{
    return info->pixels + info->wsq_pixels;
}

/* Reads a stream and checks its headers. Free the file with input_free. */
bool read_stream(const char *path, uint64_t max_pixels, input_file *file, ridgez_info *info);

/* Decodes to the image, or if that is NULL to the bytes of the file. */
bool decode_stream(const coder *coding, const input_file *file, const ridgez_info *info,
                   ridgez_image *image, ridgez_buffer *bytes);

#endif
