/* An archive's place in the file system: the lock by which its writers take turns, and the draft
 * (see lib/sys/publish.h) by which a new file takes that place in one step. */
#ifndef RDZ_ARCHIVE_PLACE_H
#define RDZ_ARCHIVE_PLACE_H

#include "lib/sys/access.h"
#include <ridgez_types.h>

#include <limits.h>
#include <sys/stat.h>

typedef struct {
    char path[PATH_MAX]; /* absolute, once the place is open */
    const ridgez_monitor *monitor;

    /* The existing archive, after rdz_place_lock. */
    int locked; /* its descriptor, or -1 */
    struct stat old;
    rdz_access access;

    /* An archive has only one draft name. So every writer can remove the draft of a writer that was
     * killed, which may hold prints that the user wants erased. */
    char draft_path[PATH_MAX];
    int draft;      /* a descriptor, or -1 */
    bool published; /* the draft has the archive's name, even if syncing that name then failed */
} rdz_place;

/* Until it is opened, the place is the working folder. An archive that is sent stays there. */
void rdz_place_init(rdz_place *place);
/* With `follow`, a symbolic link stands for its target. Close the place even if this fails. */
ridgez_status rdz_place_open(rdz_place *place, const char *path, bool follow,
                             const ridgez_monitor *monitor);
/* Removes the draft of a writer that was killed. */
void rdz_place_tidy(const rdz_place *place);
/* Removes a draft that was not published, and lets the next writer in. */
void rdz_place_close(rdz_place *place);

/* Opens the existing archive for writing. It waits until no other writer has it. */
ridgez_status rdz_place_lock(rdz_place *place);

/* Creates a nameless file in the archive's folder. /tmp would not do: it may be held in memory, or
 * be a place where prints must not be stored. */
ridgez_status rdz_place_scratch(const rdz_place *place, int *fd);

/* Creates the draft with these permissions, less the umask. It waits for another writer's draft. */
ridgez_status rdz_place_draft(rdz_place *place, mode_t mode);
/* Gives the draft the existing archive's owner, permissions and access control list, as far as our
 * rights allow. */
ridgez_status rdz_place_inherit(const rdz_place *place);
/* Gives the draft the archive's name. The caller must have synced the draft. */
ridgez_status rdz_place_publish(rdz_place *place, bool overwrite);

#endif
