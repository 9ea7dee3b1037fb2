/* A command's work on one archive: the options that it gives the library, and turning what the
 * library tells into messages, the progress line and JSON. */
#ifndef TOOLS_RIDGEZ_SESSION_H
#define TOOLS_RIDGEZ_SESSION_H

#include "tools/common/json.h"
#include "tools/common/load.h"

#include <ridgez.h>
#include <signal.h>
#include <sys/stat.h>

#define REPAIR_HINT "; ridgez add --repair mends the archive"

#define OPTION_REPLACE(session)                                                                    \
    OPTION_FLAG('f', "force", &(session)->options.replace, "replace the entries that differ")
#define OPTION_PARITY(session)                                                                     \
    OPTION_CUSTOM(                                                                                 \
        0, "parity", "PERCENT", parse_parity, OPTION_TARGET(&(session)->options.parity, int),      \
        "keep the archive with so much parity, or with\nnone for 0 (default: as it is, or 2)")
#define OPTION_REPAIR(session)                                                                     \
    OPTION_FLAG(0, "repair", &(session)->options.repair,                                           \
                "check every entry, mend what can be mended,\nand drop what is lost")
#define OPTION_DRY_RUN(session)                                                                    \
    OPTION_FLAG(0, "dry-run", &(session)->options.dry_run,                                         \
                "say what would happen, but change nothing")

void parse_parity(const option *spec, const char *value);

typedef struct {
    ridgez_event_kind kind;
    char *name, *text; /* either may be NULL */
    size_t number;     /* in the order of arrival */
} kept_event;

typedef enum {
    ROUTE_FILE,
    ROUTE_STDIN,
    ROUTE_STDOUT
} archive_route;

/* The caller sets the members above the first gap, and zeroes the rest. It must not be moved. */
typedef struct {
    const char *path; /* opening replaces "-" by a name for messages, and sets `route` */
    ridgez_archive_options options;
    image_settings images;
    int threads;
    bool keeps_events;

    archive_route route;
    ridgez_monitor monitor;
    ridgez_binarize_options binarizing;
    ridgez_archive *archive;       /* from session_open */
    ridgez_archive_writer *writer; /* from session_begin */
    bool committed; /* the archive has the changes, even if the commit has failed in the end */
    size_t counts[RIDGEZ_EVENT_WARNING + 1]; /* of the events of each kind */
    kept_event *events;
    size_t event_count, event_capacity;
    bool out_of_memory;

    char cause[1024]; /* of the last failure, in the library's words */
    stage_progress progress;
    bool holds_signals;
    sigset_t held;
} session;

/* Call one of the two, and then session_close even if it fails. */
bool session_open(session *self);
bool session_begin(session *self, ridgez_archive_mode mode);
/* Returns false if memory ran out while events were being kept. */
bool session_close(session *self);

/* standard.c: what those two do if the path is "-". */
bool session_receive(session *self);
bool session_send(session *self);

/* As stat, for the archive's file, or for the pipe that it goes through. */
bool session_stat(const session *self, struct stat *status);

bool session_commit(session *self);

/* True for RIDGEZ_OK. Otherwise it says what is wrong with the archive. */
bool session_check(session *self, ridgez_status status);
/* The same after a call that reports each failed entry as an event. It does not repeat those. */
bool session_check_events(session *self, ridgez_status status);
/* Says so if the index was damaged. False if entries may be missing. */
bool session_check_health(const session *self);

/* Keeps an event of the command's own. */
void session_keep_event(session *self, ridgez_event_kind kind, const char *name, const char *text);
void session_sort_events(session *self);
const char *event_name(ridgez_event_kind kind);
/* For a dry run: prints a line for each entry that would be stored, replaced or removed. */
void session_print_changes(session *self);
/* Writes the array "events", in the order of the names. */
void session_print_events(session *self, json_writer *json);
/* Writes the object "total", with the number of events of each of these kinds. */
void session_print_counts(const session *self, json_writer *json, const ridgez_event_kind *kinds,
                          size_t count);

#endif
