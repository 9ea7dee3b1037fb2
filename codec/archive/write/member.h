/* A member: one entry of the archive that a writer is making. It holds only what one stage hands to
 * the next. */
#ifndef RDZ_ARCHIVE_MEMBER_H
#define RDZ_ARCHIVE_MEMBER_H

#include "codec/archive/read/visit.h"
#include "codec/archive/write/spool.h"
#include "lib/align/landmarks.h"
#include "lib/print/descriptor.h"

/* Whether the member will be in the archive. */
typedef enum {
    RDZ_MEMBER_ABSENT,  /* it was replaced, or lost to damage, or is not installed yet */
    RDZ_MEMBER_PRESENT, /* only these are written */
    RDZ_MEMBER_REMOVED, /* the caller removed its name, so no repair may bring it back */
    RDZ_MEMBER_IMPLIED  /* it is no entry, and only marks a folder that new names lead through */
} rdz_presence;

/* Where the member's data is. A member that is PROVISIONAL or CODED is called *new*. That speaks
 * of its data only: an old entry that is coded again, such as an orphan (plan/steps.h), is new too.
 *
 *     an entry of an archive:   CARRIED, until it must be coded again like a new image
 *     a new image:              PROVISIONAL if it seeks mates, and at the commit CODED
 *     anything else new:        CODED at once */
typedef enum {
    RDZ_DATA_NONE,
    RDZ_DATA_CARRIED,     /* in its record at `origin`, which can be kept as it is */
    RDZ_DATA_PROVISIONAL, /* in the spool, as a quick stream that only keeps the image for later */
    RDZ_DATA_CODED        /* in the spool, fit to be written; the plan may still make it smaller */
} rdz_data_state;

/* An image that is in memory, with the aligner's analysis of its first page. */
typedef struct {
    rdz_content content;
    ridgez_print *print; /* NULL unless the member seeks mates */
} rdz_loaded;

/* What the search for references knows of a member's first page. */
typedef struct {
    ridgez_kind kind;
    uint32_t width;
    rdz_landmarks landmarks;   /* by which its near copies are found */
    bool seeks_mates;          /* if not, it has no descriptor, and takes only near copies */
    rdz_descriptor descriptor; /* a few hundred bytes that are alike for prints of one finger */
    rdz_loaded *loaded;        /* NULL while the image is not in memory */
} rdz_analysis;

typedef struct rdz_member {
    rdz_presence presence;
    rdz_data_state data;

    /* The fields of its record, without positions and data. A carried member has only its hash at
     * first. The plan reads its type and attributes, if its record goes into another file. */
    rdz_entry_record stored;
    struct rdz_member *reference; /* that it is coded by or is a copy of; NULL if it stands alone */

    /* The entry that it came from. The archive is NULL if it came from a file. */
    struct {
        const ridgez_archive *archive;
        uint64_t position;
    } origin;
    bool new_attributes; /* those in `stored` replace those of that entry */

    /* The data of a new member: one stream, or the chunks of a file that is kept as bytes. */
    struct {
        rdz_spooled *at;
        size_t count, capacity;
    } spooled;
    ridgez_level level;     /* at which its image is to be coded */
    rdz_analysis *analysis; /* NULL unless it takes part in the search for references */

    size_t index; /* in the member table, by which a stage finds its own data on the member */
    struct rdz_member *next_in_bucket;
    char name[]; /* a folder's ends in a slash */
} rdz_member;

/* Makes an absent member whose name is `name` and then `suffix`. NULL if memory runs out. */
rdz_member *rdz_member_create(const char *name, const char *suffix);
/* The same for a member that is carried from this entry. */
rdz_member *rdz_member_create_carried(const ridgez_archive *archive, const ridgez_entry *entry);
void rdz_member_free(rdz_member *member);

/* The first frees the image in memory, and the second the whole analysis. */
void rdz_member_unload(rdz_member *member);
void rdz_member_drop_analysis(rdz_member *member);

static inline bool rdz_is_present(const rdz_member *member)
{
    return member->presence == RDZ_MEMBER_PRESENT;
}

static inline bool rdz_is_carried(const rdz_member *member)
{
    return member->data == RDZ_DATA_CARRIED;
}

/* These two are false for a NULL member. */
bool rdz_is_carried_from(const rdz_member *member, const ridgez_archive *archive);
bool rdz_is_carried_entry(const rdz_member *member, const ridgez_archive *archive,
                          uint64_t position);

/* A carried member's entry and chain of references, in the archive that it comes from. */
ridgez_entry rdz_member_entry(const rdz_member *member);
ridgez_status rdz_member_chain(const rdz_member *member, rdz_chain *chain);
/* Starts a cursor at that entry, which decodes it. Free the cursor even if this fails. */
ridgez_status rdz_member_seek(const rdz_member *member, const ridgez_options *options,
                              rdz_cursor *cursor);

/* For work that is only worth a try. Damage or a limit then rules out one entry, and only a failure
 * of the machine or a cancel must stop the writer. */
static inline ridgez_status rdz_only_fatal(ridgez_status status)
{
    return rdz_is_fatal(status) ? status : RIDGEZ_OK;
}

/* A list that borrows its members. Starts zeroed. */
typedef struct {
    rdz_member **at;
    size_t count, capacity;
} rdz_members;

ridgez_status rdz_members_add(rdz_members *list, rdz_member *member);
void rdz_members_free(rdz_members *list);

/* Sorts by the hash of the pixels, and then by name. */
void rdz_members_sort_by_hash(rdz_members *list);
/* Returns the part of such a sorted list that has this hash. It must not be added to or freed. */
rdz_members rdz_members_with_hash(const rdz_members *sorted, uint32_t hash);

/* rdz_visit_entries for carried members, which may come from several archives. The index of a
 * visit is that in the list. */
ridgez_status rdz_visit_members(rdz_task *task, const char *stage, const rdz_members *list,
                                rdz_visitor *visitor, void *context);

#endif
