/* Naming the drafts of outputs, and removing them when a signal ends the run.
 *
 * lib/sys/publish.h creates and locks a draft. This file adds what a library must not have: a
 * global list of the live drafts, and a signal handler that goes through it. */
#include "tools/common/output.h"

#include "lib/sys/identity.h"
#include "lib/sys/io.h"
#include "lib/sys/path.h"
#include "lib/sys/publish.h"
#include "tools/common/message.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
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

/* Returns the signal mask to restore after clearing the flag. */
static sigset_t lock(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    while (atomic_flag_test_and_set(&busy))
        sched_yield();
    return before;
}

bool temporary_is_ours(const temporary *file)
{
    return file->lock >= 0 && rdz_has_name(file->lock, file->folder, file->path);
}

/* This never clears the flag, so that no thread makes another file before the process ends. */
static void clean_up_and_die(int number)
{
    while (atomic_flag_test_and_set(&busy))
        continue;
    while (creating)
        continue;
    for (const temporary *file = live; file; file = file->next)
        rdz_draft_remove(file->lock, file->folder, file->path);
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
    rdz_close(file->lock);
    file->path = NULL;
}

/* The output's own name may be too long to add to, so its FNV-1a hash stands for it. */
static char *name_for(const char *output, const char *kind, unsigned number)
{
    const char *base = rdz_path_base(output);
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

/* On success, the temporary takes the path over. */
static rdz_draft_result create_named(temporary *file, int folder, char *path, mode_t mode)
{
    sigset_t before = lock();
    *file = (temporary){folder, path, -1, live};
    live = file;
    creating++;
    /* Creating may wait for the disk, and other threads should not have to wait with it. */
    atomic_flag_clear(&busy);
    rdz_draft_result result = rdz_draft_create(folder, path, mode, RDZ_LOCK_OPTIONAL, &file->lock);
    int cause = errno;
    creating--;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (result != RDZ_DRAFT_OK)
        forget(file);
    errno = cause;
    return result;
}

/* Tries the output's numbered names in turn, since other runs may be writing the same output. */
static bool create_under_free_name(temporary *file, int folder, const char *output, mode_t mode)
{
    for (unsigned number = 0; number <= MAX_RIVALS; number++) {
        char *path = name_for(output, "", number);
        if (!path)
            return false;
        rdz_draft_result result = create_named(file, folder, path, mode);
        if (result == RDZ_DRAFT_OK)
            return true;
        int cause = errno;
        free(path);
        errno = cause;
        if (result == RDZ_DRAFT_FAILED)
            return false;
    }
    errno = EEXIST;
    return false;
}

int temporary_create(temporary *file, int folder, const char *output, mode_t mode)
{
    if (!create_under_free_name(file, folder, output, mode))
        return -1;
    /* The writer closes its descriptor before it names the file, and the lock must outlast that. */
    int fd = fcntl(file->lock, F_DUPFD_CLOEXEC, 0);
    int cause = errno;
    if (fd < 0)
        temporary_remove(file);
    errno = cause;
    return fd;
}

void temporary_remove(temporary *file)
{
    if (!file->path)
        return;
    rdz_draft_remove(file->lock, file->folder, file->path);
    char *path = file->path;
    forget(file);
    free(path);
}
