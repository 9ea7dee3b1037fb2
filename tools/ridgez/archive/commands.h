/* The subcommands that work on archives. */
#ifndef TOOLS_RIDGEZ_ARCHIVE_COMMANDS_H
#define TOOLS_RIDGEZ_ARCHIVE_COMMANDS_H

int pack_command(int argc, char **argv);
int add_command(int argc, char **argv);
int remove_command(int argc, char **argv);
int copy_command(int argc, char **argv);
int list_command(int argc, char **argv);
int unpack_command(int argc, char **argv);
int diff_command(int argc, char **argv);

#endif
