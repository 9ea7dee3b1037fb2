/* Safe output files. One is written under a temporary name, synced, and only then given its own,
 * so a failure or a signal leaves no partial file and spares the old one. It never replaces an
 * input or another output of this run. "-" is standard output, and a device or a FIFO is written
 * directly. Any thread may call.
 *
 *     protected.c  remembers the files that no output may replace
 *     temporary.c  names the temporary files, and removes them
 *     sync.c       makes the names of outputs outlast a power cut
 *     output.c     writes an output by means of those three; subcommands start here */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include "lib/sys/access.h"

#include <ridgez.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

/* ---- protected.c. A file is protected if this run reads it or has written it. Files are known
 * by device and inode, so links and other spellings of a name make no difference. */

typedef enum {
    UNPROTECTED,
    PROTECTED_INPUT,
    PROTECTED_OUTPUT
} protection;

/* input_read and output_commit call this themselves. It fails only for lack of memory. */
bool protect_file(const struct stat *file, protection reason);

/* Protects an input before it is read. A missing input is no failure here. */
bool protect_input(const char *path);

protection protection_of(const struct stat *file);

/* ---- temporary.c. A fatal signal removes the temporary files. One that a kill or a power cut
 * leaves is removed by the next run that writes the same output. */

typedef struct temporary {
    int folder; /* what the path is relative to */
    char *path;
    int lock; /* a descriptor that shows other runs that the file is in use; -1 until it exists */
    struct temporary *next;
} temporary;

/* Call once, at the start of the program. */
void temporary_catch_signals(void);

/* Creates a file that is to become `output`, in the same folder. Returns its descriptor, or -1 with
 * errno set. The struct must stay where it is until temporary_remove. */
int temporary_create(temporary *file, int folder, const char *output, mode_t mode);

/* Whether the file still has its temporary name. */
bool temporary_is_ours(const temporary *file);

/* Removes the temporary name, if the file still has it. */
void temporary_remove(temporary *file);

/* A name, from malloc, for a symbolic link that is to become `output`. */
char *temporary_link_name(const char *output);

/* ---- sync.c */

/* Syncs the folder that holds `path`, which is relative to `base`. A sync takes longer than coding
 * a print, so with `later` it is put off until an output goes to another folder, or until
 * sync_finish. Both report a failure, naming the output as `shown`. */
bool sync_output(int base, const char *path, const char *shown, bool later);
bool sync_finish(void);

/* ---- output.c */

/* Zero is the default of every member. */
typedef struct {
    bool force;       /* -f: may replace an old file */
    bool unprotected; /* with force: may replace a protected file, as a checkpoint must */
    bool text;        /* may go to a terminal */
    bool only_file;   /* we chose the name, so never write into a device, a FIFO or stdout */
    bool one_of_many; /* may share the sync of its folder with later outputs (sync_output) */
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
