/* Reading the files that are to be stored, and comparing them with entries. */
#ifndef RDZ_ARCHIVE_SOURCE_H
#define RDZ_ARCHIVE_SOURCE_H

#include "codec/archive/read/visit.h"
#include "lib/sys/access.h"

#include <sys/stat.h>

/* A source that is open. Failures are explained to its listener. */
typedef struct {
    const ridgez_source *source;
    rdz_listener listener;
    bool is_folder, is_link;
    const ridgez_image *image; /* if that is what it is */
    uint64_t size;             /* of a file, or of a link's target */
    ridgez_attributes attributes;
    int fd; /* or -1 */
    struct stat status;
    rdz_access access;                /* of a path */
    char target[RIDGEZ_MAX_NAME + 1]; /* of a link */
} rdz_input;

bool rdz_sources_valid(const ridgez_source *sources, size_t count);

/* Close the input even if this fails. */
ridgez_status rdz_input_open(rdz_input *input, rdz_task *task, const ridgez_source *source);
void rdz_input_close(rdz_input *input);

ridgez_status rdz_input_read(rdz_input *input, uint64_t position, uint8_t *data, size_t size);
/* Call after the last read. Fails if the file has changed since it was opened. */
ridgez_status rdz_input_confirm(rdz_input *input);

/* Reads all of a file that claims to be an image. RIDGEZ_ERROR_FORMAT if it does not. */
ridgez_status rdz_input_load_image_file(rdz_input *input, ridgez_buffer *file);

/* Whether the options ask for the image of a file, and not for its bytes. */
bool rdz_wants_image_only(const ridgez_archive_options *options);

/* Gives the source's image, binarized or stripped as the options say. RIDGEZ_ERROR_FORMAT if it is
 * no image. */
ridgez_status rdz_input_image(rdz_input *input, ridgez_image *image);

/* The same but for binarizing. Free the image even if this fails. */
ridgez_status rdz_input_unbinarized(rdz_input *input, ridgez_image *image);

/* Whether the entry of a visit holds what the input does. */
ridgez_status rdz_input_compare(rdz_input *input, const rdz_visit *visit, bool *same);

bool rdz_same_images(const ridgez_image *stored, const ridgez_image *image);
/* Compares the pixels of all pages, and nothing else. */
bool rdz_same_page_pixels(const ridgez_image *a, const ridgez_image *b);

/* Whether the present entries of two cursors hold the same. */
ridgez_status rdz_compare_entries(rdz_cursor *a, rdz_cursor *b, bool *same);

#endif
