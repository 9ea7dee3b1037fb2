/* A recipe rebuilds the very bytes of a file from the pages that were read from it.
 *
 * The empty recipe gives each page as a raw PBM or PGM with the shortest header. */
#ifndef RDZ_RECIPE_H
#define RDZ_RECIPE_H

#include <ridgez_types.h>

/* Proves the recipe before it returns it. RIDGEZ_ERROR_UNSUPPORTED if it has none to offer. */
ridgez_status rdz_recipe_make(const uint8_t *file, size_t size, const ridgez_image *image,
                              ridgez_buffer *recipe);

/* Damaged unless the recipe gives exactly file_size bytes, which the caller has bounded. */
ridgez_status rdz_recipe_run(const uint8_t *recipe, size_t recipe_size, const ridgez_image *image,
                             uint64_t file_size, ridgez_buffer *file);

/* The size of the file that the empty recipe gives. */
uint64_t rdz_recipe_plain_size(const ridgez_image *image);

#endif
