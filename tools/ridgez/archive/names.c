/* The names on a command line, and the entries that they select. */
#include "tools/ridgez/archive/names.h"

#include "tools/common/input.h"
#include "tools/common/message.h"
#include "tools/common/path.h"

#include "lib/sys/array.h"
#include <fnmatch.h>
#include <limits.h>
#include <unistd.h>

bool string_list_take(string_list *list, char *string)
{
    if (!string)
        return false;
    if (ARRAY_APPEND(list->at, list->count, list->capacity, string))
        return true;
    free(string);
    return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
}

void string_list_free(string_list *list)
{
    while (list->count)
        free(list->at[--list->count]);
    free((void *)list->at);
    *list = (string_list){0};
}

void source_free(ridgez_source *source)
{
    free((char *)source->name);
    free((char *)source->path);
    *source = (ridgez_source){0};
}

bool source_list_take(source_list *sources, char *name, char *path)
{
    ridgez_source source = {0};
    source.name = name;
    source.path = path;
    bool taken = name && path &&
                 (ARRAY_APPEND(sources->at, sources->count, sources->capacity, source) ||
                  fail_status(path, RIDGEZ_ERROR_MEMORY));
    if (!taken)
        source_free(&source);
    return taken;
}

void source_list_close_gaps(source_list *sources)
{
    size_t count = 0;
    for (size_t i = 0; i < sources->count; i++)
        if (sources->at[i].path)
            sources->at[count++] = sources->at[i];
    sources->count = count;
}

void source_list_free(source_list *sources)
{
    while (sources->count)
        source_free(&sources->at[--sources->count]);
    free(sources->at);
}

/* A pattern that begins with the working folder also applies to paths that are relative to it.
 *
 * A pattern may match any run of whole parts of a name. A star matches slashes too, so we store
 * the pattern four times: with and without folders before it, and with and without parts after it.
 */
void parse_exclude(const option *spec, const char *value)
{
    char here[PATH_MAX];
    size_t length = *value == '/' && getcwd(here, sizeof here) ? strlen(here) : 0;
    bool below = length && strncmp(value, here, length) == 0 && value[length] == '/';
    char *pattern = entry_name(below ? value + length : value);
    if (!pattern)
        exit(EXIT_FAILURE);
    static const char *const around[][2] = {{"", ""}, {"*/", ""}, {"", "/*"}, {"*/", "/*"}};
    for (size_t i = 0; *pattern && i < sizeof around / sizeof *around; i++)
        if (!string_list_take(spec->target,
                              format_text("%s%s%s", around[i][0], pattern, around[i][1])))
            exit(EXIT_FAILURE);
    free(pattern);
}

void refuse_shared_input(const char *archive, const name_options *options)
{
    if (path_is_standard(archive) && options->file && path_is_standard(options->file))
        usage_error("the archive and --files-from cannot both be standard input");
}

bool visit_names(operands names, const name_options *options, name_visitor *visit, void *context)
{
    if (options->nul_separated && !options->file)
        usage_error("-0 needs --files-from");
    path_list listed = {0};
    if (options->file && !path_list_read(options->file, options->nul_separated, &listed))
        return false;
    bool done = true;
    for (size_t i = 0; i < names.count; i++)
        done &= visit(context, names.names[i]);
    for (size_t i = 0; i < listed.paths.count; i++)
        done &= visit(context, listed.paths.names[i]);
    path_list_free(&listed);
    return done;
}

/* Whether the pattern matches the name, or a folder on the way to it. */
static bool matches(const char *pattern, const char *name)
{
    char below[RIDGEZ_MAX_NAME + sizeof "/*"];
    bool fits = (size_t)snprintf(below, sizeof below, "%s/*", pattern) < sizeof below;
    return fnmatch(pattern, name, 0) == 0 || (fits && fnmatch(below, name, 0) == 0);
}

bool is_excluded(const name_options *options, const char *name)
{
    for (size_t i = 0; i < options->excluded.count; i++)
        if (fnmatch(options->excluded.at[i], name, 0) == 0)
            return true;
    return false;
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

bool is_safe_name(const char *name)
{
    for (const char *part = name; *part && strcmp(name, "./") != 0;) {
        size_t length = strcspn(part, "/");
        if (length <= 2 && strncmp(part, "..", length) == 0)
            return false;
        part += length + (part[length] == '/');
    }
    return true;
}

bool check_safe_name(const session *work, const char *name)
{
    return is_safe_name(name) ||
           fail(work->path, "%s: left out: unsafe name, which could lead outside the folder", name);
}

bool is_folder_entry(const ridgez_entry *entry)
{
    return entry->name[strlen(entry->name) - 1] == '/';
}

typedef struct {
    selection *chosen;
    session *work;
    ridgez_archive *archive;
    const name_options *options;
    size_t matched; /* entries, excluded ones among them */
} selecting;

static ridgez_status add_entry(selecting *run, const ridgez_entry *entry)
{
    selection *chosen = run->chosen;
    run->matched++;
    if (is_excluded(run->options, entry->name))
        return RIDGEZ_OK;
    if (!ARRAY_APPEND(chosen->entries, chosen->count, chosen->capacity, *entry))
        return RIDGEZ_ERROR_MEMORY;
    return RIDGEZ_OK;
}

/* It reads only a few blocks of the index. A name that is not there is no failure. */
static ridgez_status add_exact(selecting *run, const char *name)
{
    ridgez_entry entry;
    ridgez_status status = ridgez_archive_find(run->archive, name, &entry);
    if (status)
        return status == RIDGEZ_ERROR_NOT_FOUND ? RIDGEZ_OK : status;
    string_list *names = &run->chosen->names;
    char *kept = strdup(name);
    if (!kept || !ARRAY_APPEND(names->at, names->count, names->capacity, kept)) {
        free(kept);
        return RIDGEZ_ERROR_MEMORY;
    }
    entry.name = kept;
    return add_entry(run, &entry);
}

/* Adds the entries that begin with the prefix, and match the pattern unless that is NULL. */
static ridgez_status add_matching(selecting *run, const char *prefix, size_t length,
                                  const char *pattern)
{
    ridgez_status status = RIDGEZ_OK;
    for (int folders = 0; folders < 2 && !status; folders++) {
        const ridgez_entry *entries;
        size_t count, first = 0;
        status = (folders ? ridgez_archive_list_folders : ridgez_archive_list)(run->archive,
                                                                               &entries, &count);
        for (size_t end = count; first < end;) {
            size_t middle = first + (end - first) / 2;
            if (strncmp(entries[middle].name, prefix, length) < 0)
                first = middle + 1;
            else
                end = middle;
        }
        for (size_t i = first; i < count && !status && !strncmp(entries[i].name, prefix, length);
             i++)
            if (!pattern || matches(pattern, entries[i].name))
                status = add_entry(run, &entries[i]);
    }
    return status;
}

/* Whether the entry name may stand for something other than the path does: "a/../b" becomes "b",
 * and "a/.." becomes the empty name, which selects everything. */
static bool is_ambiguous(const char *path, const char *name)
{
    while (strncmp(path, "../", 3) == 0)
        path += 3;
    size_t length = strlen(path);
    if (!*name)
        return strcmp(path, ".") != 0 && strcmp(path, "./") != 0;
    return strstr(path, "/../") || (length >= 3 && strcmp(path + length - 3, "/..") == 0);
}

/* Tries the name as a file's, then as a folder's, and then as a pattern. `folder` is the name with
 * a slash after it. */
static ridgez_status add_named(selecting *run, const char *name, const char *folder)
{
    run->matched = 0;
    if (!*name)
        return add_matching(run, "", 0, NULL);
    ridgez_status status = add_exact(run, name);
    if (!status && !run->matched)
        status = add_matching(run, folder, strlen(folder), NULL);
    size_t literal_length = strcspn(name, "*?[\\");
    if (status || run->matched || !name[literal_length])
        return status;
    status = add_matching(run, name, literal_length, name);
    if (run->options->erasing && run->matched && !strpbrk(name, "*?"))
        warning(run->work->path, "%s: no entry has that name, so it is taken as a pattern", name);
    return status;
}

static bool select_entry_name(selecting *run, const char *path, const char *name,
                              const char *folder)
{
    const char *archive = run->work->path;
    if (run->options->erasing && is_ambiguous(path, name))
        return fail(archive, "%s: ambiguous; spell the name as ridgez list shows it", path);
    ridgez_status status = add_named(run, name, folder);
    if (status)
        return fail_status(archive, status);
    if (*name && !run->matched)
        return fail(archive, "%s: not found in the archive", name);
    return true;
}

/* The user may spell a name like the path that was given to pack. */
static bool select_name(void *context, const char *path)
{
    if (!*path)
        return fail(NULL, "a NAME is empty");
    char *name = entry_name(path);
    char *folder = name ? format_text("%s/", name) : NULL;
    bool done = folder && select_entry_name(context, path, name, folder);
    free(name);
    free(folder);
    return done;
}

static int by_name(const void *first, const void *second)
{
    return strcmp(((const ridgez_entry *)first)->name, ((const ridgez_entry *)second)->name);
}

/* Sorts, drops repeats, and counts the files. */
static void tidy(selection *chosen)
{
    size_t kept = 0;
    chosen->files = 0;
    if (chosen->count)
        qsort(chosen->entries, chosen->count, sizeof *chosen->entries, by_name);
    for (size_t i = 0; i < chosen->count; i++) {
        if (kept && by_name(&chosen->entries[kept - 1], &chosen->entries[i]) == 0)
            continue;
        chosen->files += !is_folder_entry(&chosen->entries[i]);
        chosen->entries[kept++] = chosen->entries[i];
    }
    chosen->count = kept;
}

static ridgez_status add_ancestors(selecting *run)
{
    size_t count = run->chosen->count;
    ridgez_status status = count ? add_exact(run, "./") : RIDGEZ_OK;
    for (size_t i = 0; i < count && !status; i++) {
        const char *name = run->chosen->entries[i].name;
        const char *previous = i ? run->chosen->entries[i - 1].name : "";
        size_t shared = 0; /* the folders of the previous name have been added */
        while (name[shared] && name[shared] == previous[shared])
            shared++;
        for (const char *slash = name + shared; !status && (slash = strchr(slash, '/')); slash++) {
            char folder[RIDGEZ_MAX_NAME + 1];
            snprintf(folder, sizeof folder, "%.*s", (int)(slash + 1 - name), name);
            if (slash[1])
                status = add_exact(run, folder);
        }
    }
    return status;
}

bool select_entries(selection *chosen, session *work, ridgez_archive *archive, operands names,
                    const name_options *options, bool ancestors)
{
    selecting run = {chosen, work, archive, options, 0};
    bool all = !names.count && !options->file;
    bool done = all ? check_status(work->path, add_matching(&run, "", 0, NULL))
                    : visit_names(names, options, select_name, &run);
    tidy(chosen);
    if (ancestors && !all) {
        done &= check_status(work->path, add_ancestors(&run));
        tidy(chosen);
    }
    return done;
}

bool is_selected(const selection *chosen, const ridgez_entry *entry)
{
    return chosen->count && bsearch(entry, chosen->entries, chosen->count, sizeof *entry, by_name);
}

void selection_free(selection *chosen)
{
    free(chosen->entries);
    string_list_free(&chosen->names);
}
