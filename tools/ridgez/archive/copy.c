/* ridgez copy: makes a subset of an archive, or merges one into another. */
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/ridgez/archive/names.h"
#include "tools/ridgez/commands.h"

#include <stdlib.h>
#include <unistd.h>

/* Standard input and output may well be one socket, so only a regular file counts. */
static bool is_same_archive(const session *from, const char *to)
{
    struct stat first, second;
    int result = path_is_standard(to) ? fstat(STDOUT_FILENO, &second) : stat(to, &second);
    return result == 0 && S_ISREG(second.st_mode) && session_stat(from, &first) &&
           rdz_same_file(&first, &second);
}

static bool copy_entries(session *from, session *to, const selection *chosen)
{
    if (is_same_archive(from, to->path))
        return fail(to->path, "cannot copy an archive into itself");
    if (!to->options.repair && !session_check_health(from))
        return fail(to->path,
                    "not written; use --repair to copy the entries that can still be read");
    if (!session_begin(to, RIDGEZ_ARCHIVE_CHANGE_OR_CREATE))
        return false;
    ridgez_status status =
        ridgez_archive_copy(to->writer, from->archive, chosen->entries, chosen->count);
    return session_commit(to) && !status;
}

int copy_command(int argc, char **argv)
{
    session from = {0}, to = {0};
    name_options names = {0};
    const option table[] = {OPTION_REPLACE(&to),
                            OPTION_FILES_FROM(&names, "NAMEs"),
                            OPTION_EXCLUDE(&names),
                            OPTION_REPAIR(&to),
                            OPTION_PARITY(&to),
                            OPTION_JOBS(&to.threads),
                            OPTION_MAX_PIXELS(&to.images),
                            OPTIONS_END};
    operands arguments = options_parse(argc, argv, table, 2, ANY_NUMBER);
    from.path = arguments.names[0];
    to.path = arguments.names[1];
    refuse_shared_input(from.path, &names);
    selection chosen = {0};
    bool copied =
        session_open(&from) &&
        select_entries(&chosen, &from, from.archive,
                       (operands){arguments.names + 2, arguments.count - 2}, &names, true) &&
        copy_entries(&from, &to, &chosen);
    copied &= session_close(&to);
    selection_free(&chosen);
    string_list_free(&names.excluded);
    return session_close(&from) && copied ? EXIT_SUCCESS : EXIT_FAILURE;
}
