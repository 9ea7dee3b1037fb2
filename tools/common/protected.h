/* The files that this run reads or has written, which no output may replace. They are known by
 * device and inode, so links and other spellings of a name make no difference. */
#ifndef TOOLS_PROTECTED_H
#define TOOLS_PROTECTED_H

#include <stdbool.h>
#include <sys/stat.h>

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

#endif
