/* Image files in memory, known by their content. Programs include ridgez.h. */
#ifndef RIDGEZ_IMAGE_H
#define RIDGEZ_IMAGE_H

#include "ridgez_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How many of a file's first bytes tell its format. */
#define RIDGEZ_SIGNATURE_SIZE 64

/* The format that a file claims by its first bytes, or RIDGEZ_FORMAT_UNKNOWN. */
ridgez_format ridgez_format_detect(const uint8_t *data, size_t size);
/* "png", "pbm", "plain-pbm" and so on. */
const char *ridgez_format_name(ridgez_format format);
/* Without the dot. */
const char *ridgez_format_extension(ridgez_format format);
/* From a name or an extension in any case; RIDGEZ_FORMAT_UNKNOWN if it is neither. */
ridgez_format ridgez_format_parse(const char *name);
/* False for a format that is only read, such as WSQ. */
bool ridgez_format_writable(ridgez_format format);

/* Zero is the default of every member, and a null pointer stands for all defaults. */
typedef struct {
    uint64_t max_pixels; /* over all pages; 0 for RIDGEZ_DEFAULT_MAX_PIXELS */
    const ridgez_monitor *monitor;
    bool bilevel_only; /* stop at a page's third value, with RIDGEZ_ERROR_NOT_BILEVEL */
    bool no_colour;    /* stop in the same way at a page that needs colour or alpha */
    /* Pass over the images that would be `lossy` pages, without decoding them.
     * RIDGEZ_ERROR_NOT_FOUND if the file has no other. */
    bool skip_lossy;
    /* A file that is in no known format, and has exactly width times height bytes, is read as 8-bit
     * pixels with 0 for black. */
    uint32_t raw_width, raw_height;
    uint64_t reserved[5];
} ridgez_read_options;

/* Reads every image of a file as a page, or fails. A page of at most two values is bi-level, and
 * the darker one is its ink. Any other page is grey if its visible pixels are greys or tints,
 * however the file stores them. Samples keep the file's scale. */
ridgez_status ridgez_image_read(const uint8_t *data, size_t size,
                                const ridgez_read_options *options, ridgez_image *image);

/* One image of a file: its page, or the reason why it has none. */
typedef struct {
    ridgez_status status; /* RIDGEZ_ERROR_NOT_FOUND if skip_lossy passed over it */
    char *cause;          /* in words, unless the status is RIDGEZ_OK; it may quote the file */
    ridgez_image page;    /* its `next` is null */
    uint64_t reserved[2];
} ridgez_listed_image;

/* Image number N of a file is images[N - 1], whether or not the images before it can be read. */
typedef struct {
    ridgez_listed_image *images;
    size_t count;
} ridgez_image_list;

/* Like ridgez_image_read, but an image that is damaged, unsupported or over a limit does not fail
 * the call. It keeps its place in the list, so check the status of each. */
ridgez_status ridgez_image_read_list(const uint8_t *data, size_t size,
                                     const ridgez_read_options *options, ridgez_image_list *list);
/* Frees every page and cause, and zeroes the list. To keep a page, copy it and zero the original.
 */
void ridgez_image_list_free(ridgez_image_list *list);

/* Writes every page. RIDGEZ_ERROR_UNSUPPORTED if the format is only read, or cannot hold the pages
 * or their colours. If it cannot hold the resolution or the text, the monitor gets a warning. */
ridgez_status ridgez_image_write(const ridgez_image *image, ridgez_format format,
                                 const ridgez_monitor *monitor, ridgez_buffer *file);

#ifdef __cplusplus
}
#endif

#endif
