/* An archive's place in the file system: the lock by which its writers take turns, and putting a
 * new file there in one step. */
#ifndef RDZ_ARCHIVE_PLACE_H
#define RDZ_ARCHIVE_PLACE_H

#include "lib/sys/access.h"
#include <ridgez_types.h>

#include <limits.h>
#include <sys/stat.h>

typedef struct {
    char path[PATH_MAX]; /* absolute */
    /* A new file is written under this name, which follows from the archive's. So the next writer
     * can remove what a killed one has left, which may hold prints that are to be erased. */
    char draft_path[PATH_MAX];
    int locked, draft; /* descriptors, or -1 */
    struct stat old;   /* of the locked file */
    rdz_access access; /* the same */
    bool published;    /* the draft has the archive's name */
    const ridgez_monitor *monitor;
} rdz_place;

/* With `follow`, the place of a link is that of its target. Close the place even if this fails. */
ridgez_status rdz_place_open(rdz_place *place, const char *path, bool follow,
                             const ridgez_monitor *monitor);
/* Removes a draft that was not published, and lets the next writer in. */
void rdz_place_close(rdz_place *place);

/* Opens the archive for writing, once no other writer has it. */
ridgez_status rdz_place_lock(rdz_place *place);

/* A file without a name beside the archive, since /tmp may be memory, or no place for prints. */
ridgez_status rdz_place_scratch(const rdz_place *place, int *fd);

/* Creates the draft with these permissions, less the umask. */
ridgez_status rdz_place_draft(rdz_place *place, mode_t mode);
/* Gives the draft the locked file's owner, permissions and access control list, as far as our
 * rights allow. */
ridgez_status rdz_place_inherit(const rdz_place *place);
/* Gives the draft, which the caller has synced, the archive's name. */
ridgez_status rdz_place_publish(rdz_place *place, bool overwrite);

#endif
