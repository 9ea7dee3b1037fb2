/* Who can reach a file through the folders above it.
 *
 * Answers are permission bits: 077 stands for all but the owner, 007 for all but the owner and the
 * file's group, and 0 for nobody. There are two questions, and each errs on the safe side. Of a
 * source we ask whom its folders may keep out (hidden). Of a destination we ask whom its folders
 * are sure to keep out (guarded). */
#ifndef RDZ_SYS_REACH_H
#define RDZ_SYS_REACH_H

#include "lib/sys/access.h"

#include <limits.h>

/* Whom one folder, or a folder and all above it, is sure to keep from a file of this group. */
unsigned rdz_folder_guards(const rdz_access *folder, gid_t group);
unsigned rdz_path_guards(const char *folder, gid_t group);

/* Judges many paths. It remembers the folders of the last one, so that a walk through a tree looks
 * at each folder once, however deep the tree is. */
typedef struct rdz_reach rdz_reach;

typedef struct {
    unsigned hidden;
    bool admits_audience; /* everybody who may read the audience's file gets through */
} rdz_reach_verdict;

/* `audience` may be NULL, and otherwise must outlast the result. NULL if memory runs out. Release
 * the result with free(). */
rdz_reach *rdz_reach_create(const char *beside, const rdz_access *audience);
/* With `no_follow`, a link is judged where it lies, and not where it leads. */
rdz_reach_verdict rdz_reach_judge(rdz_reach *reach, const char *path, bool no_follow);

#endif
