/* ridgez add: appends to an archive, and writes its index anew if that was damaged. */
#include "codec/archive/archive.h"
#include "tools/common/message.h"
#include "tools/ridgez/archive/archive_messages.h"
#include "tools/ridgez/archive/lock.h"
#include "tools/ridgez/archive/store.h"
#include "tools/ridgez/commands.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

static ridgez_archive *open_for_adding(const char *path)
{
    ridgez_archive *archive = NULL;
    int fd = open_locked(path, O_RDWR);
    if (fd < 0 && errno == ENOENT)
        fail(path, "no such archive; ridgez pack makes one");
    else
        check_opened(path, fd < 0 ? RIDGEZ_ERROR_IO : rdz_archive_adopt(fd, &archive));
    return archive;
}

/* As with pack, a print that is not for everyone must not become readable by being stored. */
static bool keep_private(const store *self, int fd)
{
    mode_t mode = self->sources.archive.st_mode;
    if (!self->sources.any_private || !(mode & S_IROTH))
        return true;
    if (fchmod(fd, mode & S_IRWXU) != 0)
        return fail_errno(self->path, "cannot be made as private as the files to add");
    warning(self->path, "is now for its owner alone, since not everyone may read the new files");
    return true;
}

static bool add(store *self, operands arguments, ridgez_archive *archive)
{
    if (!archive->recognized)
        return fail(self->path,
                    "has lost both its ends, or is no archive; unpack it and pack anew");
    const ridgez_entry *entries;
    size_t count;
    if (!check_status(self->path, ridgez_archive_list(archive, &entries, &count)))
        return false;
    ridgez_archive_health health = ridgez_archive_get_health(archive);
    if (health != RIDGEZ_ARCHIVE_SOUND)
        warning(self->path, "%s; writing a new index", health_text(health));
    store_collect(self, arguments);
    return keep_private(self, archive->file.fd) && store_sources(self, archive->file.fd, archive);
}

int add_command(int argc, char **argv)
{
    store self = {0};
    bool repair = false;
    const option table[] = {
        OPTION_FLAG('f', "force", &self.force, "replace entries whose files have changed"),
        OPTION_FLAG(0, "repair", &repair, "need no PATH: just mend a damaged index"),
        STORE_OPTIONS(&self),
        OPTIONS_END,
    };
    operands arguments = options_parse(argc, argv, table, 1, ANY_NUMBER);
    if (arguments.count == 1 && !self.list.file && !repair)
        usage_error("name the archive, and then the files or folders to add");
    self.path = arguments.names[0];
    ridgez_archive *archive = open_for_adding(self.path);
    bool added = archive && add(&self, arguments, archive);
    ridgez_archive_close(archive);
    sources_free(&self.sources);
    return added && self.all_stored ? EXIT_SUCCESS : EXIT_FAILURE;
}
