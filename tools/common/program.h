/* A program made of subcommands. */
#ifndef TOOLS_PROGRAM_H
#define TOOLS_PROGRAM_H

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

/* For options.c: the head of the running subcommand's help, and a line on where to find it. */
void program_print_usage(void);
void program_print_hint(void);
/* Syncs the last outputs and closes stdout. The exit status, which is a failure if either fails. */
int program_finish(int status);

#endif
