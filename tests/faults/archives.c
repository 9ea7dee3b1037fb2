/* An archive with a reference when memory runs out. */
#include "tests/codec/archive/fixture.h"
#include "tests/faults/attempts.h"
#include "tests/faults/fault.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static ridgez_image mates[2];
static const char *path;
static ridgez_buffer before, after;

static ridgez_buffer archive_bytes(void)
{
    int fd = open(path, O_RDONLY);
    ridgez_buffer bytes = file_bytes(fd);
    close(fd);
    return bytes;
}

static void set_archive_bytes(const uint8_t *data, size_t size)
{
    int fd = open(path, O_WRONLY);
    set_file_bytes(fd, data, size);
    close(fd);
}

/* Adds the print, or without one removes the name. */
static ridgez_status change(const char *name, const ridgez_image *print)
{
    const ridgez_source source = {
        .name = name, .image = print, .attributes = &(ridgez_attributes){.mode = 0644}};
    return change_archive(path, NULL, print ? NULL : name, &source, print != NULL);
}

static ridgez_status check_changed(ridgez_status status)
{
    fault.kind = NO_FAULT;
    ridgez_buffer found = archive_bytes();
    /* The last step of an add only copies the commit to the start, so the entry is in even if it
     * fails. */
    if (status && found.size == after.size)
        memcpy(found.data, after.data, RDZ_COMMIT_SIZE);
    bool changed = !status || found.size != before.size;
    status = check_bytes(RIDGEZ_OK, &found, changed ? &after : &before) ? WRONG : status;
    set_archive_bytes(before.data, before.size);
    return status;
}

static ridgez_status try_add(void)
{
    return check_changed(change("second", &mates[1]));
}

static ridgez_status try_remove(void)
{
    return check_changed(change("first", NULL));
}

static void sweep_change(const char *name, const ridgez_image *print,
                         ridgez_status (*attempt)(void))
{
    before = archive_bytes();
    cr_assert(!change(name, print));
    after = archive_bytes();
    set_archive_bytes(before.data, before.size);
    sweep(name, attempt);
    set_archive_bytes(print ? after.data : before.data, print ? after.size : before.size);
    ridgez_buffer_free(&before);
    ridgez_buffer_free(&after);
}

static ridgez_status try_read(void)
{
    ridgez_archive *archive;
    ridgez_entry entry;
    ridgez_entry_info info;
    ridgez_image found = {0};
    ridgez_status status = ridgez_archive_open(path, &archive);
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
    path = make_folder();
    make_mates(mates);
    cr_assert(!change("first", &mates[0]));
    sweep_change("second", &mates[1], try_add);
    sweep_change("first", NULL, try_remove);
    sweep("read", try_read);
    ridgez_buffer whole = archive_bytes();
    set_archive_bytes(whole.data, whole.size - RDZ_COMMIT_SIZE - 1);
    sweep("read without the index", try_read);
    ridgez_buffer_free(&whole);
    ridgez_image_free(&mates[0]);
    ridgez_image_free(&mates[1]);
    remove_folder();
}
