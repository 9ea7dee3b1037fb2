/* The files that no output may replace. */
#include "tools/common/protected.h"

#include "tools/common/message.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

typedef struct {
    dev_t device;
    ino_t inode;
    protection reason;
} entry;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

static int compare(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

bool protect_file(const struct stat *file, protection reason)
{
    /* A terminal or a socket may well be both the input and the output. */
    if (!S_ISREG(file->st_mode))
        return true;
    entry *added = malloc(sizeof *added);
    if (!added)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    *added = (entry){file->st_dev, file->st_ino, reason};
    pthread_mutex_lock(&mutex);
    entry *const *found = tsearch(added, &tree, compare);
    if (!found || *found != added)
        free(added);
    pthread_mutex_unlock(&mutex);
    return found || fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

bool protect_input(const char *path)
{
    struct stat file;
    return stat(path, &file) != 0 || protect_file(&file, PROTECTED_INPUT);
}

protection protection_of(const struct stat *file)
{
    entry key = {file->st_dev, file->st_ino, UNPROTECTED};
    pthread_mutex_lock(&mutex);
    entry *const *found = tfind(&key, &tree, compare);
    protection reason = found ? (*found)->reason : UNPROTECTED;
    pthread_mutex_unlock(&mutex);
    return reason;
}
