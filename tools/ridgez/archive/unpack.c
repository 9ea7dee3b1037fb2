/* ridgez unpack: restores entries as files, and writes nothing outside its folder. */
#include "tools/common/destination.h"
#include "tools/common/jobs.h"
#include "tools/common/load.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/save.h"
#include "tools/common/text.h"
#include "tools/ridgez/archive/retrieve.h"
#include "tools/ridgez/archive/sources.h"
#include "tools/ridgez/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

typedef struct {
    retrieval source;
    name_list list;
    const char *folder;
    bool force, to_stdout;
    ridgez_format format;
    int folder_fd;
} unpacking;

/* Opens the folder of a file one step at a time, since a whole path would lead through links.
 * Cuts the name at its slashes. */
static int open_parent(int top, char *name, const char *shown)
{
    int fd = dup(top);
    for (char *slash; fd >= 0 && (slash = strchr(name, '/')); name = slash + 1) {
        *slash = 0;
        int child = ensure_folder(fd, name) ? openat(fd, name, FOLDER_FLAGS | O_NOFOLLOW) : -1;
        int cause = errno;
        close(fd);
        fd = child;
        errno = cause;
    }
    if (fd < 0 && (errno == ELOOP || errno == ENOTDIR))
        fail(shown, "not written: one of its folders is a link or a file");
    else if (fd < 0)
        fail_errno(shown, "cannot create its folder");
    return fd;
}

static ridgez_format format_of(const unpacking *self, const char *name, const ridgez_image *image)
{
    return self->format    ? self->format
           : image->format ? image->format
                           : format_for_path(name, image);
}

static bool write_file(const unpacking *self, char *name, const ridgez_attributes *attributes,
                       const ridgez_image *image)
{
    struct stat like = {.st_mode = S_IFREG | attributes->mode,
                        .st_uid = (uid_t)-1,
                        .st_gid = (gid_t)-1,
                        .st_atim.tv_nsec = UTIME_OMIT,
                        .st_mtim = {(time_t)attributes->seconds, (long)attributes->nanoseconds}};
    const char *base = path_base(name);
    char *shown = path_join(self->folder, name);
    output_rules rules = {.force = self->force,
                          .only_file = true,
                          .one_of_many = true,
                          .like = &like,
                          .folder = shown ? open_parent(self->folder_fd, name, shown) : -1,
                          .name = shown};
    bool written =
        rules.folder >= 0 && save_image(base, &rules, image, format_of(self, base, image));
    if (written)
        detail(shown, "written");
    if (rules.folder >= 0)
        close(rules.folder);
    free(shown);
    return written;
}

static bool restore(void *context, const rdz_stored *stored, const ridgez_image *image)
{
    const unpacking *self = context;
    const char *name = stored->entry.name;
    if (self->to_stdout)
        return save_image("-", &(output_rules){0}, image, format_of(self, name, image));
    char *plain = entry_name(name);
    if (!plain)
        return false;
    bool safe = strcmp(plain, name) == 0;
    free(plain);
    if (!safe)
        return fail(self->source.path, "%s: not written: unsafe name", name);
    char *path = self->format ? path_for_format(name, self->format) : format_text("%s", name);
    bool written = path && write_file(self, path, &stored->attributes, image);
    free(path);
    return written;
}

/* A NAME may be spelled as the PATH was that pack was given. */
static bool select_name(void *context, const char *path)
{
    unpacking *self = context;
    char *name = entry_name(path);
    bool selected =
        name && (*path || fail(NULL, "a NAME is empty")) && retrieval_select(&self->source, name);
    free(name);
    return selected;
}

static bool write_selected(unpacking *self)
{
    if (self->to_stdout && self->source.selected.count > 1)
        return fail(self->source.path, "-c writes one entry, but there are several; name one");
    if (self->to_stdout)
        return retrieval_run(&self->source, NULL, restore, self);
    if (self->folder && !make_folders(self->folder))
        return false;
    self->folder_fd = open(self->folder ? self->folder : ".", FOLDER_FLAGS);
    if (self->folder_fd < 0)
        return fail_errno(self->folder, "cannot open the folder");
    bool written = retrieval_run(&self->source, "unpacking", restore, self);
    close(self->folder_fd);
    return written;
}

static bool unpack(unpacking *self, operands names)
{
    bool done = names.count || self->list.file ? visit_names(names, &self->list, select_name, self)
                                               : retrieval_select(&self->source, "");
    if (self->source.selected.count)
        done &= write_selected(self);
    return check_health(&self->source) && done;
}

int unpack_command(int argc, char **argv)
{
    unpacking self = {0};
    const option table[] = {
        OPTION_TEXT(0, "out-dir", "DIR", &self.folder, "write into DIR, creating it"),
        OPTION_FLAG('c', "stdout", &self.to_stdout, "write one entry to standard output"),
        OPTION_FORCE(&self.force),
        OPTION_FORMAT(&self.format),
        NAME_LIST_OPTIONS(&self.list, "NAMEs"),
        OPTION_JOBS(&self.source.threads),
        OPTION_MAX_PIXELS(&self.source.options),
        OPTIONS_END,
    };
    operands arguments = options_parse(argc, argv, table, 1, ANY_NUMBER);
    if (self.to_stdout && self.folder)
        usage_error("-c and --out-dir exclude each other");
    self.source.path = arguments.names[0];
    bool done = retrieval_open(&self.source) &&
                unpack(&self, (operands){arguments.names + 1, arguments.count - 1});
    retrieval_close(&self.source);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
