/* Temporary files that a fatal signal removes. */
#include "tools/common/temporary.h"

#include "tools/common/message.h"
#include "tools/common/path.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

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

/* Keeps the flag, so that no thread makes another file before the process ends. */
static void clean_up_and_die(int number)
{
    while (atomic_flag_test_and_set(&busy))
        continue;
    while (creating)
        continue;
    for (const temporary *file = live; file; file = file->next)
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
    free(file->path);
    file->path = NULL;
}

int temporary_create(temporary *file, int folder, const char *beside, mode_t mode)
{
    static atomic_uint serial;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    /* The time sets apart equal process ids on machines that share the folder. */
    char *path = format_text("%.*s.ridgez-%ld-%u-%lx.tmp", (int)(path_base(beside) - beside),
                             beside, (long)getpid(), serial++, (unsigned long)now.tv_nsec);
    if (!path)
        return -1;
    sigset_t before = lock();
    *file = (temporary){folder, path, live};
    live = file;
    creating++;
    /* Creating may wait for the disk, and other threads should not. */
    atomic_flag_clear(&busy);
    int fd = openat(folder, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    int cause = errno;
    creating--;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (fd < 0)
        forget(file);
    errno = cause;
    return fd;
}

void temporary_remove(temporary *file)
{
    if (!file->path)
        return;
    unlinkat(file->folder, file->path, 0);
    forget(file);
}
