/* The given map: a fine orientation map that a page is coded by, and that its decoder must have
 * too.
 *
 * It stands where a reference would, so a missing or wrong one gives the same statuses. The stream
 * holds only its checksum, as a part (parts.h). */
#ifndef RDZ_STREAM_GIVEN_MAP_H
#define RDZ_STREAM_GIVEN_MAP_H

#include "codec/stream/parts.h"
#include "lib/print/omap.h"

/* Whether the options' map, mode, models and reference suit one another and the image, which is
 * NULL for a file that is kept as bytes. */
ridgez_status rdz_given_map_check(const ridgez_image *image, const ridgez_options *options);

/* Each reads the options' map for a page, and the caller frees `map` even after a failure. */

/* Also fills the part that names the map. */
ridgez_status rdz_given_map_for_encoding(const ridgez_image *page, const ridgez_options *options,
                                         rdz_omap *map, rdz_map_part *part);
/* The page need only have its size. */
ridgez_status rdz_given_map_for_decoding(const ridgez_image *page, const ridgez_options *options,
                                         const rdz_map_part *part, rdz_omap *map);

#endif
