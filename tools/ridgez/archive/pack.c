/* ridgez pack: makes an archive, which gets its name only once it is whole. */
#include "tools/common/destination.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/ridgez/archive/lock.h"
#include "tools/ridgez/archive/store.h"
#include "tools/ridgez/commands.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In `ridgez pack -f *.png` the archive's name was forgotten, and a print would be overwritten. */
static bool may_replace(const char *path)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return true;
    if (!S_ISREG(old.st_mode))
        return fail(path, "is not a regular file; name the archive first");
    if (old.st_size == 0 || strcmp(path_extension(path), ".rdza") == 0)
        return true;
    ridgez_archive *archive;
    ridgez_status status = ridgez_archive_open(path, &archive);
    ridgez_archive_close(archive);
    if (status == RIDGEZ_ERROR_IO || status == RIDGEZ_ERROR_MEMORY)
        return fail_status(path, status);
    return status != RIDGEZ_ERROR_FORMAT ||
           fail(path, "exists and is not an archive; name the archive first");
}

/* What an `add` at work on the old file committed would be lost without a word. */
static bool publish(output_file *file)
{
    int lock = file->rules.force ? open_locked(file->path, O_RDWR) : -1;
    bool published = output_commit(file);
    if (lock >= 0)
        close(lock);
    return published;
}

static bool pack(store *self, output_rules rules)
{
    rules.like = self->sources.any_private ? &output_private : NULL;
    output_file file;
    if (!output_open(&file, self->path, &rules))
        return false;
    if (store_sources(self, file.fd, NULL))
        return publish(&file);
    output_discard(&file);
    return false;
}

int pack_command(int argc, char **argv)
{
    store self = {0};
    const option table[] = {OPTION_FORCE(&self.force), STORE_OPTIONS(&self), OPTIONS_END};
    operands arguments = options_parse(argc, argv, table, 1, ANY_NUMBER);
    if (arguments.count == 1 && !self.list.file)
        usage_error("name the archive, and then the files or folders to store");
    self.path = arguments.names[0];
    if (path_is_standard(self.path))
        usage_error("an archive cannot be written to standard output");
    output_rules rules = {.force = self.force, .only_file = true};
    if (!may_replace(self.path) || !output_allowed(self.path, &rules))
        return EXIT_FAILURE;
    store_collect(&self, arguments);
    bool packed = pack(&self, rules);
    sources_free(&self.sources);
    return packed && self.all_stored ? EXIT_SUCCESS : EXIT_FAILURE;
}
