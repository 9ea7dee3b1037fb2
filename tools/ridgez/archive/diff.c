/* ridgez diff: compares an archive with the files on disk, and writes nothing. */
#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/ridgez/archive/missing.h"
#include "tools/ridgez/commands.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    session work;
    name_options names;
    const char *top; /* DIR, or NULL */
    selection all;
    source_list sources;
    size_t not_compared;
} comparison;

/* Lists the file to compare with each entry. It drops entries whose names lead out of DIR. */
static bool list_sources(comparison *self)
{
    bool done = true;
    size_t kept = 0;
    for (size_t i = 0; i < self->all.count; i++) {
        const ridgez_entry *entry = &self->all.entries[i];
        bool excluded = is_excluded(&self->names, entry->name);
        if (!is_safe_name(entry->name)) {
            done &= excluded || check_safe_name(&self->work, entry->name);
            continue;
        }
        self->all.entries[kept++] = *entry;
        if (excluded)
            continue;
        char *name =
            format_text("%.*s", (int)strlen(entry->name) - is_folder_entry(entry), entry->name);
        done &= source_list_take(&self->sources, name, name ? path_join(self->top, name) : NULL);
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
    new_file_search search = {
        .work = work, .all = &self->all, .names = &self->names, .top = self->top};
    if (!session_stat(work, &search.archive))
        return fail_errno(work->path, NULL);
    bool done =
        select_entries(&self->all, work, work->archive, (operands){0}, &(name_options){0}, false);
    done &= list_sources(self);
    done &= find_new_files(&search);
    self->not_compared = search.not_compared;
    done &= session_check_events(work, ridgez_archive_compare(work->archive, self->sources.at,
                                                              self->sources.count, &work->options));
    done &= session_check_health(work);
    if (search.not_compared)
        warning(self->top ? self->top : ".", "%zu %s not compared: outside the archived folders",
                search.not_compared, search.not_compared == 1 ? "name was" : "names were");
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

static void print_json(comparison *self, bool same)
{
    session *work = &self->work;
    static const ridgez_event_kind kinds[] = {RIDGEZ_EVENT_SAME,    RIDGEZ_EVENT_CHANGED,
                                              RIDGEZ_EVENT_MISSING, RIDGEZ_EVENT_NEW,
                                              RIDGEZ_EVENT_FAILED,  RIDGEZ_EVENT_LOST};
    json_writer json = {.stream = stdout};
    json_begin_object(&json, NULL);
    json_string(&json, "archive", work->path);
    json_bool(&json, "ok", same);
    json_uint(&json, "not_compared", self->not_compared);
    session_print_events(work, &json);
    session_print_counts(work, &json, kinds, sizeof kinds / sizeof *kinds);
    json_end_object(&json);
}

int diff_command(int argc, char **argv)
{
    comparison self = {.work.keeps_events = true};
    bool as_json = false;
    const option table[] = {OPTION_EXCLUDE(&self.names),
                            OPTION_JSON(&as_json),
                            OPTION_FLAG(0, "quick", &self.work.options.quick,
                                        "go by sizes and checksums, without decoding"),
                            OPTION_JOBS(&self.work.threads),
                            IMAGE_OPTIONS(&self.work.images),
                            OPTIONS_END};
    operands arguments = options_parse(argc, argv, table, 1, 2);
    self.work.path = arguments.names[0];
    self.top = arguments.count > 1 ? arguments.names[1] : NULL;
    bool same = session_open(&self.work) && compare(&self);
    if (as_json)
        print_json(&self, same);
    else
        print_lines(&self.work);
    source_list_free(&self.sources);
    string_list_free(&self.names.excluded);
    selection_free(&self.all);
    return session_close(&self.work) && same ? EXIT_SUCCESS : EXIT_FAILURE;
}
