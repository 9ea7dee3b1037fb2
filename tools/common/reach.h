/* Who can reach a file. Its folders count as much as its own permissions. */
#ifndef TOOLS_REACH_H
#define TOOLS_REACH_H

#include <sys/stat.h>

/* The input's mode, less the rights of the group and of others if a folder keeps them from it.
 * Folders that also hold the output do not count, since they guard it too. The output need not
 * exist, but its folder must. If in doubt, only the owner's rights are left. */
mode_t reachable_mode(const char *input, const struct stat *status, const char *output);

#endif
