/* Identification: finding the finger of a probe among the prints of a gallery. Programs include
 * ridgez.h.
 *
 * The bits that a gallery print saves in coding the probe are the logarithm of a likelihood ratio:
 * of the probe being from that finger, against its being from any finger. ridgez(7) explains. */
#ifndef RIDGEZ_IDENTIFY_H
#define RIDGEZ_IDENTIFY_H

#include "ridgez.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RIDGEZ_DEFAULT_TOP 5

/* Prints that have been analysed, in memory. A whole print takes about half a megabyte. */
typedef struct ridgez_gallery ridgez_gallery;

ridgez_status ridgez_gallery_create(ridgez_gallery **gallery);
void ridgez_gallery_free(ridgez_gallery *gallery);

/* Analyses a page as ridgez_print_create does, and keeps it under a copy of the name. Any number of
 * threads may add at once, and then any number may identify; the two must not overlap. If the names
 * differ, no result depends on the order of adding. */
ridgez_status ridgez_gallery_add(ridgez_gallery *gallery, const char *name,
                                 const ridgez_image *page);
size_t ridgez_gallery_count(const ridgez_gallery *gallery);

/* Zero is the default of every member, and a null pointer stands for all defaults. */
typedef struct {
    size_t top; /* how many matches to give; 0 for RIDGEZ_DEFAULT_TOP */
    /* With `limits_angle`, the probe is known to be turned by at most `max_angle` radians from its
     * mate. Skin twists, so a pose may turn up to 6 degrees further. */
    bool limits_angle;
    double max_angle;
    /* If `crop` is not 0, only a square of that side is identified, which ridgez_crop picks from
     * the probe by this seed. */
    uint32_t crop, seed;
    /* The level or the models that measure `bits`; null for RIDGEZ_LEVEL_FAST. The score always
     * comes from that level, so that its threshold holds. */
    const ridgez_options *coding;
    const ridgez_monitor *monitor;
    unsigned threads; /* with the caller's own; the result is the same for any number */
    uint64_t reserved[8];
} ridgez_identify_options;

typedef struct {
    const char *name; /* it lasts as long as the gallery does */
    bool accepted;    /* the score reaches the threshold */
    double score;     /* weighs the bits and the alignment's score; it orders the matches */
    /* The ideal length of the probe alone, less that of the probe given this print. Both come from
     * streams that were decoded. It is below 0 for most prints of other fingers. */
    double bits;
    double warp_bits;           /* that `bits` has paid for the pose and the stretch */
    ridgez_alignment alignment; /* of this print onto the probe */
    uint64_t reserved[4];
} ridgez_match;

typedef struct {
    ridgez_match *matches; /* from malloc, by falling score */
    size_t count;          /* the lesser of `top` and the gallery's size */
    double threshold;      /* for this gallery's size */
    /* Null, or why the probe cannot match at all, in static storage. There are then no matches. */
    const char *reason;
    ridgez_square crop; /* the part of the probe that was used; its side is 0 for all of it */
    uint64_t reserved[4];
} ridgez_identification;

/* Identifies the first page of the probe, which is binarized if it is grey. */
ridgez_status ridgez_identify(const ridgez_gallery *gallery, const ridgez_image *probe,
                              const ridgez_identify_options *options,
                              ridgez_identification *result);
void ridgez_identification_free(ridgez_identification *result);

/* The score from which a match is accepted. It rises with the gallery's size, so that a probe is no
 * more likely to be accepted for a wrong finger in a large gallery than in a small one.
 * ridgez-measure(1) gives the rates that were measured. */
double ridgez_identify_threshold(size_t gallery_size);

#ifdef __cplusplus
}
#endif

#endif
