/* The subcommands of ridgez, each in the file of its name. See subcommand in program.h. */
#ifndef TOOLS_RIDGEZ_COMMANDS_H
#define TOOLS_RIDGEZ_COMMANDS_H

#include "tools/ridgez/archive/commands.h"

int compress_command(int argc, char **argv);
int decompress_command(int argc, char **argv);
int test_command(int argc, char **argv);
int info_command(int argc, char **argv);
int entropy_command(int argc, char **argv);
int align_command(int argc, char **argv);
int mi_command(int argc, char **argv);
int binarize_command(int argc, char **argv);
int convert_command(int argc, char **argv);

#endif
