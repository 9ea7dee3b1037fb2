/* A program made of subcommands. */
#ifndef TOOLS_PROGRAM_H
#define TOOLS_PROGRAM_H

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

#endif
