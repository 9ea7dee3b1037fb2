/* The C library's calls on files, which fail on demand. */
#include "tests/faults/fault.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

UNSANITIZED static bool fails_with(int cause)
{
    errno = cause;
    return true;
}

UNSANITIZED static bool refused(void)
{
    if (fault.kind != FAILED_CALL && fault.kind != DEAD_DISK)
        return false;
    bool first = fault.chances++ == fault.spared;
    return (first || (fault.kind == DEAD_DISK && fault_struck(&fault))) && fails_with(EIO);
}

/* Two transfers of three must be repeated, and the third moves half of its bytes. */
static bool transfer_refused(size_t *size, int second_cause)
{
    if (fault.kind != SHORT_CALLS)
        return refused();
    *size -= *size / 2;
    unsigned long turn = fault.chances++ % 3;
    return turn < 2 && fails_with(turn ? second_cause : EINTR);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

ssize_t read(int fd, void *data, size_t size)
{
    return transfer_refused(&size, EAGAIN) ? -1 : REAL(read)(fd, data, size);
}

ssize_t write(int fd, const void *data, size_t size)
{
    return transfer_refused(&size, EAGAIN) ? -1 : REAL(write)(fd, data, size);
}

ssize_t pread(int fd, void *data, size_t size, off_t position)
{
    return transfer_refused(&size, EINTR) ? -1 : REAL_LARGE(pread)(fd, data, size, position);
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t position)
{
    return transfer_refused(&size, EINTR) ? -1 : REAL_LARGE(pwrite)(fd, data, size, position);
}

int openat(int folder, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    unsigned mode = flags & O_CREAT ? va_arg(rest, unsigned) : 0;
    va_end(rest);
    return refused() ? -1 : REAL_LARGE(openat)(folder, path, flags, mode);
}

/* No command creates a file with this one. */
int open(const char *path, int flags, ...)
{
    return openat(AT_FDCWD, path, flags);
}

int dup(int fd)
{
    return refused() ? -1 : REAL(dup)(fd);
}

/* It only counts, since a real one would take most of the time. */
int fsync(int fd)
{
    (void)fd;
    return refused() ? -1 : 0;
}

/* It can lose data only if the file was written, and closes the file even then. */
int close(int fd)
{
    struct stat file;
    bool written = (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY && !fstat(fd, &file);
    int result = REAL(close)(fd);
    return written && file.st_nlink && refused() ? -1 : result;
}

int ftruncate(int fd, off_t size)
{
    return refused() ? -1 : REAL_LARGE(ftruncate)(fd, size);
}

int flock(int fd, int operation)
{
    return refused() ? -1 : REAL(flock)(fd, operation);
}

int mkdirat(int folder, const char *path, mode_t mode)
{
    return refused() ? -1 : REAL(mkdirat)(folder, path, mode);
}

int linkat(int folder, const char *path, int new_folder, const char *new_path, int flags)
{
    if (refused() || (fault.kind == SHORT_CALLS && fails_with(EPERM)))
        return -1;
    return REAL(linkat)(folder, path, new_folder, new_path, flags);
}

int renameat(int folder, const char *path, int new_folder, const char *new_path)
{
    return refused() ? -1 : REAL(renameat)(folder, path, new_folder, new_path);
}

/* No thread starts under a fault, so the calls come in the same order every time. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                   void *argument)
{
    return fault.kind ? EAGAIN : REAL(pthread_create)(thread, attributes, work, argument);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
