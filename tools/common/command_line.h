/* The command line of a program that is made of subcommands.
 *
 *     program.c        picks the subcommand, and starts and ends the run
 *     options.c        parses the subcommand's options, and prints its help
 *     option_values.c  parses the value of each type of option */
#ifndef TOOLS_COMMAND_LINE_H
#define TOOLS_COMMAND_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* ---- program.c */

enum {
    EXIT_USAGE = 2
};

typedef struct {
    const char *name;
    /* Gets its own name as argv[0], and returns the exit status. It need not check what it prints
     * to stdout: program_main does. */
    int (*run)(int argc, char **argv);
    const char *operands;
    const char *summary;
} subcommand;

typedef struct {
    const char *name, *summary;
    const subcommand *subcommands; /* ends with a zeroed one */
} program;

/* Handles --help and --version, or runs the subcommand that argv[1] names. */
int program_main(const program *self, int argc, char **argv);

/* Prints the message and where to find help, and exits with EXIT_USAGE. */
_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The head of the running subcommand's help. */
void program_print_usage(void);
/* Syncs the last outputs and closes stdout. The exit status, which is a failure if either fails. */
int program_finish(int status);

/* ---- options.c and option_values.c. One table gives both the parsing and --help:
 *
 *     int count = 10;
 *     const option table[] = {
 *         OPTION_INT('n', "count", "N", &count, 1, 999, "make N prints (default 10)"),
 *         OPTIONS_END,
 *     };
 *     operands folders = options_parse(argc, argv, table, 1, 1);
 *
 * The letter may be 0. An option that is absent leaves its target alone. -h, -q and -v are added
 * to every table. */

typedef struct option_spec option;

/* Stores the value in spec->target, or calls usage_error. */
typedef void option_parser(const option *spec, const char *value);

struct option_spec {
    char letter;
    const char *name;
    const char *argument; /* its name in the help; NULL if there is none */
    option_parser *parse;
    void *target;
    const char *help; /* a newline continues it on the next line */
    double low, high;
    const char *implied; /* makes a choice optional: what the option alone stands for */
};

option_parser parse_flag, parse_text, parse_int, parse_uint64, parse_real, parse_choice;

/* Does not compile unless the target points to the type. */
#define OPTION_TARGET(pointer, type) _Generic(pointer, __typeof__(type) * : (pointer))

#define OPTION_CUSTOM(letter, name, argument, parser, target, help)                                \
    {                                                                                              \
        letter, name, argument, parser, target, help, 0, 0, NULL                                   \
    }
#define OPTION_FLAG(letter, name, target, help)                                                    \
    OPTION_CUSTOM(letter, name, NULL, parse_flag, OPTION_TARGET(target, bool), help)
#define OPTION_TEXT(letter, name, argument, target, help)                                          \
    OPTION_CUSTOM(letter, name, argument, parse_text, OPTION_TARGET(target, const char *), help)
#define OPTION_INT(letter, name, argument, target, low, high, help)                                \
    {                                                                                              \
        letter, name, argument, parse_int, OPTION_TARGET(target, int), help, low, high, NULL       \
    }
/* From `low` up. The number may end in k, M or G (powers of 1000), or in Ki, Mi or Gi. */
#define OPTION_UINT64(letter, name, argument, target, low, help)                                   \
    {                                                                                              \
        letter, name, argument, parse_uint64, OPTION_TARGET(target, uint64_t), help, low, 0, NULL  \
    }
#define OPTION_REAL(letter, name, argument, target, low, high, help)                               \
    {                                                                                              \
        letter, name, argument, parse_real, OPTION_TARGET(target, double), help, low, high, NULL   \
    }
/* `words` is such as "auto|coded|none", and the target gets the index of the one given. */
#define OPTION_CHOICE(letter, name, words, target, help)                                           \
    OPTION_CUSTOM(letter, name, words, parse_choice, OPTION_TARGET(target, int), help)
#define OPTIONS_END                                                                                \
    {                                                                                              \
        0                                                                                          \
    }

typedef struct {
    char **names;
    size_t count;
} operands;

#define ANY_NUMBER SIZE_MAX

/* Returns what is not an option. Exits after --help, and on wrong usage. */
operands options_parse(int argc, char **argv, const option *table, size_t fewest, size_t most);

/* For operands that are all input files. If there are none, data piped in stands for "-". */
operands options_parse_inputs(int argc, char **argv, const option *table);

/* The index of a word among "one|two|three", in any case, or -1. */
int choice_index(const char *words, const char *word);

#endif
