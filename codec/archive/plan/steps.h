/* The steps of the plan, and the data that they pass on. plan.h explains them. */
#ifndef RDZ_ARCHIVE_STEPS_H
#define RDZ_ARCHIVE_STEPS_H

#include "codec/archive/write/writer.h"

/* What the plan has learned of one member. Starts zeroed.
 *
 * An *orphan* is an entry that must be coded again, because its reference or its sensor's pattern
 * does not come along. Its pixels stay the same, so the entries that depend on it can be carried
 * over. From then on an orphan counts as a new member. */
typedef struct {
    bool is_orphan;
    bool has_dependants; /* it is an orphan, and carried members depend on it */
    unsigned height;     /* the most references between one of those and it, copies not counted */

    /* Of a carried member. */
    bool is_below_orphan;     /* so its depth is not known until the orphan is coded */
    bool is_likely_reference; /* of some new print, so it is worth decoding as a candidate */
    unsigned depth;           /* of a candidate: how many references lie above it */
} rdz_plan_note;

typedef struct {
    ridgez_archive_writer *writer;
    rdz_plan_note *notes; /* for each member */
    size_t note_count;
} rdz_plan;

static inline rdz_plan_note *rdz_note_of(const rdz_plan *plan, const rdz_member *member)
{
    return &plan->notes[member->index];
}

/* carry.c: links the carried members whose records go into another file to their references, and
 * turns the orphans into new members. One that cannot be decoded is noted as lost. */
ridgez_status rdz_plan_carried(rdz_plan *plan);

/* copies.c: codes as a copy each new image whose pixels another member has. */
ridgez_status rdz_plan_copies(rdz_plan *plan);

/* In the plan, a *print* is a member that takes part in the search for references, and so has an
 * analysis. It is *old* if the member is carried, and otherwise *new*. The aligner's ridgez_print
 * is another thing: the ridges and minutiae of an image, which a member that seeks mates has while
 * it is loaded. */
typedef struct {
    rdz_members all; /* the new prints in the order of their arrival, and then the old ones */
    size_t new_count;
} rdz_prints;

/* names.c: marks the old entries whose names suggest that a new print can use them. */
ridgez_status rdz_note_likely_by_name(rdz_plan *plan, const rdz_prints *prints);

/* candidates.c: fills a zeroed list. Free its members' list even if this fails. */
ridgez_status rdz_list_prints(rdz_plan *plan, rdz_prints *prints);

/* Takes one group of at most RDZ_MAX_GROUP prints. */
typedef ridgez_status rdz_group_handler(rdz_plan *plan, rdz_member **prints, unsigned count);

/* groups.c: splits the prints into groups, and hands these over one after the other. The handler
 * advances the task by a step for each print. */
ridgez_status rdz_for_each_group(rdz_plan *plan, const rdz_prints *prints,
                                 rdz_group_handler *handler);

/* references.c: the handler that chooses the references in a group, and codes its new prints. */
ridgez_status rdz_code_group(rdz_plan *plan, rdz_member **prints, unsigned count);

#endif
