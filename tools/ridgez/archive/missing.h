/* Finds what a user may believe to be in an archive, but is not.
 *
 *     links.c      the targets of symbolic links, for `pack` and `add`
 *     new_files.c  files that lie in the archived folders but have no entry, for `diff` */
#ifndef TOOLS_RIDGEZ_MISSING_H
#define TOOLS_RIDGEZ_MISSING_H

#include "tools/ridgez/archive/names.h"

/* ---- links.c. A collection may consist of nothing but links, as under git-annex, and the user
 * must not be led to believe that an archive of them holds the prints. */

/* Reports each link whose target is neither among the sources nor in the archive. It also drops
 * such a link if it would replace a file's entry. Returns true if there is no such link. */
bool check_link_targets(session *work, source_list *sources);

/* Reads the target of an entry that is a link. It reports a failure. */
bool read_link_entry(const session *work, const ridgez_entry *entry,
                     char target[RIDGEZ_MAX_NAME + 1]);

/* ---- new_files.c */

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
