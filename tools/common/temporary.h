/* Temporary files that do not outlive their use. A fatal signal removes them. One that a kill or a
 * power cut leaves is removed by the next run that writes the same output. Subcommands use
 * output.h. */
#ifndef TOOLS_TEMPORARY_H
#define TOOLS_TEMPORARY_H

#include <stdbool.h>
#include <sys/types.h>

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

#endif
