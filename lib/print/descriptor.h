/* A print's descriptor: about 250 bytes by which to shortlist its mates without aligning anything.
 *
 * It is a Bloom filter of the shapes of the print's pairs of nearby minutiae. A pair is measured
 * from its first minutia, so it needs no core or centre, and it survives shifts, turns, negation
 * and cropping. Its measures are quantized and hashed to one bit. Mates share many pairs, and
 * therefore more bits than chance would give. */
#ifndef RDZ_DESCRIPTOR_H
#define RDZ_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

struct rdz_ridge_map;
struct rdz_minutiae;

enum {
    RDZ_DESCRIPTOR_BITS = 31 * 64,
    RDZ_UNRELATED = 1 << 15 /* the distance between descriptors that do not correlate */
};

typedef struct {
    uint64_t bits[RDZ_DESCRIPTOR_BITS / 64];
    uint32_t count; /* of the bits that are set */
} rdz_descriptor;

static inline bool rdz_descriptor_bit(const rdz_descriptor *descriptor, uint32_t bit)
{
    return descriptor->bits[bit / 64] >> bit % 64 & 1;
}

void rdz_describe_minutiae(const struct rdz_ridge_map *map, const struct rdz_minutiae *minutiae,
                           rdz_descriptor *descriptor);

/* The distance is symmetric, and the lower it is, the likelier the prints are mates. */
uint32_t rdz_descriptor_distance(const rdz_descriptor *a, const rdz_descriptor *b);

#endif
