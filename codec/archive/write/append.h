/* Appending records to an archive, all of them or none. A new archive is an append to an empty
 * file, so every byte of an archive is written here. */
#ifndef RDZ_ARCHIVE_APPEND_H
#define RDZ_ARCHIVE_APPEND_H

#include "codec/archive/read/archive.h"

typedef struct {
    rdz_extent file;  /* up to the last byte written */
    uint64_t start;   /* what the file is cut back to if the append fails */
    uint64_t entries; /* entry records in the file, replaced ones included */
    bool committed;   /* readers see the new records, even if the commit gave a failure */
    rdz_root root;    /* of the old index, which the commit extends */
    const ridgez_monitor *monitor; /* the caller may set it */
    rdz_table table;               /* all entries, old and new */
} rdz_append;

/* Starts a new archive in an empty file if `old` is NULL. Otherwise `fd` is a descriptor of
 * `old`, and the caller has locked it since before it was opened. Always end the append. */
ridgez_status rdz_append_begin(rdz_append *append, int fd, ridgez_archive *old);
/* Writes a record that is no entry, and frees its bytes. */
ridgez_status rdz_append_record(rdz_append *append, rdz_writer *bytes);
/* Writes an entry's record, and sets the entry's position. */
ridgez_status rdz_append_entry(rdz_append *append, rdz_entry_record *stored);
/* Writes the index, the parity and the commit. Success means that all has been synced, and read
 * back. The caller may set the share in `root.parity` first. */
ridgez_status rdz_append_commit(rdz_append *append);
/* Takes back what was not committed. */
void rdz_append_end(rdz_append *append);

#endif
