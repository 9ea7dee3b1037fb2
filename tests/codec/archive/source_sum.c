/* Source sums: what they spare, what they outlast, and that they are verified. */
#include "tests/codec/archive/fixture.h"

#include "codec/archive/read/chain.h"

#include <stdio.h>
#include <string.h>

static const ridgez_attributes attributes = {.seconds = 1000000000, .mode = 0644};
static const char *path;

static void begin(void)
{
    path = make_folder();
}

TestSuite(source_sum, .init = begin, .fini = remove_folder);

/* A PBM of 16x16 pixels with a comment. */
typedef struct {
    uint8_t bytes[128];
    ridgez_buffer buffer;
} pbm_file;

static ridgez_source pbm_source(pbm_file *file, const char *name, const char *comment)
{
    enum {
        PIXEL_BYTES = 16 * 16 / 8
    };
    int head = snprintf((char *)file->bytes, sizeof file->bytes, "P4\n#%s\n16 16\n", comment);
    memset(file->bytes + head, 0x0f, PIXEL_BYTES);
    file->buffer = (ridgez_buffer){file->bytes, (size_t)head + PIXEL_BYTES};
    return (ridgez_source){.name = name, .file = &file->buffer, .attributes = &attributes};
}

static uint64_t stored_sum(const char *name)
{
    ridgez_archive *archive;
    ridgez_entry entry;
    const rdz_summary *summary;
    cr_assert(!ridgez_archive_open(path, &archive));
    cr_assert(!ridgez_archive_find(archive, name, &entry));
    cr_assert(!rdz_summary_read(archive, entry.position, &summary));
    cr_assert(summary->stored.has_source_sum);
    uint64_t sum = summary->stored.source_sum;
    ridgez_archive_close(archive);
    return sum;
}

Test(source_sum, stripped_text_leaves_no_trace_in_it)
{
    pbm_file first, second;
    const ridgez_source sources[] = {pbm_source(&first, "a", "Ann"),
                                     pbm_source(&second, "b", "Bernard")};
    cr_assert(!change_archive(path, &(ridgez_archive_options){.strip = true}, NULL, sources, 2));
    /* The xxHash library gives this for the bytes that ridgez(5) lists. */
    const uint64_t of_the_image = UINT64_C(0x6c4398deca4e3673);
    cr_assert(stored_sum("a") == of_the_image && stored_sum("b") == of_the_image);

    const ridgez_archive_options keeping_text = {.image_only = true, .replace = true};
    cr_assert(!change_archive(path, &keeping_text, NULL, sources, 2));
    cr_assert(stored_sum("a") != stored_sum("b"));
}

Test(source_sum, a_folder_cannot_have_one)
{
    const rdz_entry_record folder = {
        .entry.name = "a/", .type = RDZ_RECORD_FOLDER, .has_source_sum = true};
    rdz_writer bytes = {0};
    rdz_put_entry(&bytes, &folder);
    int fd = scratch_file();
    set_file_bytes(fd, bytes.data, bytes.size);
    rdz_record record;
    cr_assert(!rdz_read_record(&(rdz_extent){.fd = fd, .end = bytes.size}, 0, &record));
    cr_assert_eq(rdz_parse_entry(&record, &(rdz_entry_record){0}), RIDGEZ_ERROR_DAMAGED);
    ridgez_buffer_free(&record.bytes);
    rdz_writer_free(&bytes);
}

/* The entry's CRCs are right, so only its source sum can show what is wrong. */
Test(source_sum, a_file_that_does_not_give_it_is_lost)
{
    int fd = scratch_file();
    rdz_append append;
    rdz_entry_record stored = {
        .entry.name = "empty", .type = RDZ_RECORD_BYTES, .has_source_sum = true, .source_sum = 1};
    cr_assert(!rdz_append_begin(&append, fd, NULL));
    cr_assert(!rdz_append_entry(&append, &stored));
    stored.entry.name = "right";
    stored.source_sum = UINT64_C(0xef46db3751d8e999);
    cr_assert(!rdz_append_entry(&append, &stored));
    cr_assert(!rdz_append_commit(&append));
    rdz_append_end(&append);

    ridgez_archive *archive = must_open(fd);
    ridgez_archive_report report;
    cr_assert_eq(ridgez_archive_check(archive, NULL, &report), RIDGEZ_ERROR_DAMAGED);
    cr_assert(report.entries == 2 && report.lost == 1);
    ridgez_archive_close(archive);
}
