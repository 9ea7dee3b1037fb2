/* The state of a packer, which its stages share. */
#ifndef RDZ_ARCHIVE_MEMBERS_H
#define RDZ_ARCHIVE_MEMBERS_H

#include "codec/archive/packer.h"
#include "codec/archive/spool.h"
#include "lib/align/align.h"

/* An image that was taken, or an entry of the old archive that may serve as a reference. */
typedef struct rdz_member {
    rdz_stored stored;          /* no name if it was not taken; no position until it is written */
    rdz_spooled stream;         /* what will be written; at first the plain stream */
    struct rdz_member *parent;  /* its reference, unless stored.reference tells */
    unsigned depth;             /* of an old entry */
    rdz_descriptor *descriptor; /* NULL unless it takes part in the search for references */
} rdz_member;

struct rdz_packer {
    rdz_pack_settings settings;
    ridgez_options options;
    rdz_spool spool;
    rdz_member *members; /* first the listing, then the old entries */
    size_t listed, count;
    const ridgez_entry *old_entries;
    size_t old_count;
};

typedef ridgez_status rdz_step(void *context, size_t index);

/* Runs the steps on the caller's threads, and stops at a failure. A NULL stage goes on with the
 * progress of the one that has begun. */
ridgez_status rdz_packer_run(const rdz_packer *packer, const char *stage, size_t count,
                             rdz_step *step, void *context);

/* Of an old entry, or of a new one that still has its plain stream. */
ridgez_status rdz_member_image(const rdz_packer *packer, const rdz_member *member,
                               ridgez_image *image);
/* Gives it a descriptor if its size suits the aligner. */
ridgez_status rdz_member_describe(rdz_member *member, const ridgez_image *image);
/* Makes a member of the old entry that holds the pixels of this one. */
ridgez_status rdz_member_from_entry(const rdz_packer *packer, const ridgez_entry *entry,
                                    rdz_member *member);

/* Damaged unless the stream decodes to the image. */
ridgez_status rdz_spool_verified(rdz_packer *packer, const ridgez_buffer *stream,
                                 const ridgez_options *options, const ridgez_image *image,
                                 rdz_spooled *spooled);
/* The same for the image coded alone. */
ridgez_status rdz_spool_plain(rdz_packer *packer, const ridgez_image *image, rdz_spooled *spooled);

/* An old entry that cannot be read is of no use, and no reason to stop: this keeps only the
 * failures of the machine. */
static inline ridgez_status rdz_if_fatal(ridgez_status status)
{
    return status == RIDGEZ_ERROR_MEMORY || status == RIDGEZ_ERROR_IO ? status : RIDGEZ_OK;
}

/* The stages, in order. */
ridgez_status rdz_find_copies(rdz_packer *packer);
ridgez_status rdz_enlist_old_entries(rdz_packer *packer);
ridgez_status rdz_find_references(rdz_packer *packer);

/* For rdz_find_references: gives parents to the new ones among at most RDZ_MAX_GROUP members, in so
 * many steps for each. */
#define RDZ_MATCH_STEPS 6
ridgez_status rdz_match_group(rdz_packer *packer, rdz_member **members, unsigned count);

/* How many old entries may be enlisted for a listing of this length. */
size_t rdz_old_entry_quota(size_t listed);

#endif
