/* Runs gnuplot on the script of a chart. */
#include "tools/study/table.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static int start_gnuplot(const char *script_path, int output, pid_t *child)
{
    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (error)
        return error;
    error = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, script_path, O_RDONLY, 0);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    if (!error) /* It warns of every axis that holds one value. */
        error = posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (!error)
        error = posix_spawnp(child, "gnuplot", &files, NULL,
                             (char *[]){"gnuplot", "--default-settings", NULL}, environ);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

const char *chart_draw(const char *script_path, FILE *svg)
{
    int ends[2], status = 1;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return "gnuplot could not be started";
    pid_t child;
    int error = start_gnuplot(script_path, ends[1], &child);
    close(ends[1]);
    char block[BUFSIZ];
    for (ssize_t size; (size = read(ends[0], block, sizeof block)) > 0;)
        fwrite(block, 1, (size_t)size, svg);
    close(ends[0]);
    if (error)
        return error == ENOENT ? "gnuplot is not installed" : "gnuplot could not be started";
    return waitpid(child, &status, 0) == child && status == 0 ? NULL : "gnuplot failed";
}
