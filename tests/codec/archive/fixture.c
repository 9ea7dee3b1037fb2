/* Small archives for tests. */
#include "tests/codec/archive/fixture.h"

#include "lib/sys/io.h"
#include "tests/support/patterns.h"
#include <ridgez_types.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Criterion sends a message for each assertion, which is too slow for the inner loops here. */
static void require(bool condition, const char *what)
{
    if (!condition)
        cr_assert_fail("%s", what);
}

int scratch_file(void)
{
    FILE *file = tmpfile();
    cr_assert(file);
    int fd = dup(fileno(file));
    fclose(file);
    return fd;
}

ridgez_buffer file_bytes(int fd)
{
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    ridgez_buffer bytes = {malloc(size + 1), size};
    require(bytes.data && !rdz_read_at(fd, 0, bytes.data, size), "reading the file");
    return bytes;
}

void set_file_bytes(int fd, const uint8_t *data, size_t size)
{
    require(!rdz_write_at(fd, 0, data, size) && !ftruncate(fd, (off_t)size), "writing the file");
}

static char archive_path[] = "archive-XXXXXX/a.rdza";

const char *make_folder(void)
{
    char *slash = strchr(archive_path, '/');
    *slash = 0;
    cr_assert(mkdtemp(archive_path));
    *slash = '/';
    return archive_path;
}

void remove_folder(void)
{
    unlink(archive_path);
    *strchr(archive_path, '/') = 0;
    cr_assert(!rmdir(archive_path), "a file is left in the folder");
}

ridgez_status change_archive(const char *path, const ridgez_archive_options *options,
                             const char *removed, const ridgez_source *sources, size_t count)
{
    ridgez_archive_writer *writer;
    ridgez_status status =
        ridgez_archive_begin(path, RIDGEZ_ARCHIVE_CHANGE_OR_CREATE, options, &writer);
    if (!status && removed)
        status = ridgez_archive_remove(writer, removed);
    if (!status)
        status = ridgez_archive_add(writer, sources, count);
    if (!status)
        status = ridgez_archive_commit(writer);
    ridgez_archive_end(writer);
    return status;
}

ridgez_status try_open(int fd, ridgez_archive **archive)
{
    return rdz_archive_adopt(dup(fd), "", archive);
}

ridgez_archive *must_open(int fd)
{
    ridgez_archive *archive;
    require(!try_open(fd, &archive), "opening the archive");
    return archive;
}

test_name name_of(unsigned number)
{
    test_name name;
    snprintf(name.text, sizeof name.text, "%u/print-%u.pbm", number * 7 % 11, number);
    return name;
}

static ridgez_image image_of(unsigned number)
{
    return (ridgez_image){.bitmap = noise_bitmap(16, 4, 0.5F, number)};
}

ridgez_status append_numbered(rdz_append *append, unsigned number, rdz_record_type kind,
                              uint64_t reference)
{
    ridgez_image image = image_of(number);
    ridgez_buffer stream;
    require(!ridgez_compress(&image, NULL, &stream), "compressing");
    test_name name = name_of(number);
    rdz_entry_record stored = {.entry = {name.text, 0, rdz_pixels_hash(&image)},
                               .type = kind,
                               .attributes = {-1000 * (int64_t)number, number, 0640},
                               .reference = reference,
                               .data = stream.data,
                               .data_size = stream.size};
    ridgez_status status = rdz_append_entry(append, &stored);
    ridgez_buffer_free(&stream);
    ridgez_image_free(&image);
    return status;
}

ridgez_status add_numbered(int fd, unsigned first, unsigned count)
{
    ridgez_archive *old = lseek(fd, 0, SEEK_END) ? must_open(fd) : NULL;
    rdz_append append;
    ridgez_status status = rdz_append_begin(&append, fd, old);
    for (unsigned i = 0; i < count && !status; i++)
        status = append_numbered(&append, first + i, RDZ_RECORD_ALONE, 0);
    if (!status)
        status = rdz_append_commit(&append);
    rdz_append_end(&append);
    ridgez_archive_close(old);
    return status;
}

ridgez_status read_numbered(ridgez_archive *archive, unsigned number)
{
    test_name name = name_of(number);
    ridgez_entry entry;
    ridgez_image image = {0}, expected = image_of(number);
    ridgez_status status = ridgez_archive_find(archive, name.text, &entry);
    if (!status)
        status = ridgez_archive_read(archive, &entry, NULL, &image);
    require(status || ridgez_image_equal(&image, &expected), "an entry gave a wrong picture");
    ridgez_image_free(&image);
    ridgez_image_free(&expected);
    return status;
}

size_t entry_count(ridgez_archive *archive)
{
    const ridgez_entry *entries;
    size_t count;
    require(!ridgez_archive_list(archive, &entries, &count), "listing");
    return count;
}

void expect_entries(int fd, unsigned count)
{
    ridgez_archive *archive = must_open(fd);
    for (unsigned i = 0; i < count; i++)
        require(!read_numbered(archive, i), "an entry is lost");
    require(read_numbered(archive, count) == RIDGEZ_ERROR_NOT_FOUND, "an entry too many");
    require(entry_count(archive) == count, "the list is of another length");
    require(ridgez_archive_get_health(archive) == RIDGEZ_ARCHIVE_SOUND, "the index is damaged");
    ridgez_archive_close(archive);
}
