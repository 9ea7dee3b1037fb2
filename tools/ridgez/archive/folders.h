/* The folders that unpack writes into. The *top* is the folder given by --out-dir.
 *
 * Unpacking never follows a link below the top, and never opens a file to anybody who could not
 * reach it when it was stored. lib/sys/reach.h explains "hidden" and "guarded". */
#ifndef TOOLS_RIDGEZ_FOLDERS_H
#define TOOLS_RIDGEZ_FOLDERS_H

#include "lib/sys/access.h"
#include "tools/ridgez/archive/names.h"

#include <stdatomic.h>

typedef struct {
    const ridgez_entry *entry;
    ridgez_attributes attributes;
} restored_folder;

/* The caller sets the first two members, and zeroes the rest. */
typedef struct {
    session *work;
    const char *path; /* of the top; NULL for the working folder */

    int fd;
    gid_t group;      /* of the archive's file; the entries' group permissions refer to it */
    unsigned guarded; /* whom the top and the folders above it keep out */
    unsigned hidden;  /* whom the folders above the archive keep out, except those above the top */
    restored_folder *made; /* the folders that this run has created */
    size_t made_count;
    restored_folder *too_open; /* existing folders that let in people whom their entries keep out */
    size_t too_open_count;
    atomic_bool warned;
} folder_tree;

/* Makes the top and the folders that are selected. False if the top cannot be used. */
bool folders_open(folder_tree *tree, const selection *chosen, bool *all_made);
/* Gives the folders that were made their permissions and times, now that they are filled. */
bool folders_close(folder_tree *tree);

/* Opens the folder of an entry, creating it if need be, or gives -1. It removes from `attributes`
 * any permission that would expose the entry in that folder. Any thread may call. */
int folders_enter(folder_tree *tree, const char *name, ridgez_attributes *attributes);

/* The access for a restored file or folder. Rights meant for the archive's group go to no other
 * group. */
rdz_access folders_access_for(const folder_tree *tree, unsigned mode);

#endif
