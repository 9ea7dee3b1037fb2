/* Reading and writing image files in memory, and assertions on the outcome. */
#ifndef TEST_FILES_H
#define TEST_FILES_H

#include "lib/base/bitmap.h"
#include "lib/base/integer.h"
#include "tests/support/patterns.h"
#include <ridgez_image.h>

#include <criterion/criterion.h>
#include <string.h>

#define FILE_OF(literal) ((ridgez_buffer){(uint8_t *)(literal), sizeof(literal) - 1})

/* All that the monitor was told during the last try_read or try_write. */
extern char told[1024];

ridgez_status try_read(ridgez_buffer file, ridgez_read_options options, ridgez_image *image);
ridgez_status try_write(const ridgez_image *image, ridgez_format format, ridgez_buffer *file);
/* Where the bytes first are in the file, or NULL. */
uint8_t *find_bytes(ridgez_buffer file, ridgez_buffer bytes);

ridgez_image read_file(ridgez_buffer file);
ridgez_buffer write_file(const ridgez_image *image, ridgez_format format);
/* Writes the image, and reads it again. */
ridgez_image round_trip(const ridgez_image *image, ridgez_format format);

void expect_refusal(ridgez_buffer file, ridgez_status status, const char *words);
/* The file's list of images has one for each letter: r if it is read, d if it is damaged, u if it
 * is unsupported, l if it is over a limit, and s if it is skipped. The caller frees the list. */
ridgez_image_list read_list(ridgez_buffer file, ridgez_read_options options, const char *letters);
/* The same, with the default options, for a caller that needs no pages. */
void expect_list(ridgez_buffer file, const char *letters);
/* The file is read, but with a warning that has these words. */
void expect_warning(ridgez_buffer file, const char *words);
/* The file is one page of black and white, drawn as in "#./.#". */
void expect_pixels(ridgez_buffer file, const char *drawing);
/* The page is the picture of tests/support/records.h. */
void expect_sample_greys(const ridgez_image *page, int width, int height);
void expect_text(const ridgez_image *image, ridgez_buffer text);

#endif
