/* An open archive, and how an entry is read from it. format/format.h describes the file itself.
 *
 * Reading an entry takes five steps:
 *
 * 1. Open (open.c). Choose a valid commit from the two ends of the file, and read the root of the
 *    index that it points to.
 * 2. Find (list.c). Search the index for the name, which gives the position of its current entry.
 *    If there is no usable commit, or the index proves damaged, a scan of the whole file (scan.h)
 *    finds the entries instead.
 * 3. Follow the references (chain.h). The entry may be coded by a reference, and that by another.
 *    This chain has a bounded length, and ends at an entry that stands alone. Each record on the
 *    way is parsed once, and its summary is kept (summary.h).
 * 4. Decode (decode.h). Start with the entry that stands alone, and pass each image on as the
 *    reference of the next.
 * 5. Extract (extract.c). Rebuild the original file from the image and its recipe. A file that is
 *    kept as bytes needs no decoding, and is joined from its chunks.
 *
 * visit.h takes these steps for many entries on all threads, and decodes a shared reference once.
 * check.c uses it to test a whole archive, and compare.c tells whether two entries are equal.
 * sound.h tells from the stored bytes alone that steps 4 and 5 would succeed.
 * v2/patterns.h supplies the sensors' patterns that some entries of ridgez 0.2.0 need in step 4.
 *
 * Damage costs as little as it can. The parity mends it (parity/parity.h), and failing that, one
 * wrong byte in a record is corrected. Worse damage loses only that entry and those that depend on
 * it. Nothing here writes to the file. */
#ifndef RDZ_ARCHIVE_H
#define RDZ_ARCHIVE_H

#include "codec/archive/format/index.h"

#include <pthread.h>

struct ridgez_archive {
    /* Opening sets these. */
    rdz_extent file;   /* the whole file, as long as it was then, less any padding */
    rdz_commit commit; /* zero if neither end of the file has a valid one */
    /* Entries from this position on may be those of a batch that was never committed. */
    uint64_t uncommitted_from;
    bool has_root; /* the commit's root could be read; otherwise opening has scanned the file */
    rdz_root root;

    /* These are caches, each with a lock of its own. */
    rdz_healing healing;
    struct rdz_summaries *summaries;
    struct rdz_patterns *patterns;
    ridgez_cache *models;

    /* Loading the table sets or changes the rest, and the root's list of patterns. Until the table
     * is loaded, they may be read only under this lock. */
    pthread_mutex_t lock;
    bool has_table;
    rdz_table table;   /* the current entries: the files by name, and then the folders by name */
    size_t file_count; /* of those entries */
    ridgez_archive_health health;
    /* Whether the file is surely an archive, and so may be appended to. One that is not has entries
     * all the same: it may be a tar file with an archive inside, or have lost its first bytes. */
    bool recognized;
    bool rebuilt;           /* the table comes from a scan, and not from the index */
    uint64_t entry_records; /* that the scan has found, replaced ones included */
    uint64_t missing;       /* entry records that the archive counts, and the scan has not found */
    uint64_t parity_end;    /* of the last grid that the scan has found; it may be cut off */

    char path[];
};

/* Opens the archive in a descriptor. It takes the descriptor over, even if it fails. A negative one
 * gives RIDGEZ_ERROR_IO, with errno unchanged. */
ridgez_status rdz_archive_adopt(int fd, const char *path, ridgez_archive **archive);

/* Lists all entries in `table`, unless that is done already. Once this has succeeded, no member of
 * the struct changes any more, so all of them can be read without the lock. */
ridgez_status rdz_archive_load_table(ridgez_archive *archive);

/* These search a loaded table, and return NULL if it lacks the name. A folder's name is given with
 * its final slash. */
const ridgez_entry *rdz_archive_find_file(const ridgez_archive *archive, const char *name);
const ridgez_entry *rdz_archive_find_folder(const ridgez_archive *archive, const char *name);

#endif
