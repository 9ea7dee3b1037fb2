/* Makes the names of outputs outlast a power cut. */
#include "tools/common/output.h"

#include "lib/sys/identity.h"
#include "lib/sys/publish.h"
#include "tools/common/message.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    int fd;
    struct stat status;
    char output[PATH_MAX]; /* for messages */
} unsynced_folder;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static unsynced_folder waiting = {.fd = -1};

static bool sync_folder(const unsynced_folder *folder)
{
    if (rdz_sync_and_close_folder(folder->fd) != RIDGEZ_OK)
        return fail_errno(folder->output, "was written, but cannot be synced to disk");
    return true;
}

/* At most one folder waits for its sync. This syncs the one that waited until now, unless `next` is
 * the same folder. */
static bool replace_waiting(const unsynced_folder *next)
{
    pthread_mutex_lock(&mutex);
    unsynced_folder last = waiting;
    waiting = *next;
    pthread_mutex_unlock(&mutex);
    if (last.fd < 0)
        return true;
    if (next->fd < 0 || !rdz_same_file(&last.status, &next->status))
        return sync_folder(&last);
    close(last.fd);
    return true;
}

bool sync_output(int base, const char *path, const char *shown, bool later)
{
    unsynced_folder folder;
    snprintf(folder.output, sizeof folder.output, "%s", shown);
    folder.fd = rdz_open_folder_of(base, path);
    if (later && folder.fd >= 0 && fstat(folder.fd, &folder.status) == 0)
        return replace_waiting(&folder);
    return sync_folder(&folder);
}

bool sync_finish(void)
{
    return replace_waiting(&(unsynced_folder){.fd = -1});
}
