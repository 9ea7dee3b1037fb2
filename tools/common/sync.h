/* Makes the names of outputs outlast a power cut. Any thread may call. */
#ifndef TOOLS_SYNC_H
#define TOOLS_SYNC_H

#include <stdbool.h>

/* Syncs the folder of a path that is relative to `base`. That takes longer than coding a print, so
 * outputs that follow one another in a folder may share one sync `later`: at an output in another
 * folder, or at sync_finish. Both report a failure. */
bool sync_output(int base, const char *path, const char *shown, bool later);
bool sync_finish(void);

#endif
