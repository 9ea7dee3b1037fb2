/* A recipe rebuilds the very bytes of a file from the pages that were read from it. So a stream can
 * code the pixels with an image codec, and still give back the PNG, TIFF or BMP that it was given.
 *
 * A recipe sees a file as pieces, which hold the pixels, and the skeleton, which is all the bytes
 * around them. It stores the skeleton, deflated. It does not store the pieces: it makes them again
 * from the pages, as the program that wrote the file did. That program is called the writer.
 * Wherever a writer has a choice, the recipe predicts it and stores only a correction, so the
 * pieces of a common writer cost a few dozen bytes.
 *
 *     recipe.c     makes, proves and runs a recipe
 *     find*.c      finds the pieces of each file format; only the encoder needs this
 *     cuts.c       takes out what another codec rebuilds, such as a record's WSQ images
 *     skeleton.c   stores the bytes around the pieces
 *     piece.c      takes a piece through its stages, which piece.h lists
 *     packings/    the ways in which files compress rows; packing.h tells how to add one
 *
 * The empty recipe, of no bytes, gives each page as a raw PBM or PGM with the shortest header.
 * "RECIPES" in ridgez(5) specifies the format. */
#ifndef RDZ_RECIPE_H
#define RDZ_RECIPE_H

#include "codec/recipe/cuts.h"

/* Makes a recipe for the file without its cuts, which may be NULL. It proves the recipe by running
 * it and comparing the result. RIDGEZ_ERROR_UNSUPPORTED if it finds none that is exact and worth
 * having. */
ridgez_status rdz_recipe_make(const uint8_t *file, size_t size, const rdz_cuts *cuts,
                              const ridgez_image *image, ridgez_buffer *recipe);

/* RIDGEZ_ERROR_DAMAGED unless the recipe gives exactly file_size bytes. This allocates that many,
 * so the caller must have checked the size against its own limits. */
ridgez_status rdz_recipe_run(const uint8_t *recipe, size_t recipe_size, const ridgez_image *image,
                             uint64_t file_size, ridgez_buffer *file);

/* The size of the file that the empty recipe gives. */
uint64_t rdz_recipe_plain_size(const ridgez_image *image);

#endif
