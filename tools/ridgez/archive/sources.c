/* The files that pack and add store, and the names of their entries. */
#include "tools/ridgez/archive/sources.h"

#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/path_list.h"
#include "tools/common/text.h"

#include <stdlib.h>
#include <string.h>

bool visit_names(operands names, const name_list *list, path_visitor *visit, void *context)
{
    if (list->nul_separated && !list->file)
        usage_error("-0 needs --files-from");
    path_list listed = {0};
    if (list->file && !path_list_read(list->file, list->nul_separated, &listed))
        return false;
    bool done = true;
    for (size_t i = 0; i < names.count; i++)
        done &= visit(context, names.names[i]);
    for (size_t i = 0; i < listed.paths.count; i++)
        done &= visit(context, listed.paths.names[i]);
    path_list_free(&listed);
    return done;
}

char *entry_name(const char *path)
{
    char *name = format_text("%s", path);
    if (!name)
        return NULL;
    size_t length = 0;
    while (*(path += strspn(path, "/"))) {
        size_t part = strcspn(path, "/");
        if (part == 2 && strncmp(path, "..", 2) == 0) {
            length = 0;
        } else if (part != 1 || *path != '.') {
            if (length)
                name[length++] = '/';
            memcpy(name + length, path, part);
            length += part;
        }
        path += part;
    }
    name[length] = 0;
    return name;
}

static void free_source(source *file)
{
    free(file->path);
    free(file->name);
    *file = (source){0};
}

static bool add_file(source_list *sources, const char *path, const struct stat *status)
{
    if (sources->count == sources->capacity) {
        size_t capacity = 2 * sources->capacity + 64;
        source *files = reallocarray(sources->files, capacity, sizeof *files);
        if (!files)
            return fail_status(path, RIDGEZ_ERROR_MEMORY);
        sources->files = files;
        sources->capacity = capacity;
    }
    source file = {format_text("%s%s", path_is_standard(path) ? "./" : "", path), entry_name(path),
                   status->st_dev, status->st_ino};
    if (!file.path || !file.name) {
        free_source(&file);
        return false;
    }
    sources->files[sources->count++] = file;
    sources->any_private |= !(status->st_mode & S_IROTH);
    return true;
}

static bool add_path(source_list *sources, const char *path, bool named);

static bool add_child(void *sources, const char *path)
{
    return add_path(sources, path, false);
}

static bool add_path(source_list *sources, const char *path, bool named)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(path, NULL);
    if (is_same_file(&status, &sources->archive)) {
        detail(path, "is the archive itself; left out");
        return true;
    }
    if (S_ISREG(status.st_mode))
        return add_file(sources, path, &status);
    if (!S_ISDIR(status.st_mode))
        return fail(path, "is neither a file nor a folder; not stored");
    if (!named && lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        return fail(path, "is a link to a folder, and not followed; name it as a PATH to store it");
    return visit_folder(path, add_child, sources);
}

static bool add_named(void *context, const char *path)
{
    source_list *sources = context;
    if (!sources->warned &&
        (*path == '/' || strncmp(path, "../", 3) == 0 || strstr(path, "/../"))) {
        warning(path, "names are stored without a leading / and without all up to a ../");
        sources->warned = true;
    }
    return add_path(sources, path, true);
}

static int by_name(const void *first, const void *second)
{
    const source *a = *(source *const *)first, *b = *(source *const *)second;
    int order = strcmp(a->name, b->name);
    return order ? order : (a > b) - (a < b);
}

/* Keeps the first file of each name. */
static bool drop_repeats(source_list *sources)
{
    source **sorted = calloc(sources->count + 1, sizeof(source *));
    if (!sorted) {
        sources_free(sources);
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    }
    for (size_t i = 0; i < sources->count; i++)
        sorted[i] = &sources->files[i];
    qsort(sorted, sources->count, sizeof(source *), by_name);
    bool distinct = true;
    for (size_t i = 1, first = 0; i < sources->count; i++) {
        source *kept = sorted[first], *file = sorted[i];
        if (strcmp(kept->name, file->name) != 0) {
            first = i;
            continue;
        }
        if (kept->device != file->device || kept->inode != file->inode)
            distinct = fail(file->path, "not stored: %s has the same entry name", kept->path);
        free_source(file);
    }
    free(sorted);
    size_t count = 0;
    for (size_t i = 0; i < sources->count; i++)
        if (sources->files[i].path)
            sources->files[count++] = sources->files[i];
    sources->count = count;
    return distinct;
}

bool sources_collect(source_list *sources, operands paths, const name_list *list)
{
    bool found = visit_names(paths, list, add_named, sources);
    return drop_repeats(sources) && found;
}

void sources_free(source_list *sources)
{
    while (sources->count)
        free_source(&sources->files[--sources->count]);
    free(sources->files);
    *sources = (source_list){0};
}
