/* The files that pack and add store, and the names of their entries. */
#ifndef TOOLS_RIDGEZ_SOURCES_H
#define TOOLS_RIDGEZ_SOURCES_H

#include "tools/common/options.h"
#include "tools/common/path.h"

#include <sys/stat.h>

/* --files-from and -0. */
typedef struct {
    const char *file;
    bool nul_separated;
} name_list;

#define NAME_LIST_OPTIONS(list, what)                                                              \
    OPTION_TEXT('T', "files-from", "LIST", &(list)->file, "read more " what " from LIST, or -"),   \
        OPTION_FLAG('0', "null", &(list)->nul_separated, "LIST is separated by NULs, not lines")

/* Visits the operands and then the names in the list. Whether all went well. */
bool visit_names(operands names, const name_list *list, path_visitor *visit, void *context);

typedef struct {
    char *path, *name;
    dev_t device;
    ino_t inode;
} source;

/* Starts zeroed, but for `archive`. */
typedef struct {
    struct stat archive; /* is left out; zero if it does not exist yet */
    source *files;
    size_t count, capacity;
    bool any_private; /* some file is not for everyone to read */
    bool warned;
} source_list;

/* Walks the folders in the order of their names. Whatever cannot be stored is reported, and makes
 * this false; the list then holds the rest. */
bool sources_collect(source_list *sources, operands paths, const name_list *list);
void sources_free(source_list *sources);

/* The path without empty or "." parts, and without all up to its last "..". From malloc. */
char *entry_name(const char *path);

#endif
