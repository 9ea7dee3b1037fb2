/* Reading an input, which is a file or "-" for standard input.
 *
 *     input.c           reads it whole, as bytes
 *     path_list.c       reads it as lines, such as a list of paths
 *     standard_input.c  does every read of standard input
 *
 * As everywhere in tools/common, a function that returns false has reported why, and leaves
 * nothing to free. */
#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

#include "tools/common/command_line.h"

#include <ridgez.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

/* ---- input.c */

typedef struct {
    const char *path;
    const char *name;    /* for messages: the path, or "(stdin)" */
    ridgez_buffer bytes; /* followed by a NUL that the size does not count */
    struct stat status;
} input_file;

/* Refuses a file of more than `limit` bytes, and one that changes while it is read. No output will
 * replace a file that was read. */
bool input_read(const char *path, uint64_t limit, input_file *file);
void input_free(input_file *file);

/* Sees a file's status and at least its first RIDGEZ_SIGNATURE_SIZE bytes, if it has so many. */
typedef bool input_check(const input_file *file);

/* As input_read, but a file that fails the check is refused before the rest of it is read. */
bool input_read_checked(const char *path, uint64_t limit, input_check *check, input_file *file);

/* A limit for a file that holds so many pixels (0 for the default), with room for its headers. */
uint64_t file_size_limit(uint64_t max_pixels, unsigned bytes_per_pixel);

/* The path, or "(stdin)". */
const char *input_name(const char *path);

enum {
    ARCHIVE_SIGNATURE_SIZE = 4
};

/* Whether these first bytes are an archive's, or are the zeros of a lost first block. An archive
 * can survive that loss, and no stream begins so. */
static inline bool begins_like_archive(const uint8_t *data, size_t size)
{
    static const uint8_t zeros[ARCHIVE_SIGNATURE_SIZE];
    return ridgez_is_archive(data, size) ||
           (size >= sizeof zeros && memcmp(data, zeros, sizeof zeros) == 0);
}

/* ---- standard_input.c */

/* Looks at the first bytes, and leaves them for the reader. A terminal is not read. */
bool standard_input_is_archive(bool *is_archive);
/* Makes the caller the one reader. */
bool standard_input_claim(void);
/* For that reader: gives up to `size` bytes, and none only at the end. */
bool standard_input_read(uint8_t *data, size_t size, size_t *count);

/* ---- path_list.c */

typedef struct {
    operands paths;
    char *text;
} path_list;

/* Takes one path a line, with any line ending, in UTF-16 too if a byte order mark says so. Blank
 * lines are skipped, and blanks or quotes around a path are dropped unless a file has that very
 * name. With `nul_separated` every byte but NUL belongs to a path. */
bool path_list_read(const char *file, bool nul_separated, path_list *list);
void path_list_free(path_list *list);

/* Reads such a text, and ends each line with a NUL. Free the file even after a failure. */
bool read_lines(const char *path, input_file *file);

#endif
