/* The gather stage: turning the caller's requests into members.
 *
 *   add.c      ridgez_archive_add: files, folders and images
 *   import.c   ridgez_archive_copy: entries of another archive
 *   remove.c   ridgez_archive_remove, and the warning of copies that stay
 *   taken.c    the rule for a name that the archive has already
 *   intake.c   reading one file into a member, as an image or as bytes
 *
 * Files are read and compared on all threads. Members are installed afterwards, on one thread and
 * in the caller's order, so the threads have no say in the archive's bytes. Nothing here chooses a
 * reference: see codec/archive/plan/plan.h. */
#ifndef RDZ_ARCHIVE_GATHER_H
#define RDZ_ARCHIVE_GATHER_H

#include "codec/archive/source.h"
#include "codec/archive/write/writer.h"

#define RDZ_NAME_CLASH_TEXT                                                                        \
    "the archive would have a file and a folder of one name; remove the old one first"

/* ---- taken.c. Any thread may call. */

/* What becomes of a newcomer, a file or an entry, whose name an old entry has. */
typedef enum {
    RDZ_TAKEN_SAME, /* the old entry holds the same, so the newcomer is skipped */
    /* It is skipped too, but the entry has only the image and the options ask for the whole file,
     * or the other way round. */
    RDZ_TAKEN_SAME_IMAGE,
    RDZ_TAKEN_NEW_ATTRIBUTES, /* the old entry stays, with the newcomer's time and permissions */
    RDZ_TAKEN_REPLACE,
    RDZ_TAKEN_REFUSE,   /* the two differ, or could not be compared */
    RDZ_TAKEN_OLD_LOST, /* the old entry is damaged, so the newcomer takes the name */
    RDZ_TAKEN_NEW_LOST  /* the newcomer is a damaged entry */
} rdz_taken_outcome;

typedef struct {
    rdz_taken_outcome outcome;
    ridgez_status cause; /* of a refusal or a loss */
} rdz_verdict;

/* Whether an open source has the time and the source sum of the old member, which is carried and
 * sound. Only then is there a verdict. Nothing is decoded. */
bool rdz_judge_unchanged(rdz_input *input, const rdz_member *old, rdz_verdict *verdict);
/* The newcomer is an open source, and the visit is that of the old entry. */
rdz_verdict rdz_judge_source(rdz_input *input, const rdz_visit *old);
/* The newcomer is the entry of the visit. */
rdz_verdict rdz_judge_entry(const rdz_visit *newcomer, const rdz_member *old);

/* How a folder that is being added differs from what the archive has. */
typedef enum {
    RDZ_FOLDER_SAME,
    RDZ_FOLDER_MINOR_CHANGE, /* it is written only along with other changes */
    RDZ_FOLDER_MAJOR_CHANGE
} rdz_folder_change;

/* A folder is never refused. The question is only whether it is a reason to write the archive. */
ridgez_status rdz_judge_folder(const ridgez_archive_writer *writer, const rdz_member *folder,
                               rdz_folder_change *change);

/* ---- intake.c. Any thread may call. */

typedef enum {
    RDZ_INTAKE_CODE,
    RDZ_INTAKE_READ_ONLY /* for a dry run: the member holds no data, and must never be written */
} rdz_intake;

/* Reads an open source into a new member, which is the caller's until it is installed. The member
 * is NULL after a failure, which is explained to the input's listener. */
ridgez_status rdz_read_member(ridgez_archive_writer *writer, rdz_input *input, rdz_intake intake,
                              rdz_member **member);

/* ---- remove.c, for the commit. */

/* Warns of each entry that stays and has the pixels of a removed one. */
ridgez_status rdz_warn_of_remaining_copies(ridgez_archive_writer *writer);

#endif
