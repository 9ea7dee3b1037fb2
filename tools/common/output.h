/* Safe output files. One is written under a temporary name, synced, and only then given its own,
 * so a failure or a signal leaves no partial file and spares the old one. It never replaces an
 * input or another output of this run (protected.h). "-" is standard output, and a device or a
 * FIFO is written directly. Any thread may call. */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include "lib/sys/access.h"
#include "tools/common/temporary.h"

#include <ridgez.h>
#include <stdbool.h>
#include <sys/stat.h>

/* Zero is the default of every member. */
typedef struct {
    bool force;       /* -f: may replace an old file */
    bool unprotected; /* with force: may replace a protected file, as a checkpoint must */
    bool text;        /* may go to a terminal */
    bool only_file;   /* we chose the name, so never write into a device, a FIFO or stdout */
    bool one_of_many; /* may share the sync of its folder with later outputs (sync.h) */
    /* A regular file whose permissions, owner and times to copy. An owner or a group of -1 is left
     * alone. */
    const struct stat *like;
    const rdz_access *access; /* if not NULL, stands for the permissions and owner of `like` */
    int folder;         /* a descriptor that the path is relative to; 0 for the working folder */
    const char *name;   /* for messages, in place of the path */
    const char *source; /* for messages: the input that it is made from */
} output_rules;

/* The name by which messages refer to the output. */
const char *output_name(const char *path, const output_rules *rules);

/* For `like`: a new file for its owner alone. */
extern const struct stat output_private;

/* Writes a whole file. */
bool output_save(const char *path, const output_rules *rules, const void *data, size_t size);

/* Makes a symbolic link, with the times of `like`. It never writes through a link. */
bool output_link(const char *path, const output_rules *rules, const char *target);

/* Whether output_save would be allowed: a way to refuse before long work. */
bool output_allowed(const char *path, const output_rules *rules);

/* To write in pieces: open, write, then either commit or discard. The path must last, and the
 * struct stay where it is, until then. */
typedef struct {
    int fd; /* a regular file's is open for reading too */
    const char *path;
    output_rules rules;
    temporary draft;
} output_file;

bool output_open(output_file *file, const char *path, const output_rules *rules);
bool output_write(output_file *file, const void *data, size_t size);
/* If it fails, it has discarded the file. */
bool output_commit(output_file *file);
void output_discard(output_file *file);

#endif
