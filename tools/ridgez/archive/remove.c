/* ridgez remove: erases entries from an archive, all of those named or none. */
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/ridgez/archive/commands.h"
#include "tools/ridgez/archive/names.h"

#include <stdlib.h>
#include <string.h>

/* Such a folder does not show in a plain listing, and its name may be that of a person. */
static void warn_of_emptied_folders(const session *work, const selection *removed)
{
    ridgez_archive *archive;
    const ridgez_entry *files, *folders;
    size_t file_count, folder_count, f = 0, r = 0;
    if (!ridgez_archive_open(work->path, &archive) &&
        !ridgez_archive_list(archive, &files, &file_count) &&
        !ridgez_archive_list_folders(archive, &folders, &folder_count)) {
        for (const ridgez_entry *folder = folders; folder_count--; folder++) {
            size_t length = strlen(folder->name);
            while (f < file_count && strcmp(files[f].name, folder->name) < 0)
                f++;
            while (r < removed->count && strcmp(removed->entries[r].name, folder->name) < 0)
                r++;
            if (r < removed->count && !strncmp(removed->entries[r].name, folder->name, length) &&
                (f == file_count || strncmp(files[f].name, folder->name, length) != 0))
                warning(work->path, "%s: the folder stays, with no file; name it to remove it",
                        folder->name);
        }
    }
    ridgez_archive_close(archive);
}

static bool remove_entries(session *work, operands names, const name_options *options)
{
    selection chosen = {0};
    bool found =
        select_entries(&chosen, work, ridgez_archive_before(work->writer), names, options, false);
    /* An entry is gone already if its folder is, or if it was lost. */
    for (size_t i = 0; found && i < chosen.count; i++)
        ridgez_archive_remove(work->writer, chosen.entries[i].name);
    bool removed = found ? session_commit(work) : fail(work->path, "nothing was removed");
    if (removed)
        warn_of_emptied_folders(work, &chosen);
    selection_free(&chosen);
    return removed;
}

int remove_command(int argc, char **argv)
{
    session work = {0};
    name_options names = {.erasing = true};
    const option table[] = {OPTION_FILES_FROM(&names, "NAMEs"), OPTION_REPAIR(&work),
                            OPTION_JOBS(&work.threads), OPTION_MAX_PIXELS(&work.images),
                            OPTIONS_END};
    operands arguments = options_parse(argc, argv, table, 1, ANY_NUMBER);
    if (arguments.count == 1 && !names.file)
        usage_error("name the archive, and then the entries to remove");
    work.path = arguments.names[0];
    bool removed =
        session_begin(&work, RIDGEZ_ARCHIVE_CHANGE) &&
        remove_entries(&work, (operands){arguments.names + 1, arguments.count - 1}, &names);
    return session_close(&work) && removed ? EXIT_SUCCESS : EXIT_FAILURE;
}
