/* The folders that unpack writes into. It never follows a link below the top, and lets nobody reach
 * a file who could not when it was stored. */
#ifndef TOOLS_RIDGEZ_FOLDERS_H
#define TOOLS_RIDGEZ_FOLDERS_H

#include "lib/sys/access.h"
#include "tools/ridgez/archive/names.h"

#include <stdatomic.h>

typedef struct {
    const ridgez_entry *entry;
    ridgez_attributes attributes;
} restored_folder;

/* Starts zeroed, but for the first part. */
typedef struct {
    session *work;
    const char *path; /* of the top; NULL for the working folder */

    int fd;
    gid_t group;      /* the archive's, which is the one that its entries' permissions mean */
    unsigned guarded; /* whom the way to the top keeps out, as permission bits */
    unsigned hidden;  /* whom the way to the archive does, and the way to the top does not share */
    restored_folder *made;
    size_t made_count;
    restored_folder *opened; /* those that were there, and let in whom their entries keep out */
    size_t opened_count;
    atomic_bool warned;
} folder_tree;

/* Makes the top and the folders that are selected. False if the top cannot be used. */
bool folders_open(folder_tree *tree, const selection *chosen, bool *all_made);
/* Gives the folders that were made their permissions and times, now that they are filled. */
bool folders_close(folder_tree *tree);

/* Opens the folder of an entry, making it if need be, or gives -1. It takes from the attributes the
 * permissions that would open up the entry there. Any thread may call. */
int folders_enter(folder_tree *tree, const char *name, ridgez_attributes *attributes);

/* What to give a restored file or folder. Permissions that were for the archive's group go to no
 * other. */
rdz_access folders_access_for(const folder_tree *tree, unsigned mode);

#endif
