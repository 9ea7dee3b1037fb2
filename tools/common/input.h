/* Reading a whole file, or standard input for "-". As everywhere in tools/common, a function that
 * returns false has reported why, and leaves nothing to free. */
#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

#include <ridgez.h>
#include <stdbool.h>
#include <sys/stat.h>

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

#endif
