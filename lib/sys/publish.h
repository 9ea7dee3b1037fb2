/* Putting a new file in place so that no crash leaves half of it there, or loses the old one.
 *
 * The file is written as a *draft*, under a temporary name in the same folder. The steps are:
 *
 *   1. rdz_draft_create, and write the file;
 *   2. rdz_sync_file, so that the data are on the disk before the name is;
 *   3. rdz_draft_publish, which gives the file its real name in one atomic step;
 *   4. rdz_sync_folder_of, so that the name is on the disk too.
 *
 * A writer holds a lock on its draft, and the system releases that lock however the writer ends. So
 * a draft that can be locked is *stale*: its writer has died. Callers derive a draft's name from
 * the real name, so the next writer finds a stale draft without searching the folder.
 *
 * Paths are relative to a descriptor `folder`, as for openat. Every failure sets errno. */
#ifndef RDZ_SYS_PUBLISH_H
#define RDZ_SYS_PUBLISH_H

#include <ridgez_types.h>

#include <sys/types.h>

typedef enum {
    RDZ_DRAFT_OK,
    RDZ_DRAFT_IN_USE,  /* a living writer has the draft's name */
    RDZ_DRAFT_BLOCKED, /* something that we cannot open, lock or remove has the name */
    RDZ_DRAFT_FAILED   /* the name is free, but no draft could be made */
} rdz_draft_result;

typedef enum {
    RDZ_LOCK_REQUIRED,
    /* Go on if the file system has no locks. No draft there ever counts as stale. */
    RDZ_LOCK_OPTIONAL
} rdz_lock_need;

/* Creates and locks a draft, in place of a stale one if need be. `fd` receives a descriptor for
 * reading and writing, or -1. The lock lasts until that and all its duplicates are closed. */
rdz_draft_result rdz_draft_create(int folder, const char *draft, mode_t mode, rdz_lock_need need,
                                  int *fd);

/* Removes the draft if it is stale. RDZ_DRAFT_OK means that the name is now free. */
rdz_draft_result rdz_draft_remove_stale(int folder, const char *draft);

/* Removes the draft's name, unless another file has it by now. A signal handler may call this. */
void rdz_draft_remove(int fd, int folder, const char *draft);

/* Moves the draft to `path`. Without `overwrite`, gives RIDGEZ_ERROR_EXISTS if that is taken. */
ridgez_status rdz_draft_publish(int fd, int folder, const char *draft, const char *path,
                                bool overwrite);

/* Syncs the folder that holds `path`. It is no failure if that folder can never be synced. */
ridgez_status rdz_sync_folder_of(int folder, const char *path);
/* The same in two steps, for a caller that syncs once after many files. Pass the first one's result
 * to the second even if it is -1. */
int rdz_open_folder_of(int folder, const char *path);
ridgez_status rdz_sync_and_close_folder(int fd);

/* Takes an exclusive lock without waiting. errno is EWOULDBLOCK if somebody else holds one. */
bool rdz_try_lock(int fd);

/* Creates a private file without a name in the folder, or returns -1. The file vanishes when it is
 * closed. */
int rdz_create_nameless(const char *folder);
/* What that does where the system cannot make such a file at once. The file has the name `path` for
 * a moment. Processes may share that name: whatever has it is removed. */
int rdz_create_unlinked(const char *path);

#endif
