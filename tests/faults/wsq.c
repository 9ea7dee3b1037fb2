/* Recompressing WSQ images when memory runs out. */
#include "tests/codec/archive/fixture.h"
#include "tests/faults/attempts.h"
#include "tests/support/records.h"

#include <string.h>
#include <unistd.h>

static rdz_writer file;
static ridgez_buffer stream;
static const char *path;

static ridgez_status try_compress(void)
{
    const ridgez_options options = {.level = RIDGEZ_LEVEL_FAST};
    ridgez_buffer found;
    return check_bytes(ridgez_compress_file(file.data, file.size, &options, &found), &found,
                       &stream);
}

static ridgez_status try_decompress(void)
{
    ridgez_buffer found;
    return check_bytes(ridgez_decompress_file(stream.data, stream.size, NULL, &found), &found,
                       &(ridgez_buffer){file.data, file.size});
}

static void sweep_stream(uint32_t pages)
{
    ridgez_info info;
    cr_assert(!ridgez_compress_file(file.data, file.size,
                                    &(ridgez_options){.level = RIDGEZ_LEVEL_FAST}, &stream));
    cr_assert(!ridgez_inspect(stream.data, stream.size, &info));
    cr_assert(info.wsq_images && info.pages == pages);
    sweep("compress", try_compress);
    sweep("decompress", try_decompress);
    ridgez_buffer_free(&stream);
    rdz_writer_free(&file);
}

Test(no_memory, for_joined_wsq_files)
{
    put_sample_wsq(&file, (sample_wsq){12, 9, .escapes_needlessly = true});
    put_blank_wsq(&file, 9, 9, NULL);
    rdz_put_bytes(&file, "the end", 7);
    sweep_stream(0);
}

Test(no_memory, for_a_record_with_a_wsq_and_a_page)
{
    rdz_writer print = {0};
    rdz_writer raw = {0};
    put_sample_wsq(&print, (sample_wsq){.width = 12, .height = 9});
    put_raw_greys(&raw, 48, 40);
    const sample_image images[] = {{4, 12, 9, 8, 1, true, print.data, print.size},
                                   {4, 48, 40, 8, 2, false, raw.data, raw.size}};
    put_ansi_nist(&file, images, 2);
    rdz_writer_free(&print);
    rdz_writer_free(&raw);
    sweep_stream(1);
}

static bool compare_with_file(void *context, const uint8_t *data, size_t size)
{
    bool *is_same = context;
    *is_same = size == file.size && memcmp(data, file.data, size) == 0;
    return true;
}

static ridgez_status read_entry(void)
{
    ridgez_archive *archive;
    ridgez_entry entry;
    bool is_same = false;
    ridgez_status status = ridgez_archive_open(path, &archive);
    if (!status)
        status = ridgez_archive_find(archive, "a.wsq", &entry);
    if (!status)
        status = ridgez_archive_read_file(archive, &entry, NULL, compare_with_file, &is_same);
    ridgez_archive_close(archive);
    return status || is_same ? status : WRONG;
}

static ridgez_status try_archive(void)
{
    const ridgez_source source = {.name = "a.wsq", .file = &(ridgez_buffer){file.data, file.size}};
    const ridgez_archive_options options = {.threads = 1, .level = RIDGEZ_LEVEL_FAST};
    ridgez_status status = change_archive(path, &options, NULL, &source, 1);
    if (!status)
        status = read_entry();
    unlink(path);
    return status;
}

Test(no_memory, for_a_wsq_in_an_archive)
{
    path = make_folder();
    put_sample_wsq(&file, (sample_wsq){.width = 12, .height = 9});
    sweep("archive", try_archive);
    rdz_writer_free(&file);
    remove_folder();
}
