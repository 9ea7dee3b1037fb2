/* File names and folders.
 *
 *     path.c  takes names apart, joins them, and makes folders
 *     walk.c  walks a folder to any depth */
#ifndef TOOLS_PATH_H
#define TOOLS_PATH_H

#include "lib/sys/identity.h"
#include "lib/sys/path.h"

#include <stdbool.h>
#include <sys/stat.h>

/* ---- path.c */

/* Whether it is "-", which stands for standard input or output. */
bool path_is_standard(const char *path);

/* The last dot of the base name and what follows it, or the empty end of the path. */
const char *path_extension(const char *path);

/* The name within the folder, from malloc. A NULL folder adds nothing. */
char *path_join(const char *folder, const char *name);

/* Links are followed. */
bool is_folder(const char *path);

/* Like mkdir -p. Reports a failure. */
bool make_folders(const char *path);

/* ---- walk.c */

typedef struct walk_entry {
    const char *path;
    struct stat status; /* of what a link leads to, or of the link itself if it leads nowhere */
    bool is_link;
    bool is_cycle;                   /* it is a folder that the walk is already in */
    const struct walk_entry *parent; /* the folder that holds it; NULL where the walk began */
} walk_entry;

typedef enum {
    WALK_GO_ON, /* and enter it, if it is a folder */
    WALK_SKIP,
    WALK_FAILED /* the visitor has said why; the walk goes on with the next entry */
} walk_answer;

typedef walk_answer walk_visitor(void *context, const walk_entry *entry);

/* Visits the path and all below it: a folder before its entries, and those in the order of
 * compare_names. A link back to a folder that the walk is in is visited, but never entered.
 * Returns true if everything could be read and no visit failed. */
bool walk_tree(const char *path, walk_visitor *visit, void *context);

/* As strcmp, but runs of digits compare by value, so "9" comes before "10". */
int compare_names(const char *a, const char *b);

#endif
