/* Which writers may have made a zlib stream. Only the encoder asks. */
#ifndef RDZ_DEFLATE_GUESS_H
#define RDZ_DEFLATE_GUESS_H

#include "codec/recipe/deflate/matcher.h"

enum {
    RDZ_MAX_GUESSES = 3 * RDZ_DEFLATE_WRITERS
};

/* Lists writers with their options for a valid stream, and gives their number. The first `likely`
 * of them would state the level that its header does. Every writer follows once more. */
size_t rdz_guess_writers(const uint8_t *stream, size_t size, uint32_t writers[RDZ_MAX_GUESSES],
                         size_t *likely);

#endif
