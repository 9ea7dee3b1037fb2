/* The lock by which the writers of an archive take turns. */
#ifndef TOOLS_RIDGEZ_LOCK_H
#define TOOLS_RIDGEZ_LOCK_H

/* Waits until no other writer has the file at `path`, and gives a descriptor that holds the lock,
 * or -1 with errno set. */
int open_locked(const char *path, int flags);

#endif
