/* The symbolic links among the sources. A collection may consist of nothing but links, as under
 * git-annex, and the user must not be led to believe that an archive of them holds the prints. */
#ifndef TOOLS_RIDGEZ_LINKS_H
#define TOOLS_RIDGEZ_LINKS_H

#include "tools/ridgez/archive/names.h"

/* Reports each link whose target is neither among the sources nor in the archive. It also drops
 * such a link if it would replace a file's entry. Returns true if there is no such link. */
bool check_link_targets(session *work, source_list *sources);

/* Reads the target of an entry that is a link. It reports a failure. */
bool read_link_entry(const session *work, const ridgez_entry *entry,
                     char target[RIDGEZ_MAX_NAME + 1]);

#endif
