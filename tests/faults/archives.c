/* An archive with a reference when memory runs out. */
#include "codec/archive/archive.h"
#include "codec/archive/packer.h"
#include "tests/codec/archive/fixture.h"
#include "tests/faults/attempts.h"
#include "tests/faults/fault.h"

#include <string.h>
#include <unistd.h>

static ridgez_image mates[2];
static int archive_fd, scratch_fd;
static ridgez_buffer before, after;

static bool run_in_turn(const void *context, size_t count, rdz_job *job, void *argument)
{
    (void)context;
    for (size_t i = 0; i < count; i++)
        job(argument, i);
    return true;
}

static void ignore_stage(const char *stage, uint64_t steps)
{
    (void)stage;
    (void)steps;
}

static void ignore_steps(uint64_t steps)
{
    (void)steps;
}

static ridgez_status store(ridgez_archive *old, const char *name, const ridgez_image *print)
{
    rdz_pack_settings settings = {.old = old,
                                  .scratch = scratch_fd,
                                  .references = true,
                                  .run = run_in_turn,
                                  .begin = ignore_stage,
                                  .advance = ignore_steps};
    rdz_packer *packer = NULL;
    rdz_append append;
    ridgez_status status = rdz_append_begin(&append, archive_fd, old);
    if (!status)
        status = rdz_packer_create(&packer, &settings, 1);
    if (!status)
        status = rdz_packer_take(packer, 0, name, &(ridgez_attributes){0}, print);
    if (!status)
        status = rdz_packer_finish(packer, &append);
    if (!status)
        status = rdz_append_commit(&append);
    rdz_append_end(&append);
    rdz_packer_free(packer);
    return status;
}

static ridgez_status try_add(void)
{
    ridgez_archive *old;
    set_file_bytes(archive_fd, before.data, before.size);
    ridgez_status status = try_open(archive_fd, &old);
    if (!status)
        status = store(old, "second", &mates[1]);
    ridgez_archive_close(old);
    fault.kind = NO_FAULT;
    ridgez_buffer found = file_bytes(archive_fd);
    /* The last step only copies the commit to the start, so the entry is in even if it fails. */
    if (status && found.size == after.size)
        memcpy(found.data, after.data, RDZ_COMMIT_SIZE);
    bool added = !status || found.size != before.size;
    return check_bytes(RIDGEZ_OK, &found, added ? &after : &before) ? WRONG : status;
}

static ridgez_status try_read(void)
{
    ridgez_archive *archive;
    ridgez_entry entry;
    ridgez_entry_info info;
    ridgez_image found = {0};
    ridgez_status status = try_open(archive_fd, &archive);
    if (!status)
        status = ridgez_archive_find(archive, "second", &entry);
    if (!status)
        status = ridgez_archive_inspect(archive, &entry, &info);
    if (!status)
        status = info.depth == 1 ? ridgez_archive_read(archive, &entry, NULL, &found) : WRONG;
    ridgez_archive_close(archive);
    return check_image(status, &found, &mates[1]);
}

Test(no_memory, for_an_archive)
{
    make_mates(mates);
    archive_fd = scratch_file();
    scratch_fd = scratch_file();
    cr_assert(!store(NULL, "first", &mates[0]));
    before = file_bytes(archive_fd);
    ridgez_archive *old = must_open(archive_fd);
    cr_assert(!store(old, "second", &mates[1]));
    ridgez_archive_close(old);
    after = file_bytes(archive_fd);
    sweep("add", try_add);
    sweep("read", try_read);
    cr_assert(!ftruncate(archive_fd, (off_t)after.size - RDZ_COMMIT_SIZE - 1));
    sweep("read without the index", try_read);
    ridgez_image_free(&mates[0]);
    ridgez_image_free(&mates[1]);
}
