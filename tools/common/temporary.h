/* Temporary files that a fatal signal removes. Subcommands use output.h. */
#ifndef TOOLS_TEMPORARY_H
#define TOOLS_TEMPORARY_H

#include <sys/types.h>

typedef struct temporary {
    int folder; /* what the path is relative to */
    char *path;
    struct temporary *next;
} temporary;

void temporary_catch_signals(void);

/* Creates a file in the folder of `beside`, and returns its descriptor, or -1 with errno set.
 * The struct must stay where it is until temporary_remove. */
int temporary_create(temporary *file, int folder, const char *beside, mode_t mode);

/* Removes the temporary name, if the file still has it. */
void temporary_remove(temporary *file);

#endif
