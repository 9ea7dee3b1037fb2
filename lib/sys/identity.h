/* Whether two names or descriptors stand for the same file, and whether a file has changed. */
#ifndef RDZ_SYS_IDENTITY_H
#define RDZ_SYS_IDENTITY_H

#include <stdbool.h>
#include <sys/stat.h>

/* Links and other spellings of a file's name all lead to the same pair of numbers. */
typedef struct {
    dev_t device;
    ino_t inode;
} rdz_file_id;

rdz_file_id rdz_file_id_of(const struct stat *status);
/* Orders two rdz_file_id, for qsort, bsearch and tsearch. */
int rdz_compare_file_ids(const void *first, const void *second);

bool rdz_same_file(const struct stat *first, const struct stat *second);

/* Whether `path`, relative to `folder` as for openat, is still a name of the open file. A symbolic
 * link to the file is not. A signal handler may call this. */
bool rdz_has_name(int fd, int folder, const char *path);

/* To learn whether a file changed while it was read: take its status, call rdz_wait_out_tick, read
 * the file, take its status again, and pass both to rdz_file_changed.
 *
 * The kernel stamps files by a coarse clock, so a second write within one tick leaves the times as
 * they were. The wait lets that tick end; it returns at once unless the file was just written. */
void rdz_wait_out_tick(const struct stat *status);
bool rdz_file_changed(const struct stat *before, const struct stat *after);

#endif
