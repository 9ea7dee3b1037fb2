/* The one place where a checksum that a file holds is compared. */
#ifndef RDZ_CHECKSUM_H
#define RDZ_CHECKSUM_H

#include <stdbool.h>
#include <stdint.h>

/* A build for fuzzing accepts every checksum. Random changes would seldom get past one, though
 * anyone who crafts a file can, and the code behind it must be tested too. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define RDZ_IGNORE_CHECKSUMS true
#else
#define RDZ_IGNORE_CHECKSUMS false
#endif

static inline bool rdz_checksum_matches(uint64_t computed, uint64_t stored)
{
    return RDZ_IGNORE_CHECKSUMS || computed == stored;
}

#endif
