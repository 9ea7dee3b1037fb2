/* The subcommands of ridgez, each in the file of its name. See subcommand in command_line.h. */
#ifndef TOOLS_RIDGEZ_COMMANDS_H
#define TOOLS_RIDGEZ_COMMANDS_H

int compress_command(int argc, char **argv);
int decompress_command(int argc, char **argv);
int test_command(int argc, char **argv);
int info_command(int argc, char **argv);
int entropy_command(int argc, char **argv);
int align_command(int argc, char **argv);
int mi_command(int argc, char **argv);
int identify_command(int argc, char **argv);
int omap_command(int argc, char **argv);
int binarize_command(int argc, char **argv);
int convert_command(int argc, char **argv);

/* ---- These are in archive/, where pack.c also has `add`. */

int pack_command(int argc, char **argv);
int add_command(int argc, char **argv);
int remove_command(int argc, char **argv);
int copy_command(int argc, char **argv);
int list_command(int argc, char **argv);
int unpack_command(int argc, char **argv);
int diff_command(int argc, char **argv);

#endif
