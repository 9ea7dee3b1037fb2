/* Loading images, with the options that bear on them. Any thread may call. */
#ifndef TOOLS_LOAD_H
#define TOOLS_LOAD_H

#include "tools/common/command_line.h"
#include "tools/common/input.h"
#include "tools/common/json.h"
#include "tools/common/message.h"

#include <ridgez.h>
#include <stdatomic.h>

/* Zero is the default of every member. */
typedef struct {
    bool greys;            /* grey and colour pages are wanted; else they are an error */
    bool binarize;         /* a grey image; a bi-level one is never changed */
    int method;            /* an index into BINARIZE_METHODS */
    bool no_mask, invert;  /* for binarizing */
    ridgez_resolution ppi; /* replaces the file's resolution, if it has a unit */
    uint32_t raw_width, raw_height;
    bool strip;
    uint64_t max_pixels;
    /* If this is null, a file with an image that cannot be read is refused. Otherwise the image is
     * reported and left out, and this is set: the command must then exit with a failure. */
    atomic_bool *left_out;
} image_settings;

#define BINARIZE_METHODS "local|ridge|otsu"

option_parser parse_binarize, parse_ppi, parse_raw;

/* Each takes a pointer to image_settings. */
#define OPTION_BINARIZE(settings)                                                                  \
    {                                                                                              \
        .name = "binarize", .argument = BINARIZE_METHODS, .parse = parse_binarize,                 \
        .target = OPTION_TARGET(settings, image_settings),                                         \
        .help = "make grey images bi-level, which discards their\ngreys (default method: local)",  \
        .implied = "local"                                                                         \
    }
#define OPTION_NO_MASK(settings)                                                                   \
    OPTION_FLAG(0, "no-mask", &(settings)->no_mask, "binarize the whole page, not only the fingers")
#define OPTION_INVERT(settings)                                                                    \
    OPTION_FLAG(0, "invert", &(settings)->invert, "binarize light ridges on a dark background")
#define OPTION_RAW(settings)                                                                       \
    OPTION_CUSTOM(0, "raw", "WxH", parse_raw, OPTION_TARGET(settings, image_settings),             \
                  "read files of W x H bytes as 8-bit pixels")
#define OPTION_PPI(settings)                                                                       \
    OPTION_CUSTOM(0, "ppi", "N|XxY", parse_ppi, &(settings)->ppi,                                  \
                  "use this resolution in place of the file's")
#define OPTION_STRIP(settings) OPTION_FLAG(0, "strip", &(settings)->strip, "drop descriptive text")
#define OPTION_MAX_PIXELS(settings)                                                                \
    OPTION_UINT64(0, "max-pixels", "N", &(settings)->max_pixels, 1,                                \
                  "refuse images of over N pixels (default 256Mi)")
/* For a command that reads prints and keeps no text, so that --strip would mean nothing. */
#define PRINT_OPTIONS(settings)                                                                    \
    OPTION_BINARIZE(settings), OPTION_NO_MASK(settings), OPTION_INVERT(settings),                  \
        OPTION_RAW(settings), OPTION_PPI(settings), OPTION_MAX_PIXELS(settings)
#define IMAGE_OPTIONS(settings)                                                                    \
    OPTION_BINARIZE(settings), OPTION_NO_MASK(settings), OPTION_INVERT(settings),                  \
        OPTION_RAW(settings), OPTION_PPI(settings), OPTION_STRIP(settings),                        \
        OPTION_MAX_PIXELS(settings)

/* The settings as the library takes them. */
ridgez_read_options read_options(const image_settings *settings, const ridgez_monitor *monitor);
ridgez_binarize_options binarize_options(const image_settings *settings,
                                         const ridgez_monitor *monitor);

/* As check_monitored, for a call that read the file as an image. It names an option that helps. */
bool check_image_read(const file_monitor *monitor, const input_file *file, ridgez_status status);

/* Unless a file has that very name, "FILE:N" stands for the Nth image of FILE. Returns N, or 0 for
 * any other path, and sets the length of the file's name. */
size_t picked_page(const char *path, size_t *length);

/* Reads every page of a file or of "-", or the one that is picked. Free it with ridgez_image_free.
 */
bool load_image(const char *path, const image_settings *settings, ridgez_image *image);
/* The same, but refuses a file of several pages. */
bool load_print(const char *path, const image_settings *settings, ridgez_image *image);

/* Loading and binarizing as two steps, for callers that need to see the greys first. The first
 * is as load_print if `one_page`, and otherwise as load_image, but pages of any kind stay as
 * they are. */
bool load_unbinarized(const char *path, const image_settings *settings, bool one_page,
                      ridgez_image *image);
/* Replaces the image, if the settings ask for it. Frees the image if that fails. */
bool binarize_if_asked(const char *path, const image_settings *settings, ridgez_image *image);

/* The two steps of load_image, for callers that need the file's status. */
bool read_image_file(const char *path, const image_settings *settings, input_file *file);
bool parse_image(const input_file *file, const image_settings *settings, ridgez_image *image);

/* The second step of load_print. `picked` is as from picked_page. */
bool parse_print(const input_file *file, const image_settings *settings, size_t picked,
                 ridgez_image *image);

/* For callers that take a file's images one by one. It binarizes none, and applies --ppi and
 * --strip. `picked` is the number of an image that must exist, or 0. Free the list with
 * ridgez_image_list_free. */
bool list_images(const input_file *file, const image_settings *settings, size_t picked,
                 ridgez_image_list *list);
/* Fails, naming the image, if the one of this number could not be read. Unless it was picked, the
 * caller checks them all, and images in a row that fail alike get one message. */
bool check_listed_image(const input_file *file, const ridgez_image_list *list, size_t number,
                        bool picked);

size_t count_pages(const ridgez_image *image);

/* Applies --ppi and --strip to every page. */
void apply_image_settings(const image_settings *settings, ridgez_image *image);

/* Adds "binarizer": null, or its method; and its options if it ran. */
void binarizer_to_json(json_writer *json, const image_settings *settings);

#endif
