/* Searching the folders of an archive, on the disk, for what the archive lacks. */
#ifndef TOOLS_RIDGEZ_NEW_FILES_H
#define TOOLS_RIDGEZ_NEW_FILES_H

#include "tools/ridgez/archive/names.h"

/* Starts zeroed, but for the first part. */
typedef struct {
    session *work;
    const selection *all;      /* every entry, excluded ones too */
    const name_options *names; /* for --exclude */
    const char *top;           /* the folder that the entries' names start from, or NULL */
    struct stat archive;       /* which is not new */

    size_t not_compared; /* names that lie beside the archived folders */
} new_file_search;

/* Gives an event to each name that has no entry, from the entries' deepest common folder down. If
 * that is the top, the top's own names count only if it was packed as ".". Whether all could be
 * searched. */
bool find_new_files(new_file_search *search);

#endif
