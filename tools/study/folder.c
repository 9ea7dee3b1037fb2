/* The files of the report's folder. */
#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/path.h"
#include "tools/common/text.h"
#include "tools/study/report.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

bool report_clear(const study *run, const char *name, const char *pattern, bool create)
{
    char *path = format_text("%s/%s", run->options.folder, name);
    bool good = path && (!create || make_folders(path));
    DIR *folder = good ? opendir(path) : NULL;
    good = good && (folder || !create || fail_errno(path, NULL));
    for (const struct dirent *entry; folder && good && (entry = readdir(folder));)
        if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH) == 0 &&
            unlinkat(dirfd(folder), entry->d_name, 0))
            good = fail_errno(path, "cannot remove an earlier study's file");
    if (folder)
        closedir(folder);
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
