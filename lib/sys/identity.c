/* Comparing the statuses of files. */
#include "lib/sys/identity.h"

#include <fcntl.h>
#include <time.h>

enum {
    CLOCK_TICK_NANOSECONDS = 11 * 1000 * 1000 /* a little over the longest tick that Linux has */
};

rdz_file_id rdz_file_id_of(const struct stat *status)
{
    return (rdz_file_id){status->st_dev, status->st_ino};
}

int rdz_compare_file_ids(const void *first, const void *second)
{
    const rdz_file_id *a = first, *b = second;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

bool rdz_same_file(const struct stat *first, const struct stat *second)
{
    rdz_file_id a = rdz_file_id_of(first), b = rdz_file_id_of(second);
    return rdz_compare_file_ids(&a, &b) == 0;
}

bool rdz_has_name(int fd, int folder, const char *path)
{
    struct stat opened, named;
    if (fstat(fd, &opened) != 0 || fstatat(folder, path, &named, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    return rdz_same_file(&opened, &named);
}

void rdz_wait_out_tick(const struct stat *status)
{
    struct timespec now;
    if (!S_ISREG(status->st_mode) || clock_gettime(CLOCK_REALTIME, &now) != 0)
        return;
    double age = difftime(now.tv_sec, status->st_ctim.tv_sec) * 1e9 +
                 (double)(now.tv_nsec - status->st_ctim.tv_nsec);
    if (age >= 0 && age < CLOCK_TICK_NANOSECONDS)
        nanosleep(&(struct timespec){.tv_nsec = CLOCK_TICK_NANOSECONDS - (long)age}, NULL);
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* A writer can set the time of modification back, but not the time of the status change. */
bool rdz_file_changed(const struct stat *before, const struct stat *after)
{
    return after->st_size != before->st_size || !same_time(after->st_mtim, before->st_mtim) ||
           !same_time(after->st_ctim, before->st_ctim);
}
