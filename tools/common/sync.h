/* Makes the names of outputs outlast a power cut. Any thread may call. */
#ifndef TOOLS_SYNC_H
#define TOOLS_SYNC_H

#include <stdbool.h>

/* Syncs the folder that holds `path`, which is relative to `base`. A sync takes longer than coding
 * a print, so with `later` it is put off until an output goes to another folder, or until
 * sync_finish. Both report a failure, naming the output as `shown`. */
bool sync_output(int base, const char *path, const char *shown, bool later);
bool sync_finish(void);

#endif
