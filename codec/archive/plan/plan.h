/* The plan stage: how a print gets its reference.
 *
 * A print costs fewer bytes if it is coded by a *reference*, and the reference must be a *mate*,
 * another impression of the same finger. Nobody tells the writer which prints are mates. Coding
 * every pair to find out would be quadratic and slow, so the search is a funnel. Each step looks at
 * fewer pairs, with a dearer and truer measure:
 *
 *     distance of descriptors  ->  alignment  ->  estimated saving  ->  real bytes
 *
 * A *near copy* is another case: an image that repeats many of another's pixels, as an altered or
 * annotated print does. It saves far more than a mate, and is found by its landmarks, with no
 * aligner. So every image seeks near copies, but a grey one seeks mates only at the best level.
 *
 * When the commit starts, each new print has 256 bytes of landmarks (write/images.c), and waits in
 * the spool. One that seeks mates has as many bytes of descriptor too, and its stream is only a
 * quick one (write/code.h). Then come these steps.
 *
 *   1. carry.c       If old records must be carried into another file, those whose reference does
 *                    not come along are decoded. They go on as new prints.
 *   2. copies.c      A new image with exactly the pixels of another becomes a copy of it, and needs
 *                    no search.
 *   3. candidates.c  A few old entries are decoded, to be offered as references: those that the
 *                    new names point to (names.c), and the latest ones.
 *   4. groups.c      The new prints and those old ones are clustered by their landmarks
 *                    (near_copies.h) and descriptors (nearest.h), into groups of at most 64 that
 *                    fit into memory. References stay within a group.
 *   5. references.c  In each group, near copies are laid on each other. Then every new print is
 *                    aligned with its nearest by descriptor, and with the mates of its mates. Each
 *                    alignment gives an estimated saving, by rdz_repeated_share for a near copy and
 *                    by rdz_alignment_saving in lib/align/refine/mesh.c for a mate.
 *   6. forest.c      The pairs that save most become trees of references. No chain is longer than
 *                    RIDGEZ_MAX_DEPTH, which bounds the time to decode one entry and how far damage
 *                    spreads. An old entry is never coded again for this, so it can only be a root.
 *   7. write/code.c  Each print is coded by the reference that the forest gave it. It keeps that
 *                    reference only if the stream is smaller than one coded alone. For a bi-level
 *                    print whose stream is far below its quick one, that is assumed and not tested.
 *                    A print that is left without a reference is coded alone.
 *
 * No step depends on the order in which threads finish, so the choice is the same for any number of
 * them. plan.c runs the steps, and steps.h declares them. */
#ifndef RDZ_ARCHIVE_PLAN_H
#define RDZ_ARCHIVE_PLAN_H

#include "codec/archive/write/writer.h"

/* Afterwards every present member is carried or coded, and its `reference` is final. */
ridgez_status rdz_plan_and_code(ridgez_archive_writer *writer);

#endif
