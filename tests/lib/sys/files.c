/* Drafts, nameless files, whole reads and file identity. */
#include "lib/sys/identity.h"
#include "lib/sys/io.h"
#include "lib/sys/publish.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "scratch-XXXXXX";

static void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void leave_folder(void)
{
    unlink("draft");
    unlink("file");
    cr_assert(chdir("..") == 0 && rmdir(folder) == 0);
}

TestSuite(files, .init = enter_folder, .fini = leave_folder);

static rdz_draft_result create(mode_t mode, int *fd)
{
    return rdz_draft_create(AT_FDCWD, "draft", mode, RDZ_LOCK_REQUIRED, fd);
}

Test(files, a_draft_is_replaced_only_after_its_writer_has_gone)
{
    int first, second;
    cr_assert_eq(create(S_IRUSR, &first), RDZ_DRAFT_OK);
    cr_assert_eq(create(S_IRUSR, &second), RDZ_DRAFT_IN_USE);
    cr_assert(second == -1 && rdz_has_name(first, AT_FDCWD, "draft"));
    close(first);
    cr_assert_eq(create(S_IRUSR, &second), RDZ_DRAFT_OK);
}

Test(files, a_link_is_never_taken_for_a_draft)
{
    int fd;
    cr_assert_eq(symlink("file", "draft"), 0);
    cr_assert_eq(create(S_IRWXU, &fd), RDZ_DRAFT_BLOCKED);
    cr_assert_neq(access("file", F_OK), 0);
}

Test(files, publishing_overwrites_only_if_asked)
{
    int old, new;
    cr_assert_eq(create(S_IRWXU, &old), RDZ_DRAFT_OK);
    cr_assert_eq(rdz_draft_publish(old, AT_FDCWD, "draft", "file", false), RIDGEZ_OK);
    cr_assert_eq(create(S_IRWXU, &new), RDZ_DRAFT_OK);
    rdz_draft_remove(old, AT_FDCWD, "draft"); /* the name now belongs to the new one */
    cr_assert_eq(rdz_draft_publish(new, AT_FDCWD, "draft", "file", false), RIDGEZ_ERROR_EXISTS);
    cr_assert(rdz_has_name(old, AT_FDCWD, "file"));
    cr_assert_eq(rdz_draft_publish(new, AT_FDCWD, "draft", "file", true), RIDGEZ_OK);
    cr_assert(rdz_has_name(new, AT_FDCWD, "file"));
    cr_assert_eq(rdz_sync_folder_of(AT_FDCWD, "file"), RIDGEZ_OK);
}

Test(files, a_nameless_file_clears_a_leftover_name)
{
    cr_assert_geq(creat("file", S_IRWXU), 0);
    int fd = rdz_create_unlinked("file");
    cr_assert(fd >= 0 && access("file", F_OK) != 0);
    uint8_t data[4];
    size_t count;
    cr_assert_eq(rdz_write_at(fd, 0, (const uint8_t *)"abc", 3), RIDGEZ_OK);
    cr_assert_eq(rdz_read_at(fd, 0, data, sizeof data), RIDGEZ_ERROR_DAMAGED);
    cr_assert(rdz_read_next(fd, data, sizeof data, &count) == RIDGEZ_OK && count == 3);
}

Test(files, a_rewrite_of_the_same_size_is_a_change)
{
    struct stat before, after;
    int fd = creat("file", S_IRWXU);
    cr_assert(!rdz_write_at(fd, 0, (const uint8_t *)"a", 1) && fstat(fd, &before) == 0);
    rdz_wait_out_tick(&before);
    cr_assert(fstat(fd, &after) == 0 && !rdz_file_changed(&before, &after));
    cr_assert(!rdz_write_at(fd, 0, (const uint8_t *)"b", 1) && fstat(fd, &after) == 0);
    cr_assert(rdz_file_changed(&before, &after) && rdz_same_file(&before, &after));
}
