/* Parsing a command line by a table of options, and the help for that table. */
#include "tools/common/command_line.h"

#include "tools/common/message.h"

#include <assert.h>
#include <getopt.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    MAX_OPTIONS = 64,
    HELP_COLUMN = 26,
    OPERAND = 1,      /* what getopt_long returns for one, when its letters begin with '-' */
    FIRST_CODE = 256, /* what it returns for the long name of the first option */
};

static const option common_options[] = {
    OPTION_FLAG('q', "quiet", &message_quiet, "print no warnings and no progress"),
    OPTION_FLAG('v', "verbose", &message_verbose, "print details"),
    OPTION_CUSTOM('h', "help", NULL, NULL, NULL, "print this help"),
    OPTIONS_END,
};

typedef struct {
    const option *specs[MAX_OPTIONS];
    struct option names[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 3];
    int count;
} grammar;

static void add_options(grammar *known, const option *table)
{
    for (const option *spec = table; spec->name; spec++, known->count++) {
        assert(known->count < MAX_OPTIONS);
        int argument = spec->argument ? required_argument : no_argument;
        known->specs[known->count] = spec;
        known->names[known->count] =
            (struct option){spec->name, spec->implied ? optional_argument : argument, NULL,
                            FIRST_CODE + known->count};
        if (spec->letter)
            memcpy(strchr(known->letters, 0), (char[]){spec->letter, ':'}, spec->argument ? 2 : 1);
    }
}

static const option *find_option(const grammar *known, int code)
{
    for (int i = 0; code && i < known->count; i++)
        if (code == FIRST_CODE + i || code == known->specs[i]->letter)
            return known->specs[i];
    return NULL;
}

static void print_option(const option *spec)
{
    int column = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
    column += printf("--%s", spec->name);
    if (spec->argument)
        column += printf(spec->implied ? "[=%s]" : " %s", spec->argument);
    if (column > HELP_COLUMN - 2) {
        putchar('\n');
        column = 0;
    }
    for (const char *line = spec->help; *line; column = 0) {
        int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
        line += length + (line[length] == '\n');
    }
}

static _Noreturn void print_help(const grammar *known)
{
    program_print_usage();
    for (int i = 0; i < known->count; i++)
        print_option(known->specs[i]);
    exit(program_finish(EXIT_SUCCESS));
}

static _Noreturn void reject_option(const grammar *known, const char *word)
{
    const option *spec = find_option(known, optopt);
    if (spec)
        usage_error(spec->argument ? "--%s needs a value" : "--%s takes no value", spec->name);
    if (optopt)
        usage_error("unknown option '-%c'", optopt);
    usage_error("unknown or ambiguous option '%s'", word);
}

/* getopt_long takes an optional value only after '=', but users also type it as the next word. */
static const char *optional_value(const option *spec, const char *next_word)
{
    if (!next_word || choice_index(spec->argument, next_word) < 0)
        return spec->implied;
    optind++;
    return next_word;
}

operands options_parse(int argc, char **argv, const option *table, size_t fewest, size_t most)
{
    grammar known = {.letters = "-"};
    add_options(&known, table);
    add_options(&known, common_options);

    operands found = {argv + 1, 0};
    opterr = 0;
    for (int code; (code = getopt_long(argc, argv, known.letters, known.names, NULL)) != -1;) {
        const option *spec = find_option(&known, code);
        if (code == OPERAND)
            found.names[found.count++] = optarg;
        else if (!spec)
            reject_option(&known, argv[optind - 1]);
        else if (!spec->parse)
            print_help(&known);
        else
            spec->parse(spec,
                        spec->implied && !optarg ? optional_value(spec, argv[optind]) : optarg);
    }
    while (optind < argc)
        found.names[found.count++] = argv[optind++];
    if (message_quiet)
        progress_disable();

    if (found.count < fewest)
        usage_error("missing operand");
    if (found.count > most)
        usage_error("extra operand '%s'", found.names[most]);
    return found;
}

/* Waits for the first byte, so that an empty input counts as none. */
static bool data_is_piped_in(void)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    int waiting = 0;
    return !isatty(input.fd) && poll(&input, 1, -1) > 0 &&
           ioctl(input.fd, FIONREAD, &waiting) == 0 && waiting != 0;
}

operands options_parse_inputs(int argc, char **argv, const option *table)
{
    static char *standard_input[] = {"-"};
    operands files = options_parse(argc, argv, table, 0, ANY_NUMBER);
    if (files.count == 0 && !data_is_piped_in())
        usage_error("missing operand: name a file, or - for standard input");
    return files.count ? files : (operands){standard_input, 1};
}
