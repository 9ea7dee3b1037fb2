/* ridgez remove: erases entries from an archive, all of those named or none. */
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/ridgez/archive/commands.h"
#include "tools/ridgez/archive/names.h"

#include <stdlib.h>

static bool remove_entries(session *work, operands names, const name_options *options)
{
    selection chosen = {0};
    bool found =
        select_entries(&chosen, work, ridgez_archive_before(work->writer), names, options, false);
    /* An entry is gone already if its folder is, or if it was lost. */
    for (size_t i = 0; found && i < chosen.count; i++)
        ridgez_archive_remove(work->writer, chosen.entries[i].name);
    selection_free(&chosen);
    return found ? session_commit(work) : fail(work->path, "nothing was removed");
}

int remove_command(int argc, char **argv)
{
    session work = {0};
    name_options names = {0};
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
