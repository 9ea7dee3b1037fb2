/* Who can reach a file through the folders above it.
 *
 * A print that anybody may read is still private if it lies in a private folder. A copy of it
 * elsewhere, or in an archive, must stay as private. So we ask two questions, and each errs on the
 * safe side:
 *
 *   hidden   whom the folders above a source MAY keep out;
 *   guarded  whom the folders above a destination are SURE to keep out.
 *
 * Whoever is in the first set and not in the second must be kept out by the copy's own permissions.
 * Both sets are written as permission bits: 077 is all but the owner, 007 is all but the owner and
 * the file's group, and 0 is nobody. The public ridgez_path_hidden answers the first question. */
#ifndef RDZ_SYS_REACH_H
#define RDZ_SYS_REACH_H

#include "lib/sys/access.h"

#include <limits.h>

/* Whom a folder is sure to keep from a file that belongs to `group`. The first looks at that folder
 * alone, and the second also at all those above it. */
unsigned rdz_folder_guards(const rdz_access *folder, gid_t group);
unsigned rdz_path_guards(const char *folder, gid_t group);

/* ridgez_path_hidden for many paths. It remembers the folders of the last path, so that a walk
 * through a tree looks at each folder once, however deep the tree is. */
typedef struct rdz_reach rdz_reach;

typedef struct {
    unsigned hidden;
    bool admits_audience; /* everybody who may read `audience` can pass these folders */
} rdz_reach_verdict;

/* Folders that also lie above the path `beside` do not count, since they protect a copy there just
 * as well. `audience` is the access of that copy, and must outlast the result. Either may be NULL.
 * Returns NULL if memory runs out. Release the result with free(). */
rdz_reach *rdz_reach_create(const char *beside, const rdz_access *audience);
/* With `no_follow`, a symbolic link is judged by its own folders, and not by its target's. */
rdz_reach_verdict rdz_reach_judge(rdz_reach *reach, const char *path, bool no_follow);

#endif
