/* All the members of a writer, in order and by name.
 *
 * No member ever leaves the table. One that is replaced or removed only stops being present, so
 * pointers to members stay valid. A later member hides the earlier ones of its name, and only the
 * latest can be present. */
#ifndef RDZ_ARCHIVE_MEMBER_TABLE_H
#define RDZ_ARCHIVE_MEMBER_TABLE_H

#include "codec/archive/write/member.h"

typedef struct {
    /* The old archive's members in the order of its file, and then the others as they arrived. The
     * records are written in this order, but for references that must come earlier. */
    rdz_members all;
    size_t old_count;

    rdz_member **buckets; /* a hash table of the names */
    size_t bucket_count;
    uint32_t hash_base;
} rdz_member_table;

void rdz_member_table_init(rdz_member_table *table);
void rdz_member_table_free(rdz_member_table *table);

/* The first returns the present member of a name, and the second its latest, present or not. Both
 * return NULL if there is none. */
rdz_member *rdz_member_find(const rdz_member_table *table, const char *name);
rdz_member *rdz_member_latest(const rdz_member_table *table, const char *name);

/* Adds a member and checks nothing. The table takes it over, even if this fails. A NULL member
 * gives RIDGEZ_ERROR_MEMORY, so the result of rdz_member_create may be passed unchecked. */
ridgez_status rdz_member_enter(rdz_member_table *table, rdz_member *member);

/* Adds a present member for an entry of the old archive. */
ridgez_status rdz_enter_old_entry(rdz_member_table *table, const ridgez_archive *old,
                                  const ridgez_entry *entry);
/* Call while the table has only such members. It puts them in the order of the file. */
void rdz_sort_old_members(rdz_member_table *table);

/* Some entries of an archive's list. */
typedef struct {
    const ridgez_entry *at;
    size_t count;
} rdz_entry_range;

/* The archive's files, or its folders, whose names begin with the prefix. Its table must be loaded.
 * A NULL archive has none. */
rdz_entry_range rdz_files_below(const ridgez_archive *archive, const char *prefix);
rdz_entry_range rdz_folders_below(const ridgez_archive *archive, const char *prefix);

/* Whether a member of this name would make one name both a file's and a folder's, which could not
 * be unpacked. `old` is the old archive, or NULL. */
bool rdz_name_clashes(const rdz_member_table *table, const ridgez_archive *old, const char *name);
/* Marks the folders on the way to a new name, so that rdz_name_clashes knows them. */
ridgez_status rdz_imply_folders(rdz_member_table *table, const char *name);

#endif
