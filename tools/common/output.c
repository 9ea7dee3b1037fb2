/* Deciding whether and how an output may be written, and writing it. */
#include "tools/common/output.h"

#include "lib/sys/identity.h"
#include "lib/sys/io.h"
#include "lib/sys/publish.h"
#include "tools/common/message.h"
#include "tools/common/path.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum {
    REFUSED,
    AS_FILE,
    AS_DEVICE,
    AS_STDOUT
} route;

const struct stat output_private = {.st_mode = S_IFREG | 0600,
                                    .st_uid = (uid_t)-1,
                                    .st_gid = (gid_t)-1,
                                    .st_atim.tv_nsec = UTIME_OMIT,
                                    .st_mtim.tv_nsec = UTIME_OMIT};

const char *output_name(const char *path, const output_rules *rules)
{
    if (rules->name)
        return rules->name;
    return path_is_standard(path) && !rules->only_file ? "(stdout)" : path;
}

static output_file describe(const char *path, const output_rules *rules)
{
    output_file file = {.fd = -1, .path = path, .rules = *rules};
    if (!rules->folder)
        file.rules.folder = AT_FDCWD;
    file.rules.name = output_name(path, rules);
    if (rules->like && !S_ISREG(rules->like->st_mode))
        file.rules.like = NULL;
    return file;
}

static bool fail_exists(const output_file *file)
{
    return fail(file->rules.name, "already exists; use -f to overwrite it");
}

static bool may_change(const output_file *file, const struct stat *target)
{
    protection reason = file->rules.unprotected ? UNPROTECTED : protection_of(target);
    if (reason == PROTECTED_INPUT)
        return fail(file->rules.name, "is an input; it cannot be the output too");
    if (reason == PROTECTED_OUTPUT)
        return fail(file->rules.source, "not written: %s is already an output of this run",
                    file->rules.name);
    return !S_ISDIR(target->st_mode) || fail(file->rules.name, "is a directory");
}

static bool may_write_to(const output_file *file, int fd)
{
    return file->rules.text || !isatty(fd) ||
           fail(file->rules.name,
                "will not write binary data to a terminal; redirect it or use -o");
}

static bool is_open_as(int fd, const struct stat *target)
{
    struct stat opened;
    return fstat(fd, &opened) == 0 && rdz_same_file(&opened, target);
}

/* Whether the output goes into what has its name, and does not replace it. */
static bool is_written_directly(const output_rules *rules, const struct stat *target)
{
    if (S_ISCHR(target->st_mode) || S_ISFIFO(target->st_mode))
        return true;
    return rules->force && (!S_ISREG(target->st_mode) || is_open_as(STDERR_FILENO, target));
}

/* A link that leads nowhere takes up the name too. */
static bool may_take_name(const output_file *file)
{
    struct stat old;
    if (fstatat(file->rules.folder, file->path, &old, AT_SYMLINK_NOFOLLOW) == 0)
        return file->rules.force || fail_exists(file);
    return errno == ENOENT || fail_errno(file->rules.name, "cannot create");
}

/* It reports the reason for a refusal. */
static route choose_route(const output_file *file)
{
    const output_rules *rules = &file->rules;
    struct stat target;
    bool exists;
    if (path_is_standard(file->path) && !rules->only_file)
        exists = fstat(STDOUT_FILENO, &target) == 0;
    else
        exists = fstatat(rules->folder, file->path, &target, 0) == 0;
    if (exists && !may_change(file, &target))
        return REFUSED;
    if (exists && !rules->only_file) {
        /* This covers /dev/stdout, a link that must not be replaced. */
        if (is_open_as(STDOUT_FILENO, &target))
            return may_write_to(file, STDOUT_FILENO) ? AS_STDOUT : REFUSED;
        if (is_written_directly(rules, &target))
            return AS_DEVICE;
    }
    return may_take_name(file) ? AS_FILE : REFUSED;
}

bool output_allowed(const char *path, const output_rules *rules)
{
    output_file file = describe(path, rules);
    return choose_route(&file) != REFUSED;
}

bool output_open(output_file *file, const char *path, const output_rules *rules)
{
    *file = describe(path, rules);
    switch (choose_route(file)) {
    case REFUSED:
        return false;
    case AS_FILE:
        file->fd = temporary_create(&file->draft, file->rules.folder, path,
                                    file->rules.like ? 0600 : 0666);
        break;
    case AS_DEVICE:
        file->fd = openat(file->rules.folder, path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
        break;
    case AS_STDOUT:
        fflush(stdout);
        file->fd = dup(STDOUT_FILENO);
        break;
    }
    if (file->fd < 0)
        return fail_errno(file->rules.name, "cannot create");
    if (may_write_to(file, file->fd))
        return true;
    output_discard(file);
    return false;
}

bool output_write(output_file *file, const void *data, size_t size)
{
    if (rdz_write_next(file->fd, data, size) != RIDGEZ_OK)
        return fail_errno(file->rules.name, "cannot write");
    return true;
}

/* A failure is ignored: the draft was created private, and then stays so. */
static void copy_attributes(int fd, const output_rules *rules)
{
    const struct stat *like = rules->like;
    const rdz_access plain = {
        .mode = like->st_mode & 0777, .owner = like->st_uid, .group = like->st_gid};
    rdz_access_give(fd, rules->access ? rules->access : &plain);
    futimens(fd, (struct timespec[]){like->st_atim, like->st_mtim});
}

static bool take_name(const output_file *file)
{
    const temporary *draft = &file->draft;
    if (!temporary_is_ours(draft))
        return fail(file->rules.name, "not written: another process is writing it too");
    ridgez_status status =
        rdz_draft_publish(draft->lock, draft->folder, draft->path, file->path, file->rules.force);
    if (status == RIDGEZ_ERROR_EXISTS)
        return fail_exists(file);
    return status == RIDGEZ_OK || fail_errno(file->rules.name, "cannot create");
}

static bool publish(const output_file *file, const struct stat *written)
{
    /* Another thread may have made a file of this name since it was checked. */
    static pthread_mutex_t naming = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&naming);
    bool named =
        choose_route(file) != REFUSED && protect_file(written, PROTECTED_OUTPUT) && take_name(file);
    pthread_mutex_unlock(&naming);
    return named;
}

/* Some file systems report a failed write only when the file is closed. */
static bool close_output(output_file *file)
{
    bool closed = close(file->fd) == 0;
    file->fd = -1;
    return closed || fail_errno(file->rules.name, "cannot write");
}

static bool commit_draft(output_file *file)
{
    if (file->rules.like)
        copy_attributes(file->fd, &file->rules);
    /* EINVAL means that the file system has no way to sync. */
    bool synced = rdz_sync_file(file->fd) == RIDGEZ_OK || errno == EINVAL;
    struct stat written;
    if (!synced || fstat(file->fd, &written) != 0)
        return fail_errno(file->rules.name, "cannot write");
    return close_output(file) && publish(file, &written);
}

bool output_commit(output_file *file)
{
    if (!file->draft.path) /* a device, a FIFO or standard output */
        return close_output(file);
    bool published = commit_draft(file);
    output_discard(file);
    if (!published)
        return false;
    /* The draft's name is gone by now, so a power cut cannot bring it back after this sync. */
    return sync_output(file->rules.folder, file->path, file->rules.name, file->rules.one_of_many);
}

void output_discard(output_file *file)
{
    rdz_close(file->fd);
    file->fd = -1;
    temporary_remove(&file->draft);
}

bool output_save(const char *path, const output_rules *rules, const void *data, size_t size)
{
    output_file file;
    if (!output_open(&file, path, rules))
        return false;
    if (output_write(&file, data, size))
        return output_commit(&file);
    output_discard(&file);
    return false;
}

/* The new link takes the old file's place in one step. */
static bool replace_by_link(const output_file *file, const char *target)
{
    int folder = file->rules.folder;
    struct stat old;
    if (fstatat(folder, file->path, &old, AT_SYMLINK_NOFOLLOW) == 0 && !may_change(file, &old))
        return false;
    if (!file->rules.force)
        return fail_exists(file);
    char *draft = temporary_link_name(file->path);
    if (!draft)
        return false;
    unlinkat(folder, draft, 0); /* a killed run may have left it */
    bool done =
        symlinkat(target, folder, draft) == 0 && renameat(folder, draft, folder, file->path) == 0;
    if (!done) {
        fail_errno(file->rules.name, "cannot create");
        unlinkat(folder, draft, 0);
    }
    free(draft);
    return done;
}

bool output_link(const char *path, const output_rules *rules, const char *target)
{
    output_file file = describe(path, rules);
    int folder = file.rules.folder;
    if (symlinkat(target, folder, path) != 0) {
        if (errno != EEXIST)
            return fail_errno(file.rules.name, "cannot create");
        if (!replace_by_link(&file, target))
            return false;
    }
    if (rules->like)
        utimensat(folder, path, (struct timespec[]){rules->like->st_atim, rules->like->st_mtim},
                  AT_SYMLINK_NOFOLLOW);
    return sync_output(folder, path, file.rules.name, rules->one_of_many);
}
