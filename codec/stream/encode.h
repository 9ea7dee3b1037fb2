/* The two halves of coding a print given another: finding the warp, and coding with it. */
#ifndef RDZ_ENCODE_H
#define RDZ_ENCODE_H

#include "codec/ridgez.h"
#include "lib/warp/warp.h"

#include <stdbool.h>

/* The best warp of `given` onto the first page, however poor, and whether the two align. */
ridgez_status rdz_find_warp(const ridgez_image *image, const ridgez_bitmap *given, rdz_warp *warp,
                            bool *aligned);

/* Codes the first page given options->given, whether or not that saves bytes. With a NULL warp it
 * writes a plain stream. options->model stands in for the built-in model of its own kind. */
ridgez_status rdz_compress_warped(const ridgez_image *image, const ridgez_options *options,
                                  const rdz_warp *warp, ridgez_buffer *stream);

#endif
