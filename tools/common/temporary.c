/* Creating temporary files, and removing them whatever ends the run.
 *
 * A file's name follows from that of its output, and its writer keeps it locked. So a later run
 * finds it without searching the folder, and knows that it is left over if it can be locked. */
#include "tools/common/temporary.h"

#include "tools/common/message.h"
#include "tools/common/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    MAX_RIVALS = 64 /* other writers of the same output, each of which takes a number */
};

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE,   SIGALRM, SIGTERM,
                                    SIGUSR1, SIGUSR2, SIGXCPU, SIGVTALRM, SIGPROF};

/* A handler may not wait on a mutex, so a flag guards the list. A thread blocks signals while it
 * holds the flag or creates a file, and so never waits for itself. */
static atomic_flag busy = ATOMIC_FLAG_INIT;
static atomic_uint creating; /* how many files of the list may not exist yet */
static temporary *live;

static sigset_t lock(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    while (atomic_flag_test_and_set(&busy))
        sched_yield();
    return before;
}

static bool has_name(int fd, int folder, const char *path)
{
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && fstatat(folder, path, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           is_same_file(&opened, &named);
}

bool temporary_is_ours(const temporary *file)
{
    return file->lock >= 0 && has_name(file->lock, file->folder, file->path);
}

/* Keeps the flag, so that no thread makes another file before the process ends. */
static void clean_up_and_die(int number)
{
    while (atomic_flag_test_and_set(&busy))
        continue;
    while (creating)
        continue;
    for (const temporary *file = live; file; file = file->next)
        if (temporary_is_ours(file))
            unlinkat(file->folder, file->path, 0);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number); /* the first process of a container survives the signal */
}

void temporary_catch_signals(void)
{
    struct sigaction action = {.sa_handler = clean_up_and_die}, before;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        if (sigaction(fatal_signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &action, NULL);
    /* A limit on file size then fails the write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
}

static void forget(temporary *file)
{
    sigset_t before = lock();
    temporary **link = &live;
    while (*link != file)
        link = &(*link)->next;
    *link = file->next;
    atomic_flag_clear(&busy);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (file->lock >= 0)
        close(file->lock);
    file->path = NULL;
}

/* The output's own name may be too long to add to, so its FNV-1a hash stands for it. */
static char *name_for(const char *output, const char *kind, unsigned number)
{
    const char *base = path_base(output);
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (const char *next = base; *next; next++)
        hash = (hash ^ (unsigned char)*next) * UINT64_C(0x100000001b3);
    return format_text("%.*s.ridgez-%016" PRIx64 "-%s%u.tmp", (int)(base - output), output, hash,
                       kind, number);
}

char *temporary_link_name(const char *output)
{
    return name_for(output, "link", 0);
}

/* Whether the name is now free. It is not if a living writer has the file. */
static bool remove_if_left_over(int folder, const char *path)
{
    int fd = openat(folder, path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 && errno == EACCES) /* it had been given the permissions of a read-only input */
        fd = openat(folder, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT;
    bool removed = flock(fd, LOCK_EX | LOCK_NB) == 0 && has_name(fd, folder, path) &&
                   unlinkat(folder, path, 0) == 0;
    close(fd);
    return removed;
}

/* False, with errno set, if the file could not be made. Otherwise it takes the path over. */
static bool create_named(temporary *file, int folder, char *path, mode_t mode)
{
    const int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    sigset_t before = lock();
    *file = (temporary){folder, path, -1, live};
    live = file;
    creating++;
    /* Creating may wait for the disk, and other threads should not. */
    atomic_flag_clear(&busy);
    file->lock = openat(folder, path, flags, mode);
    int cause = errno;
    if (file->lock < 0 && cause == EEXIST && remove_if_left_over(folder, path)) {
        file->lock = openat(folder, path, flags, mode);
        cause = errno;
    }
    creating--;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    /* Until the file is locked, another run can take it for left over. A file system that has no
     * locks lets no run do that. */
    bool made = file->lock >= 0;
    if (made) {
        bool taken = flock(file->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        made = !taken && temporary_is_ours(file);
        cause = EEXIST;
    }
    if (!made)
        forget(file);
    errno = cause;
    return made;
}

int temporary_create(temporary *file, int folder, const char *output, mode_t mode)
{
    for (unsigned number = 0;; number++) {
        char *path = name_for(output, "", number);
        if (!path)
            return -1;
        if (create_named(file, folder, path, mode))
            break;
        int cause = errno;
        free(path);
        errno = cause;
        if (cause != EEXIST || number == MAX_RIVALS)
            return -1;
    }
    /* The writer closes its descriptor before it names the file, and the lock must outlast that. */
    int fd = fcntl(file->lock, F_DUPFD_CLOEXEC, 0), cause = errno;
    if (fd < 0)
        temporary_remove(file);
    errno = cause;
    return fd;
}

void temporary_remove(temporary *file)
{
    if (!file->path)
        return;
    if (temporary_is_ours(file))
        unlinkat(file->folder, file->path, 0);
    char *path = file->path;
    forget(file);
    free(path);
}
