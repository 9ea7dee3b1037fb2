/* The files of the report's folder. */
#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/path.h"
#include "tools/common/text.h"
#include "tools/study/report.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

static bool remove_matching(void *pattern, const char *path)
{
    return fnmatch(pattern, path_base(path), FNM_EXTMATCH) != 0 || unlink(path) == 0 ||
           fail_errno(path, "cannot remove an earlier study's file");
}

bool report_clear(const study *run, const char *name, const char *pattern, bool create)
{
    char *path = format_text("%s/%s", run->options.folder, name);
    bool good = path && (!create || make_folders(path)) &&
                (!is_folder(path) || visit_folder(path, remove_matching, (void *)pattern));
    free(path);
    return good;
}

bool report_save(const study *run, char *name, const void *data, size_t size)
{
    char *path = name ? format_text("%s/%s", run->options.folder, name) : NULL;
    bool good =
        path && output_save(path, &(output_rules){.force = true, .only_file = true}, data, size);
    free(path);
    free(name);
    return good;
}
