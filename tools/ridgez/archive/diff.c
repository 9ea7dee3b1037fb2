/* ridgez diff: compares an archive with the files on disk, and writes nothing. */
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/text.h"
#include "tools/common/walk.h"
#include "tools/ridgez/archive/commands.h"
#include "tools/ridgez/archive/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    session work;
    name_options names;
    const char *top; /* DIR, or NULL */
    struct stat archive;
    selection all;
    /* The archived folders, sorted, each with its slash: those that have an entry, and those that
     * hold a file that has. The top counts only if it has an entry, which is "./". */
    string_list folders;
    const char *walked; /* the one that is being searched for new files */
    size_t walked_path_length;
    source_list sources;
} comparison;

static int by_text(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static bool list_folders(comparison *self)
{
    string_list *folders = &self->folders;
    for (size_t i = 0; i < self->all.count; i++) {
        const char *name = self->all.entries[i].name;
        size_t length = (size_t)(path_base(name) - name);
        const char *last = folders->count ? folders->at[folders->count - 1] : "";
        if (length && (strlen(last) != length || strncmp(last, name, length) != 0) &&
            !string_list_take(folders, format_text("%.*s", (int)length, name)))
            return false;
    }
    if (folders->count)
        qsort((void *)folders->at, folders->count, sizeof *folders->at, by_text);
    return true;
}

/* Whether some entry's name begins with the text or, with `whole`, equals it. */
static bool has_entry(const selection *all, const char *text, bool whole)
{
    size_t length = strlen(text) + whole;
    for (size_t low = 0, high = all->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = strncmp(all->entries[middle].name, text, length);
        if (!order)
            return true;
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    return false;
}

/* `name` ends in a slash, which this may cut off. */
static walk_answer judge_found(comparison *self, const walk_entry *found, char *name)
{
    bool folder = S_ISDIR(found->status.st_mode),
         holds_entries = has_entry(&self->all, name, false);
    if (folder && bsearch((const void *)&name, (const void *)self->folders.at, self->folders.count,
                          sizeof *self->folders.at, by_text))
        return WALK_SKIP; /* it has a walk of its own */
    name[strlen(name) - 1] = 0;
    if (is_excluded(&self->names, name) || is_same_file(&found->status, &self->archive))
        return WALK_SKIP;
    if (!holds_entries && !has_entry(&self->all, name, true))
        session_keep_event(&self->work, RIDGEZ_EVENT_NEW, name, NULL);
    return found->is_link ? WALK_SKIP : WALK_GO_ON;
}

static walk_answer look_for_new(void *context, const walk_entry *found)
{
    comparison *self = context;
    if (!found->parent)
        return WALK_GO_ON;
    const char *folder = strcmp(self->walked, "./") == 0 ? "" : self->walked;
    char *name = format_text("%s%s/", folder, found->path + self->walked_path_length);
    walk_answer answer = name ? judge_found(self, found, name) : WALK_FAILED;
    free(name);
    return answer;
}

static bool find_new_files(comparison *self)
{
    bool done = list_folders(self);
    for (size_t i = 0; i < self->folders.count; i++) {
        self->walked = self->folders.at[i];
        if (i && strcmp(self->walked, self->folders.at[i - 1]) == 0)
            continue;
        char *path = path_join(self->top, self->walked);
        self->walked_path_length = path ? strlen(path) : 0;
        done &= path && (!is_folder(path) || walk_tree(path, look_for_new, self));
        free(path);
    }
    return done;
}

/* Drops the entries whose names would lead out of the top. */
static bool list_sources(comparison *self)
{
    bool done = true;
    size_t kept = 0;
    for (size_t i = 0; i < self->all.count; i++) {
        const ridgez_entry *entry = &self->all.entries[i];
        if (!check_safe_name(&self->work, entry->name)) {
            done = false;
            continue;
        }
        char *name =
            format_text("%.*s", (int)strlen(entry->name) - is_folder_entry(entry), entry->name);
        done &= source_list_take(&self->sources, name, name ? path_join(self->top, name) : NULL);
        self->all.entries[kept++] = *entry;
    }
    self->all.count = kept;
    return done;
}

static bool is_difference(ridgez_event_kind kind)
{
    return kind == RIDGEZ_EVENT_CHANGED || kind == RIDGEZ_EVENT_NEW || kind == RIDGEZ_EVENT_MISSING;
}

/* Whether the comparison was complete, and found no difference. */
static bool compare(comparison *self)
{
    session *work = &self->work;
    if (self->top && !is_folder(self->top))
        return fail(self->top, "is not a folder");
    if (stat(work->path, &self->archive) != 0)
        return fail_errno(work->path, NULL);
    bool done = select_entries(&self->all, work, work->archive, (operands){0}, &self->names, false);
    done &= list_sources(self);
    done &= find_new_files(self);
    done &= session_check_events(work, ridgez_archive_compare(work->archive, self->sources.at,
                                                              self->sources.count, &work->options));
    done &= session_check_health(work);
    return done && !work->counts[RIDGEZ_EVENT_CHANGED] && !work->counts[RIDGEZ_EVENT_NEW] &&
           !work->counts[RIDGEZ_EVENT_MISSING];
}

static void print_lines(session *work)
{
    session_sort_events(work);
    for (size_t i = 0; i < work->event_count; i++) {
        if (!is_difference(work->events[i].kind))
            continue;
        printf("%s: ", event_name(work->events[i].kind));
        print_safely(stdout, work->events[i].name);
        putchar('\n');
    }
}

static void print_json(session *work, bool same)
{
    static const ridgez_event_kind kinds[] = {RIDGEZ_EVENT_SAME,    RIDGEZ_EVENT_CHANGED,
                                              RIDGEZ_EVENT_MISSING, RIDGEZ_EVENT_NEW,
                                              RIDGEZ_EVENT_FAILED,  RIDGEZ_EVENT_LOST};
    json_writer json = {.stream = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "archive", work->path);
    json_bool(&json, "ok", same);
    session_print_events(work, &json);
    session_print_counts(work, &json, kinds, sizeof kinds / sizeof *kinds);
    json_end_object(&json);
}

int diff_command(int argc, char **argv)
{
    comparison self = {.work.keeps_events = true};
    bool as_json = false;
    const option table[] = {OPTION_EXCLUDE(&self.names), OPTION_JSON(&as_json),
                            OPTION_JOBS(&self.work.threads), IMAGE_OPTIONS(&self.work.images),
                            OPTIONS_END};
    operands arguments = options_parse(argc, argv, table, 1, 2);
    self.work.path = arguments.names[0];
    self.top = arguments.count > 1 ? arguments.names[1] : NULL;
    bool same = session_open(&self.work) && compare(&self);
    if (as_json)
        print_json(&self.work, same);
    else
        print_lines(&self.work);
    source_list_free(&self.sources);
    string_list_free(&self.folders);
    string_list_free(&self.names.excluded);
    selection_free(&self.all);
    return session_close(&self.work) && same ? EXIT_SUCCESS : EXIT_FAILURE;
}
