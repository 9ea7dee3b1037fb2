/* Output files at the moments that a script cannot reach, and lists of paths. */
#include "tools/common/input.h"
#include "tools/common/output.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "scratch-XXXXXX";

static void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    cr_redirect_stderr();
}

static void leave_folder(void)
{
    unlink("file");
    unlink(" file ");
    cr_assert(chdir("..") == 0 && rmdir(folder) == 0);
}

TestSuite(files, .init = enter_folder, .fini = leave_folder);

static void put(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void assert_only_the_old_file(void)
{
    struct stat status;
    glob_t found;
    cr_assert(stat("file", &status) == 0 && status.st_size == 3);
    cr_assert_eq(glob(".ridgez*", 0, NULL, &found), GLOB_NOMATCH);
}

Test(files, a_signal_while_writing_leaves_only_the_old_file)
{
    put("file", "old", 3);
    for (const int *number = (int[]){SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGPROF, 0}; *number;
         number++) {
        if (fork() == 0) {
            output_file file;
            signal(*number, SIG_DFL);
            temporary_catch_signals();
            if (output_open(&file, "file", &(output_rules){.force = true}) &&
                output_write(&file, "partial", 7))
                raise(*number);
            _exit(0);
        }
        int status;
        cr_assert(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == *number);
        assert_only_the_old_file();
    }
}

Test(files, a_name_taken_while_writing_is_not_overwritten)
{
    output_file file;
    cr_assert(output_open(&file, "file", &(output_rules){0}) && output_write(&file, "newer", 5));
    put("file", "old", 3);
    cr_assert_not(output_commit(&file));
    assert_only_the_old_file();
}

static void assert_list(const char *bytes, size_t size, bool nul_separated, const char *first)
{
    path_list list;
    put("file", bytes, size);
    cr_assert(path_list_read("file", nul_separated, &list), "%s", bytes);
    cr_assert_eq(list.paths.count, 2, "%s", bytes);
    cr_assert_str_eq(list.paths.names[0], first);
    cr_assert_str_eq(list.paths.names[1], "\xc3\xa9");
    path_list_free(&list);
}

#define BYTES(literal) literal, sizeof(literal) - 1

Test(files, lists_are_read_as_users_save_them)
{
    assert_list(BYTES("a b\n\xc3\xa9"), false, "a b");
    assert_list(BYTES("\xef\xbb\xbf"
                      "a b\r\n\r\n \t\r\n\xc3\xa9\r\n"),
                false, "a b");
    assert_list(BYTES("a b\r\xc3\xa9\r"), false, "a b");
    assert_list(BYTES(" \"a b\" \n\xc3\xa9\t\n"), false, "a b");
    assert_list(BYTES("\xff\xfex\0\r\0\n\0\xe9\0"), false, "x");
    assert_list(BYTES(" a\r\n\0\xc3\xa9\0"), true, " a\r\n");
    put(" file ", "", 0);
    assert_list(BYTES(" file \n\xc3\xa9\n"), false, " file ");
}

Test(files, a_list_with_nuls_needs_the_option)
{
    path_list list;
    put("file", BYTES("a\0b\0"));
    cr_assert_not(path_list_read("file", false, &list));
}
