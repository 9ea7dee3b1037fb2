/* The files that no output may replace. */
#include "tools/common/output.h"

#include "lib/sys/identity.h"
#include "tools/common/message.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

typedef struct {
    rdz_file_id id; /* first, so that rdz_compare_file_ids can compare entries */
    protection reason;
} entry;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

bool protect_file(const struct stat *file, protection reason)
{
    /* A terminal or a socket may well be both the input and the output. */
    if (!S_ISREG(file->st_mode))
        return true;
    entry *added = malloc(sizeof *added);
    if (!added)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    *added = (entry){rdz_file_id_of(file), reason};
    pthread_mutex_lock(&mutex);
    entry *const *found = tsearch(added, &tree, rdz_compare_file_ids);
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
    entry key = {rdz_file_id_of(file), UNPROTECTED};
    pthread_mutex_lock(&mutex);
    entry *const *found = tfind(&key, &tree, rdz_compare_file_ids);
    protection reason = found ? (*found)->reason : UNPROTECTED;
    pthread_mutex_unlock(&mutex);
    return reason;
}
