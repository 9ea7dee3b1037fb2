/* The state of a writer, which its stages share.
 *
 * A writer holds one member for each entry of the archive to be. A member is either carried, which
 * means that its record can be taken from an archive, or new, and then its data waits in the spool.
 * At the commit, new images are matched with equal ones and with mates, and all is written. */
#ifndef RDZ_ARCHIVE_WRITER_H
#define RDZ_ARCHIVE_WRITER_H

#include "codec/archive/read/visit.h"
#include "codec/archive/write/append.h"
#include "codec/archive/write/place.h"
#include "codec/archive/write/spool.h"
#include "lib/align/align.h"
#include "lib/sys/reach.h"

enum {
    RDZ_ALL_READERS = S_IRUSR | S_IRGRP | S_IROTH
};

/* An image in memory, with the aligner's analysis of its first page. */
typedef struct {
    rdz_content content;
    ridgez_print *print; /* may be NULL */
} rdz_loaded;

typedef struct rdz_member {
    rdz_stored stored; /* as it will be written; it has no position until then */
    bool present;      /* false once it is removed or replaced */
    bool removed;      /* its name was asked to go */
    bool loss_told;    /* an event has told that the entry of its name was damaged */
    bool implied;      /* not an entry: it only marks a folder that new names lead through */
    struct rdz_member *parent; /* its reference */

    /* Of a carried member. */
    const ridgez_archive *from;
    uint64_t origin;     /* its position there */
    bool new_attributes; /* those in `stored` replace the record's */
    bool candidate;      /* new prints are to be matched with it */
    bool depth_unknown;  /* it depends on a member that is coded anew */
    unsigned depth;
    uint64_t tree; /* the position there of the entry that its chain ends at */

    /* Of a new member. */
    rdz_spooled *pieces; /* the stream, or the chunks */
    size_t piece_count, piece_capacity;
    ridgez_level level;
    /* The stream is of the fast level, and only keeps the image until it is known how to code it.
     */
    bool provisional;
    bool has_dependants; /* carried ones, at most `depth_below` conditional links below it */
    unsigned depth_below;

    /* Of the first page. */
    ridgez_kind kind;
    rdz_descriptor *descriptor; /* NULL unless it takes part in the search for mates */
    rdz_loaded *loaded;         /* may be NULL */
    struct rdz_member *next;    /* in its bucket of names */
    char name[];
} rdz_member;

typedef struct {
    rdz_member **at;
    size_t count, capacity;
} rdz_members;

/* An entry that could not be decoded from its archive. */
typedef struct {
    const ridgez_archive *from;
    ridgez_entry entry; /* which owns its name */
    ridgez_status loss;
    unsigned hidden; /* whom that archive's folders keep out */
    bool settled;    /* it is rescued or given up */
} rdz_casualty;

typedef struct {
    rdz_casualty *at;
    size_t count, capacity;
} rdz_casualties;

struct ridgez_archive_writer {
    rdz_task task;
    rdz_place place;
    ridgez_archive *before; /* NULL for a new archive */
    ridgez_archive *old;    /* the same, or a scratch copy of it that a mirror has mended */
    bool overwrite;         /* a new archive may take the place of another */
    rdz_spool spool;
    ridgez_cache *models;

    rdz_members members; /* in the order of their arrival */
    size_t old_count;    /* so many at the start are the old archive's */
    rdz_casualties casualties;
    rdz_archives archives; /* those that entries are copied from, and at the commit `old` */
    rdz_members buckets;   /* a hash table of the names, in which later members hide earlier ones */
    uint32_t hash_base;
    bool changed;        /* there is something to commit */
    bool rewrite;        /* something must leave the file */
    bool committed;      /* readers see the changes */
    gid_t group;         /* of the archive's file */
    unsigned readers;    /* the read permissions that all files added allow the archive */
    rdz_failure failure; /* after which it cannot commit */
    uint64_t loaded_pixels;
    bool memory_full; /* not every image that was analysed is still loaded */
};

/* members.c */

/* It is the caller's until it is installed. NULL if memory runs out. */
rdz_member *rdz_member_create(const char *name, const char *suffix);
void rdz_member_free(rdz_member *member);
/* NULL unless it is present. */
rdz_member *rdz_member_find(const ridgez_archive_writer *writer, const char *name);
/* The latest member of the name, present or not; NULL if there is none. */
rdz_member *rdz_member_latest(const ridgez_archive_writer *writer, const char *name);
/* Takes a member over, which may be NULL for lack of memory, and checks nothing. */
ridgez_status rdz_member_enter(ridgez_archive_writer *writer, rdz_member *member);
/* Takes the member over, in place of any of its name. RIDGEZ_ERROR_EXISTS if it would make one name
 * both a file's and a folder's. */
ridgez_status rdz_member_install(ridgez_archive_writer *writer, rdz_member *member);
ridgez_status rdz_members_add(rdz_members *members, rdz_member *member);

/* Adds a member for an entry of the old archive. It is present. */
ridgez_status rdz_enter_old_entry(ridgez_archive_writer *writer, const ridgez_entry *entry);
/* Puts the members, which are all of the old archive, in the order of its file. */
void rdz_sort_old_members(ridgez_archive_writer *writer);

/* Replaces what `sorted` holds by the wanted members, in the order of their hashes. */
ridgez_status rdz_members_by_hash(const ridgez_archive_writer *writer,
                                  bool wanted(const rdz_member *), rdz_members *sorted);
rdz_member **rdz_members_of_hash(const rdz_members *sorted, uint32_t hash, size_t *count);

/* Of a carried member, in the archive that it comes from. */
static inline ridgez_entry rdz_member_origin(const rdz_member *member)
{
    return (ridgez_entry){member->name, member->origin, member->stored.entry.hash, 0};
}

/* Decodes carried members. The index of a visit is that in `members`. The stage may be NULL. */
ridgez_status rdz_visit_members(ridgez_archive_writer *writer, const char *stage,
                                const rdz_members *members, rdz_visitor *visitor, void *context);

/* writer.c */

/* Fails if the old file has no end of an archive. A repair asks last, since a mirror may help. */
ridgez_status rdz_check_recognized(const ridgez_archive_writer *writer);

/* Gives the reach by which to judge sources, or NULL for lack of memory. */
rdz_reach *rdz_writer_reach(const ridgez_archive_writer *writer);

/* What putting a file into this archive must keep from others. */
typedef struct {
    unsigned hidden;  /* for its entry, as in ridgez_attributes */
    unsigned readers; /* the read permissions that the archive may then have */
} rdz_privacy;

/* Adds to `hidden` what a file loses when its group is not the archive's. */
unsigned rdz_hidden_from_new_group(unsigned mode, unsigned hidden);
rdz_privacy rdz_judge_privacy(const ridgez_archive_writer *writer, const rdz_access *access,
                              rdz_reach_verdict folders);
/* Notes a failure that the writer cannot go on from, and returns it. */
ridgez_status rdz_writer_fail(ridgez_archive_writer *writer, ridgez_status status);

/* repair.c */

/* Checks the old archive, whose entries have their members. */
ridgez_status rdz_begin_repair(ridgez_archive_writer *writer);
/* Any thread may call. */
ridgez_status rdz_note_casualty(ridgez_archive_writer *writer, const ridgez_archive *from,
                                const ridgez_entry *entry, ridgez_status loss, unsigned hidden);
/* For a likely copy of the old archive's file. It does nothing unless that has lost entries. */
ridgez_status rdz_mend_from_mirror(ridgez_archive_writer *writer, const ridgez_archive *mirror);

/* coding.c: any thread may call, each for a member of its own. */

/* Adds bytes to a member's pieces. */
ridgez_status rdz_member_spool(ridgez_archive_writer *writer, rdz_member *member,
                               const ridgez_buffer *bytes);
/* Makes a member new, with this image. RIDGEZ_ERROR_FORMAT if its file is smaller as bytes, unless
 * it is carried. */
ridgez_status rdz_member_take(ridgez_archive_writer *writer, rdz_member *member,
                              const rdz_content *content, const ridgez_monitor *monitor);
/* Gives it a descriptor, if the image suits the aligner. */
ridgez_status rdz_member_analyse(ridgez_archive_writer *writer, rdz_member *member,
                                 const rdz_content *content);
/* RIDGEZ_ERROR_FORMAT if it holds no image. The caller frees the content, even after a failure. */
ridgez_status rdz_member_content(ridgez_archive_writer *writer, const rdz_member *member,
                                 rdz_content *content);
/* Sets `loaded` with its print, from the content or, if that is NULL, from the member's stream. */
ridgez_status rdz_member_load(ridgez_archive_writer *writer, rdz_member *member,
                              const rdz_content *content);
void rdz_member_unload(rdz_member *member);

/* Gives a new member its final stream: given the mate if that saves bytes, and otherwise alone. The
 * mate may be NULL; if it is not, both are loaded. */
ridgez_status rdz_member_code(ridgez_archive_writer *writer, rdz_member *member, rdz_member *mate,
                              const ridgez_alignment *alignment);
/* Makes a new member a copy of the original, which has its pixels. It spoils the content. */
ridgez_status rdz_member_code_copy(ridgez_archive_writer *writer, rdz_member *member,
                                   rdz_member *original, rdz_content *content);

/* The stages of a commit, in order. */

/* Without `may_lose`, a casualty that stays lost is RIDGEZ_ERROR_INCOMPLETE. */
ridgez_status rdz_settle_casualties(ridgez_archive_writer *writer, bool may_lose);
ridgez_status rdz_tell_of_remaining_copies(ridgez_archive_writer *writer);
ridgez_status rdz_carry_members(ridgez_archive_writer *writer);
ridgez_status rdz_find_copies(ridgez_archive_writer *writer);
ridgez_status rdz_find_references(ridgez_archive_writer *writer);

/* For rdz_find_references: codes the new ones among at most RDZ_MAX_GROUP members. */
ridgez_status rdz_match_group(ridgez_archive_writer *writer, rdz_member **members, unsigned count);

#endif
