/* Where a subcommand that turns each input into one output puts it: -o, --out-dir, -c and -f. */
#ifndef TOOLS_DESTINATION_H
#define TOOLS_DESTINATION_H

#include "tools/common/command_line.h"
#include "tools/common/input.h"
#include "tools/common/output.h"

typedef struct {
    const char *file, *folder;
    bool to_stdout, force;
    bool joins; /* set by a subcommand whose outputs may follow one another on standard output */
} destination;

#define OPTION_FORCE(target) OPTION_FLAG('f', "force", target, "overwrite existing files")
#define DESTINATION_OPTIONS(where)                                                                 \
    OPTION_TEXT('o', "output", "FILE", &(where)->file, "write to FILE"),                           \
        OPTION_TEXT(0, "out-dir", "DIR", &(where)->folder, "write into DIR, creating it"),         \
        OPTION_FLAG('c', "stdout", &(where)->to_stdout, "write to standard output"),               \
        OPTION_FORCE(&(where)->force)

/* Call once, first. Exits on options that conflict, protects the inputs, and makes the folder. */
bool destination_prepare(destination *where, operands inputs);

/* Whether an input's output is named after it, and is neither the -o file nor standard output. */
bool destination_derives_name(const destination *where, const char *input);

/* One input's output. Pass both members to output_allowed and output_save, then free the path. */
typedef struct {
    char *path;
    output_rules rules;
    rdz_access access; /* the rules point to it */
} output_plan;

/* A derived name is the input's without its last `cut` bytes, and with `suffix`. The output gets
 * the input's permissions and access control list, less the rights of anybody whom the input's
 * folders keep out. The plan points into the input. */
bool destination_plan(const destination *where, const input_file *input, size_t cut,
                      const char *suffix, output_plan *plan);

#endif
