/* ridgez pack and ridgez add: find the files, and store them in a new archive or an old one. */
#include "tools/common/destination.h"
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/common/models.h"
#include "tools/common/path.h"
#include "tools/ridgez/archive/missing.h"
#include "tools/ridgez/commands.h"

#include <stdlib.h>
#include <string.h>

/* Starts zeroed. */
typedef struct {
    session work;
    name_options names;
    bool follows_links, keeps_links; /* with neither option, links are kept but checked */
} store;

#define STORE_OPTIONS(self)                                                                        \
    OPTION_FILES_FROM(&(self)->names, "PATHs"), OPTION_EXCLUDE(&(self)->names),                    \
        OPTION_JSON(&(self)->work.keeps_events), OPTION_JOBS(&(self)->work.threads),               \
        OPTION_LEVEL(&(self)->work.options.level), OPTION_PARITY(&(self)->work),                   \
        OPTION_FLAG(0, "no-references", &(self)->work.options.no_references,                       \
                    "code every entry alone; the archive is larger,\nbut much quicker to write"),  \
        OPTION_FLAG(0, "image-only", &(self)->work.options.image_only,                             \
                    "keep the images, but not the files' exact bytes"),                            \
        OPTION_FLAG(0, "dereference", &(self)->follows_links,                                      \
                    "store what the links in a folder lead to"),                                   \
        OPTION_FLAG(0, "no-dereference", &(self)->keeps_links,                                     \
                    "store links as links, even if their\ntargets are not stored"),                \
        IMAGE_OPTIONS(&(self)->work.images)

typedef struct {
    store *self;
    struct stat archive; /* is left out; zero if it does not exist yet */
    source_list sources;
    size_t folders, links;
    bool warned;
} collecting;

static walk_answer refuse(collecting *run, const char *path, const char *name, const char *why)
{
    session_keep_event(&run->self->work, RIDGEZ_EVENT_FAILED, name, why);
    fail(path, "not stored: %s", why);
    return WALK_FAILED;
}

static walk_answer collect_named(collecting *run, const walk_entry *found, const char *name)
{
    const char *path = found->path;
    bool follows = !found->parent || run->self->follows_links;
    bool kept_as_link = found->is_link && !follows;
    if (is_excluded(&run->self->names, name)) {
        detail(path, "excluded");
        return WALK_SKIP;
    }
    if (rdz_same_file(&found->status, &run->archive)) {
        detail(path, "is the archive itself, so it is left out");
        return WALK_SKIP;
    }
    if (follows && S_ISLNK(found->status.st_mode))
        return refuse(run, path, name, "it is a link that leads nowhere");
    if (!kept_as_link && found->is_cycle)
        return refuse(run, path, name, "it leads back to a folder that holds it");
    if (!source_list_take(&run->sources, format_text("%s", *name ? name : "."),
                          format_text("%s", path)))
        return WALK_FAILED;
    run->sources.at[run->sources.count - 1].no_follow = !follows;
    run->folders += S_ISDIR(found->status.st_mode);
    run->links += kept_as_link;
    return kept_as_link ? WALK_SKIP : WALK_GO_ON;
}

static walk_answer collect_entry(void *context, const walk_entry *found)
{
    char *name = entry_name(found->path);
    walk_answer answer = name ? collect_named(context, found, name) : WALK_FAILED;
    free(name);
    return answer;
}

static bool collect_path(void *context, const char *path)
{
    collecting *run = context;
    if (!run->warned && (*path == '/' || strncmp(path, "../", 3) == 0 || strstr(path, "/../"))) {
        warning(path,
                "names are stored without a leading /, and without any part up to the last ../");
        run->warned = true;
    }
    size_t failed = run->self->work.counts[RIDGEZ_EVENT_FAILED];
    if (walk_tree(path, collect_entry, run))
        return true;
    if (failed == run->self->work.counts[RIDGEZ_EVENT_FAILED])
        session_keep_event(&run->self->work, RIDGEZ_EVENT_FAILED, path,
                           "not all of it could be read");
    return false;
}

static int by_name(const void *first, const void *second)
{
    const ridgez_source *a = *(ridgez_source *const *)first, *b = *(ridgez_source *const *)second;
    int order = strcmp(a->name, b->name);
    return order ? order : (a > b) - (a < b);
}

/* Two paths have the same entry name. True if storing only the first one loses nothing. */
static bool is_repeat(const char *first, const char *second)
{
    struct stat a, b;
    if (!lstat(first, &a) && !lstat(second, &b) && rdz_same_file(&a, &b))
        return true;
    return !stat(first, &a) && !stat(second, &b) &&
           (rdz_same_file(&a, &b) || (S_ISDIR(a.st_mode) && S_ISDIR(b.st_mode)));
}

/* Keeps the first source of each name. */
static bool drop_repeats(collecting *run)
{
    source_list *sources = &run->sources;
    ridgez_source **sorted = (ridgez_source **)calloc(sources->count + 1, sizeof(ridgez_source *));
    if (!sorted)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (size_t i = 0; i < sources->count; i++)
        sorted[i] = &sources->at[i];
    qsort((void *)sorted, sources->count, sizeof(ridgez_source *), by_name);
    bool distinct = true;
    for (size_t i = 1, first = 0; i < sources->count; i++) {
        ridgez_source *kept = sorted[first], *source = sorted[i];
        if (strcmp(kept->name, source->name) != 0) {
            first = i;
            continue;
        }
        if (!is_repeat(kept->path, source->path)) {
            session_keep_event(&run->self->work, RIDGEZ_EVENT_FAILED, source->name,
                               "another file has the same entry name");
            distinct = fail(source->path, "not stored: %s has the same entry name", kept->path);
        } else if (!source->no_follow) { /* a link that is also named as a path is followed */
            kept->no_follow = false;
        }
        source_free(source);
    }
    free((void *)sorted);
    source_list_close_gaps(sources);
    return distinct;
}

static bool may_create(const collecting *run, bool complete)
{
    const session *work = &run->self->work;
    if (!work->counts[RIDGEZ_EVENT_STORED] && (!complete || !run->folders))
        return fail(work->path, "not written: there is nothing to store");
    /* What the old archive holds of a file that cannot be read now may be its only copy. */
    if (!complete && work->route == ROUTE_FILE && run->archive.st_size)
        return fail(work->path, "not replaced, since not every file could be stored; "
                                "leave those out, or pack under another name");
    return true;
}

/* Whether everything was stored. */
static bool store_paths(store *self, operands paths)
{
    session *work = &self->work;
    collecting run = {.self = self};
    if (!session_stat(work, &run.archive))
        run.archive = (struct stat){0};
    bool complete = visit_names(paths, &self->names, collect_path, &run);
    complete &= drop_repeats(&run);
    if (run.links && !self->keeps_links)
        complete &= check_link_targets(work, &run.sources);
    complete &= ridgez_archive_add(work->writer, run.sources.at, run.sources.count) == RIDGEZ_OK;
    /* Adding nothing fails only if the writer as a whole has failed. */
    bool committed = session_check(work, ridgez_archive_add(work->writer, NULL, 0)) &&
                     (ridgez_archive_before(work->writer) || may_create(&run, complete)) &&
                     session_commit(work);
    if (committed && work->options.dry_run && !work->keeps_events)
        session_print_changes(work);
    source_list_free(&run.sources);
    return complete && committed;
}

static void print_json(session *work, bool stored)
{
    static const ridgez_event_kind kinds[] = {RIDGEZ_EVENT_STORED, RIDGEZ_EVENT_REPLACED,
                                              RIDGEZ_EVENT_SAME, RIDGEZ_EVENT_FAILED,
                                              RIDGEZ_EVENT_LOST};
    struct stat file;
    json_writer json = {.stream = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "archive", work->path);
    json_bool(&json, "ok", stored);
    json_bool(&json, "committed", work->committed);
    json_bool(&json, "dry_run", work->options.dry_run);
    json_uint(&json, "bytes", stat(work->path, &file) == 0 ? (uint64_t)file.st_size : 0);
    session_print_events(work, &json);
    session_print_counts(work, &json, kinds, sizeof kinds / sizeof *kinds);
    json_end_object(&json);
}

/* The first operand is the archive. Gives the exit status. */
static int store_run(store *self, operands arguments, ridgez_archive_mode mode)
{
    session *work = &self->work;
    if (self->follows_links && self->keeps_links)
        usage_error("--dereference cannot be combined with --no-dereference");
    work->path = arguments.names[0];
    if (path_is_standard(work->path) && work->keeps_events)
        usage_error("--json cannot be combined with an archive on standard output");
    bool stored = session_begin(work, mode) &&
                  store_paths(self, (operands){arguments.names + 1, arguments.count - 1});
    if (work->keeps_events)
        print_json(work, stored);
    string_list_free(&self->names.excluded);
    return session_close(work) && stored ? EXIT_SUCCESS : EXIT_FAILURE;
}

int pack_command(int argc, char **argv)
{
    store self = {0};
    bool force = false;
    const option table[] = {OPTION_FORCE(&force), STORE_OPTIONS(&self), OPTIONS_END};
    operands arguments = options_parse(argc, argv, table, 1, ANY_NUMBER);
    if (arguments.count == 1 && !self.names.file)
        usage_error("name the archive, and then the files or folders to store");
    return store_run(&self, arguments, force ? RIDGEZ_ARCHIVE_OVERWRITE : RIDGEZ_ARCHIVE_CREATE);
}

int add_command(int argc, char **argv)
{
    store self = {0};
    const option table[] = {OPTION_REPLACE(&self.work), OPTION_REPAIR(&self.work),
                            OPTION_DRY_RUN(&self.work), STORE_OPTIONS(&self), OPTIONS_END};
    operands arguments = options_parse(argc, argv, table, 1, ANY_NUMBER);
    const bool needs_paths = !self.work.options.repair && !self.work.options.parity;
    if (arguments.count == 1 && !self.names.file && needs_paths)
        usage_error("name the archive, and then the files or folders to add");
    return store_run(&self, arguments, RIDGEZ_ARCHIVE_CHANGE);
}
