/* The names on a command line: lists of them, patterns to leave out, and the entries that they
 * select. */
#ifndef TOOLS_RIDGEZ_NAMES_H
#define TOOLS_RIDGEZ_NAMES_H

#include "tools/ridgez/archive/session.h"

/* Strings from malloc. Starts zeroed. */
typedef struct {
    char **at;
    size_t count, capacity;
} string_list;

/* Takes the string over. NULL stands for a failure that has been reported. */
bool string_list_take(string_list *list, char *string);
void string_list_free(string_list *list);

/* Sources that own their names and paths. Starts zeroed. */
typedef struct {
    ridgez_source *at;
    size_t count, capacity;
} source_list;

/* Takes both strings over. NULL stands for a failure that has been reported. */
bool source_list_take(source_list *sources, char *name, char *path);
void source_free(ridgez_source *source);
/* Drops the sources that have been freed. */
void source_list_close_gaps(source_list *sources);
void source_list_free(source_list *sources);

/* --files-from, -0 and --exclude. Starts zeroed. */
typedef struct {
    const char *file;
    bool nul_separated;
    string_list excluded;
    bool erasing; /* the entries will be removed, so refuse an ambiguous name */
} name_options;

option_parser parse_exclude;

#define OPTION_FILES_FROM(names, what)                                                             \
    OPTION_TEXT('T', "files-from", "LIST", &(names)->file,                                         \
                "read more " what " from LIST (- for stdin)"),                                     \
        OPTION_FLAG('0', "null", &(names)->nul_separated, "LIST is separated by NULs, not lines")
#define OPTION_EXCLUDE(names)                                                                      \
    OPTION_CUSTOM(0, "exclude", "GLOB", parse_exclude, &(names)->excluded,                         \
                  "leave out what matches; may be repeated")

/* It is wrong usage if both the archive to read and the list are standard input. */
void refuse_shared_input(const char *archive, const name_options *options);

typedef bool name_visitor(void *context, const char *name);

/* Visits the operands and then the names in the list. True if every visit succeeded. */
bool visit_names(operands names, const name_options *options, name_visitor *visit, void *context);

/* Whether a pattern matches the entry's name or one of its folders, from any slash on. */
bool is_excluded(const name_options *options, const char *name);

/* The name under which a path is stored, from malloc. Empty and "." parts are dropped, and so is
 * everything up to the last "..". */
char *entry_name(const char *path);
/* Whether an entry's name stays within a folder. The second reports one that does not. */
bool is_safe_name(const char *name);
bool check_safe_name(const session *work, const char *name);
bool is_folder_entry(const ridgez_entry *entry);

/* Entries, in the order of their names. Starts zeroed. */
typedef struct {
    ridgez_entry *entries;
    size_t count, capacity;
    size_t files; /* how many are not folders */
    string_list names;
} selection;

/* Selects all entries, or those that the operands and the list name. With `ancestors` it adds the
 * folders that lead to them. False if a name matched nothing; the rest are still selected. */
bool select_entries(selection *chosen, session *work, ridgez_archive *archive, operands names,
                    const name_options *options, bool ancestors);
bool is_selected(const selection *chosen, const ridgez_entry *entry);
void selection_free(selection *chosen);

#endif
