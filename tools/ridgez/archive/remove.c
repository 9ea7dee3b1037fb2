/* ridgez remove: erases entries from an archive, all of those named or none. */
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/ridgez/archive/names.h"
#include "tools/ridgez/commands.h"

#include <stdlib.h>
#include <string.h>

/* Whether a sorted list has an entry within the folder that is not among the `ignored`. The search
 * goes on from `*position`, so the folders must come in sorted order too. */
static bool has_entry_in(const char *folder, const ridgez_entry *entries, size_t count,
                         const selection *ignored, size_t *position)
{
    while (*position < count && (strcmp(entries[*position].name, folder) < 0 ||
                                 is_selected(ignored, &entries[*position])))
        ++*position;
    return *position < count && strncmp(entries[*position].name, folder, strlen(folder)) == 0;
}

/* An empty folder does not show in a plain listing, yet its name may be that of a person. After a
 * dry run the archive still has the removed entries, so they are ignored. */
static void warn_of_emptied_folders(const session *work, const selection *removed)
{
    ridgez_archive *archive;
    const ridgez_entry *files, *folders;
    size_t file_count, folder_count;
    bool listed = !ridgez_archive_open(work->path, &archive) &&
                  !ridgez_archive_list(archive, &files, &file_count) &&
                  !ridgez_archive_list_folders(archive, &folders, &folder_count);
    size_t next_file = 0, next_removed = 0;
    for (size_t i = 0; listed && i < folder_count; i++) {
        const char *folder = folders[i].name;
        if (!is_selected(removed, &folders[i]) &&
            has_entry_in(folder, removed->entries, removed->count, &(selection){0},
                         &next_removed) &&
            !has_entry_in(folder, files, file_count, removed, &next_file))
            warning(
                work->path,
                "%s: the folder stays, though it now holds no file; name the folder to remove it",
                folder);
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
    if (removed && work->options.dry_run)
        session_print_changes(work);
    if (removed)
        warn_of_emptied_folders(work, &chosen);
    selection_free(&chosen);
    return removed;
}

int remove_command(int argc, char **argv)
{
    session work = {0};
    name_options names = {.erasing = true};
    const option table[] = {OPTION_FILES_FROM(&names, "NAMEs"),
                            OPTION_REPAIR(&work),
                            OPTION_DRY_RUN(&work),
                            OPTION_PARITY(&work),
                            OPTION_JOBS(&work.threads),
                            OPTION_MAX_PIXELS(&work.images),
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
