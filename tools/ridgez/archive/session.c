/* A command's work on one archive. */
#include "tools/ridgez/archive/session.h"

#include "tools/common/jobs.h"
#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/path.h"

#include "lib/sys/array.h"
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

enum {
    SIGNAL_COUNT = sizeof ending_signals / sizeof *ending_signals
};

/* While the library writes, a signal must cancel it, so that it removes what it has written. The
 * signal is held back until the session closes, and ends the program then. */
static void hold_signals(session *self)
{
    sigset_t before;
    sigemptyset(&self->held);
    pthread_sigmask(SIG_BLOCK, NULL, &before);
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        struct sigaction action;
        if (sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN &&
            !sigismember(&before, ending_signals[i]))
            sigaddset(&self->held, ending_signals[i]);
    }
    self->holds_signals = pthread_sigmask(SIG_BLOCK, &self->held, NULL) == 0;
}

static bool is_signal_waiting(const session *self)
{
    sigset_t pending;
    bool waiting = false;
    if (self->holds_signals && sigpending(&pending) == 0)
        for (int i = 0; i < SIGNAL_COUNT; i++)
            waiting |= sigismember(&pending, ending_signals[i]) &&
                       sigismember(&self->held, ending_signals[i]);
    return waiting;
}

static bool show_progress(void *context, const char *stage, uint64_t done, uint64_t total)
{
    session *self = context;
    /* A scratch file needs no removing, and a pipe may keep the program waiting for ever. */
    bool writes_file = self->route == ROUTE_FILE;
    if (writes_file && !self->holds_signals && strcmp(stage, "writing") == 0)
        hold_signals(self);
    progress_of_stage(&self->progress, stage, done, total);
    return !is_signal_waiting(self);
}

static void show_message(void *context, ridgez_status status, const char *text)
{
    session *self = context;
    if (status)
        snprintf(self->cause, sizeof self->cause, "%s", text);
    else
        warning(self->path, "%s", text);
}

const char *event_name(ridgez_event_kind kind)
{
    static const char *const names[] = {"stored",  "replaced", "removed", "same",
                                        "changed", "new",      "missing", "corrected",
                                        "lost",    "failed",   "warning"};
    return names[kind];
}

void session_keep_event(session *self, ridgez_event_kind kind, const char *name, const char *text)
{
    self->counts[kind]++;
    if (!self->keeps_events && !self->options.dry_run)
        return;
    kept_event kept = {kind, name ? strdup(name) : NULL, text ? strdup(text) : NULL,
                       self->event_count};
    if ((name && !kept.name) || (text && !kept.text) ||
        !ARRAY_APPEND(self->events, self->event_count, self->event_capacity, kept)) {
        free(kept.name);
        free(kept.text);
        self->out_of_memory = true;
    }
}

static void show_failure(const session *self, const ridgez_event *event)
{
    const char *outcome = self->writer ? "not stored: " : "", *text = event->text, *hint = "";
    if (event->status == RIDGEZ_ERROR_EXISTS) {
        text = "the archive has another file of this name";
        hint = "; rename the file, or use -f to replace the entry";
    } else if (event->status == RIDGEZ_ERROR_LIMIT && !event->path) {
        hint = "; --max-pixels raises the limit";
    }
    if (event->path)
        fail(event->path, "%s%s%s", outcome, text, hint);
    else
        fail(self->path, "%s: %s%s%s", event->name, outcome, text, hint);
}

static void show_event(void *context, const ridgez_event *event)
{
    session *self = context;
    const char *name = event->name;
    session_keep_event(self, event->kind, name, event->text);
    switch (event->kind) {
    case RIDGEZ_EVENT_FAILED:
        show_failure(self, event);
        break;
    case RIDGEZ_EVENT_LOST:
        if (name)
            fail(self->path, "%s: lost: %s", name, event->text);
        else
            fail(self->path, "lost: %s", event->text);
        break;
    case RIDGEZ_EVENT_CORRECTED:
        warning(self->path, "%s%s%s", name ? name : "", name ? ": " : "", event->text);
        break;
    case RIDGEZ_EVENT_WARNING:
        if (event->path)
            warning(event->path, "%s", event->text);
        else
            warning(self->path, "%s: %s", name, event->text);
        break;
    case RIDGEZ_EVENT_SAME:
        detail(event->path ? event->path : name, "is in the archive already");
        break;
    default:
        if (self->writer && !self->options.dry_run)
            detail(self->path, "%s: %s", name, event_name(event->kind));
    }
}

static void prepare(session *self)
{
    const image_settings *images = &self->images;
    ridgez_archive_options *options = &self->options;
    self->monitor =
        (ridgez_monitor){.progress = show_progress, .message = show_message, .context = self};
    self->binarizing = binarize_options(images, NULL);
    options->monitor = &self->monitor;
    options->notify = show_event;
    options->context = self;
    options->threads = jobs_thread_count(self->threads);
    options->max_pixels = images->max_pixels;
    options->strip = images->strip;
    options->binarize = images->binarize ? &self->binarizing : NULL;
    options->resolution = images->ppi;
    options->raw_width = images->raw_width;
    options->raw_height = images->raw_height;
}

bool session_check(session *self, ridgez_status status)
{
    progress_end();
    self->progress.stage = NULL;
    if (!status || status == RIDGEZ_ERROR_CANCELLED)
        return !status;
    if (*self->cause)
        return fail(self->path, "%s", self->cause);
    if (status == RIDGEZ_ERROR_FORMAT) {
        struct stat file;
        bool empty = session_stat(self, &file) && S_ISREG(file.st_mode) && file.st_size == 0;
        return fail(self->path, empty ? "the file is empty" : "not a ridgez archive");
    }
    if (status == RIDGEZ_ERROR_IO && errno == ESPIPE)
        return fail(self->path,
                    "an archive can come through a pipe only as standard input; give -");
    if (status == RIDGEZ_ERROR_IO && self->route == ROUTE_STDOUT)
        return fail(
            self->path,
            "cannot build the archive in a scratch file: %s; set TMPDIR to use another folder",
            strerror(errno));
    if (status == RIDGEZ_ERROR_IO && self->writer)
        return fail(self->path, "cannot write: %s; nothing was changed", strerror(errno));
    if (status == RIDGEZ_ERROR_INCOMPLETE)
        return fail(self->path, "not changed, since entries may be missing; restore the "
                                "archive from a copy, or use --repair to go on without them");
    return fail_status(self->path, status);
}

bool session_check_events(session *self, ridgez_status status)
{
    bool said = self->counts[RIDGEZ_EVENT_FAILED] || self->counts[RIDGEZ_EVENT_LOST];
    return session_check(self, said && status != RIDGEZ_ERROR_MEMORY ? RIDGEZ_OK : status) &&
           !status;
}

bool session_check_health(const session *self)
{
    ridgez_archive_health health = ridgez_archive_get_health(self->archive);
    if (health == RIDGEZ_ARCHIVE_INCOMPLETE)
        return fail(self->path, "damaged or truncated: entries may be missing, or may be older "
                                "versions");
    if (health == RIDGEZ_ARCHIVE_MENDED)
        warning(self->path, "the index is damaged, but was rebuilt with every entry" REPAIR_HINT);
    return true;
}

void parse_parity(const option *spec, const char *value)
{
    char number[16] = "";
    size_t length = strlen(value);
    if (length > 1 && length < sizeof number && value[length - 1] == '%') {
        memcpy(number, value, length - 1);
        value = number;
    }
    option whole_number = *spec;
    whole_number.high = RIDGEZ_MAX_PARITY;
    parse_int(&whole_number, value);
    int *parity = spec->target;
    if (*parity == 0)
        *parity = RIDGEZ_PARITY_NONE;
}

bool session_open(session *self)
{
    prepare(self);
    bool opened = path_is_standard(self->path)
                      ? session_receive(self)
                      : session_check(self, ridgez_archive_open(self->path, &self->archive));
    struct stat file;
    return opened && (!session_stat(self, &file) || protect_file(&file, PROTECTED_INPUT));
}

bool session_begin(session *self, ridgez_archive_mode mode)
{
    prepare(self);
    if (path_is_standard(self->path) && mode == RIDGEZ_ARCHIVE_CHANGE)
        usage_error("only an archive in a file can be changed; name its file");
    if (path_is_standard(self->path))
        return session_send(self);
    ridgez_status status = ridgez_archive_begin(self->path, mode, &self->options, &self->writer);
    if (status == RIDGEZ_ERROR_EXISTS)
        return fail(self->path, "already exists; use -f to overwrite it");
    if (status == RIDGEZ_ERROR_FORMAT && mode == RIDGEZ_ARCHIVE_OVERWRITE)
        return fail(self->path,
                    "exists and is not an archive; name the archive first, before the files");
    if (status == RIDGEZ_ERROR_IO && errno == ENOENT && mode == RIDGEZ_ARCHIVE_CHANGE)
        return fail(self->path, "no such archive; ridgez pack makes one");
    return session_check(self, status);
}

bool session_stat(const session *self, struct stat *status)
{
    if (self->route == ROUTE_FILE)
        return stat(self->path, status) == 0;
    return fstat(self->route == ROUTE_STDIN ? STDIN_FILENO : STDOUT_FILENO, status) == 0;
}

bool session_commit(session *self)
{
    bool done = session_check(self, ridgez_archive_commit(self->writer));
    self->committed = ridgez_archive_committed(self->writer);
    return done;
}

bool session_close(session *self)
{
    ridgez_archive_end(self->writer);
    ridgez_archive_close(self->archive);
    if (self->holds_signals)
        pthread_sigmask(SIG_UNBLOCK, &self->held, NULL);
    for (size_t i = 0; i < self->event_count; i++) {
        free(self->events[i].name);
        free(self->events[i].text);
    }
    free(self->events);
    return !self->out_of_memory || fail_status(self->path, RIDGEZ_ERROR_MEMORY);
}

static int by_name(const void *first, const void *second)
{
    const kept_event *a = first, *b = second;
    int order = strcmp(a->name ? a->name : "", b->name ? b->name : "");
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

void session_sort_events(session *self)
{
    if (self->event_count)
        qsort(self->events, self->event_count, sizeof *self->events, by_name);
}

void session_print_changes(session *self)
{
    static const char *const verbs[RIDGEZ_EVENT_WARNING + 1] = {[RIDGEZ_EVENT_STORED] = "store",
                                                                [RIDGEZ_EVENT_REPLACED] = "replace",
                                                                [RIDGEZ_EVENT_REMOVED] = "remove"};
    session_sort_events(self);
    for (size_t i = 0; i < self->event_count; i++) {
        const kept_event *event = &self->events[i];
        if (!verbs[event->kind])
            continue;
        printf("would %s: ", verbs[event->kind]);
        print_safely(stdout, event->name);
        putchar('\n');
    }
}

void session_print_events(session *self, json_writer *json)
{
    session_sort_events(self);
    json_begin_array(json, "events");
    for (size_t i = 0; i < self->event_count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "name", self->events[i].name);
        json_string(json, "event", event_name(self->events[i].kind));
        json_string(json, "text", self->events[i].text);
        json_end_object(json);
    }
    json_end_array(json);
}

void session_print_counts(const session *self, json_writer *json, const ridgez_event_kind *kinds,
                          size_t count)
{
    json_begin_object(json, "total");
    for (size_t i = 0; i < count; i++)
        json_uint(json, event_name(kinds[i]), self->counts[kinds[i]]);
    json_end_object(json);
}
