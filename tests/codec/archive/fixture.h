/* Small archives for tests. Entry number N is always the same picture, under the same name. */
#ifndef TEST_ARCHIVE_FIXTURE_H
#define TEST_ARCHIVE_FIXTURE_H

#include "codec/archive/write/append.h"

#include <criterion/criterion.h>

/* An empty file that has no name. */
int scratch_file(void);
ridgez_buffer file_bytes(int fd);
void set_file_bytes(int fd, const uint8_t *data, size_t size);

/* make_folder returns the path for an archive in a new folder. remove_folder fails the test if the
 * folder holds any other file. */
const char *make_folder(void);
void remove_folder(void);

/* Makes the changes in one commit: adds the sources, after removing the name unless it is NULL. */
ridgez_status change_archive(const char *path, const ridgez_archive_options *options,
                             const char *removed, const ridgez_source *sources, size_t count);

/* The archive has a descriptor of its own. */
ridgez_status try_open(int fd, ridgez_archive **archive);
ridgez_archive *must_open(int fd);

typedef struct {
    char text[32];
} test_name;

/* The order of the names is not that of the numbers. */
test_name name_of(unsigned number);

/* Appends the entry alone, or else as the given kind, whatever its stream is. */
ridgez_status append_numbered(rdz_append *append, unsigned number, rdz_record_type kind,
                              uint64_t reference);
/* Commits `count` entries to the file, which may be empty. */
ridgez_status add_numbered(int fd, unsigned first, unsigned count);

/* Finds and reads the entry. Any picture but its own fails the test. */
ridgez_status read_numbered(ridgez_archive *archive, unsigned number);
size_t entry_count(ridgez_archive *archive);
/* The file opens, is sound, and has the entries from 0 to count - 1 and no others. */
void expect_entries(int fd, unsigned count);

#endif
