/* Searching the folders of an archive, on the disk, for what the archive lacks. */
#ifndef TOOLS_RIDGEZ_NEW_FILES_H
#define TOOLS_RIDGEZ_NEW_FILES_H

#include "tools/ridgez/archive/names.h"

/* The caller sets the members above the gap, and zeroes the rest. */
typedef struct {
    session *work;
    const selection *all;      /* every entry, excluded ones too */
    const name_options *names; /* for --exclude */
    const char *top;           /* the folder that the entries' names start from, or NULL */
    struct stat archive;       /* the archive's own file, which never counts as new */

    size_t not_compared; /* names that lie beside the archived folders */
} new_file_search;

/* Records RIDGEZ_EVENT_NEW for each name on the disk that has no entry. The search starts at the
 * deepest folder that holds all entries. Names directly in the top are searched only if the top was
 * packed as ".". Returns true if everything could be searched. */
bool find_new_files(new_file_search *search);

#endif
