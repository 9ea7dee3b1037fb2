/* A program made of subcommands. */
#include "tools/common/command_line.h"

#include "tools/common/message.h"
#include "tools/common/output.h"

#include <ctype.h>
#include <fcntl.h>
#include <ridgez.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const program *running;
static const subcommand *chosen;

void program_print_usage(void)
{
    printf("Usage: %s %s [OPTION]... %s\n%c%s.\n\n", running->name, chosen->name, chosen->operands,
           toupper((unsigned char)chosen->summary[0]), chosen->summary + 1);
}

void usage_error(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fail(NULL, "%s", text);
    fprintf(stderr, "Try '%s%s%s --help'.\n", running->name, chosen ? " " : "",
            chosen ? chosen->name : "");
    exit(EXIT_USAGE);
}

int program_finish(int status)
{
    if (!sync_finish())
        status = EXIT_FAILURE;
    bool failed_before = ferror(stdout);
    /* On NFS a write may fail only at the close. */
    if (fclose(stdout) != 0)
        fail_errno("(stdout)", "cannot write");
    else if (failed_before)
        fail("(stdout)", "cannot write");
    else
        return status;
    return EXIT_FAILURE;
}

static void print_overview(void)
{
    printf("Usage: %s COMMAND [OPTION]... [OPERAND]...\n%s\n\n", running->name, running->summary);
    for (const subcommand *each = running->subcommands; each->name; each++)
        printf("  %-12s%s\n", each->name, each->summary);
    printf("\n  -h, --help     print this help; after a command, print its options\n"
           "  -V, --version  print the version\n\n"
           "The exit status is 0 on success, 1 on an error and 2 on wrong usage.\n"
           "The manual is %s(1).\n",
           running->name);
}

/* If one of these were closed, a file would get its number, and messages would land in that file.
 * The wrong direction keeps their use an error. */
static void occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd ? O_RDONLY : O_WRONLY) != fd)
            exit(EXIT_FAILURE);
}

static int dispatch(int argc, char **argv)
{
    if (argc == 0)
        usage_error("missing command");
    for (const subcommand *each = running->subcommands; each->name; each++)
        if (strcmp(argv[0], each->name) == 0) {
            chosen = each;
            return each->run(argc, argv);
        }
    if (strcmp(argv[0], "help") == 0 && argc > 1)
        return dispatch(2, (char *[]){argv[1], "--help", NULL});
    if (strcasecmp(argv[0], "--help") == 0 || strcasecmp(argv[0], "-h") == 0 ||
        strcasecmp(argv[0], "help") == 0)
        print_overview();
    else if (strcmp(argv[0], "--version") == 0 || strcmp(argv[0], "-V") == 0)
        printf("%s %s\n", running->name, ridgez_version());
    else if (argv[0][0] == '-')
        usage_error("a command must come before '%s'", argv[0]);
    else
        usage_error("unknown command '%s'", argv[0]);
    return EXIT_SUCCESS;
}

int program_main(const program *self, int argc, char **argv)
{
    running = self;
    occupy_standard_descriptors();
    message_init(self->name);
    temporary_catch_signals();
    return program_finish(dispatch(argc > 0 ? argc - 1 : 0, argv + 1));
}
