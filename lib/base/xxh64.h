/* XXH64, a fast 64-bit checksum, with the seed 0. ridgez(5) specifies it.
 *
 * Unlike a CRC it is not linear. So it also tells apart files that hold CRCs of their own, as PNGs
 * do. It guards against accidents only: somebody who tries can make two inputs with one sum. */
#ifndef RDZ_XXH64_H
#define RDZ_XXH64_H

#include <stddef.h>
#include <stdint.h>

enum {
    RDZ_XXH64_LANES = 4,
    RDZ_XXH64_STRIPE = RDZ_XXH64_LANES * sizeof(uint64_t)
};

/* The sum of bytes that come in pieces. */
typedef struct {
    uint64_t size; /* of all pieces so far */
    uint64_t lanes[RDZ_XXH64_LANES];
    uint8_t rest[RDZ_XXH64_STRIPE]; /* the bytes after the last whole stripe */
} rdz_xxh64;

void rdz_xxh64_start(rdz_xxh64 *state);
void rdz_xxh64_add(rdz_xxh64 *state, const uint8_t *data, size_t size);
/* The sum of the bytes so far. More may still be added. */
uint64_t rdz_xxh64_sum(const rdz_xxh64 *state);

#endif
