/* The subcommands of ridgez-lab, each in the file of its name. See subcommand in program.h. */
#ifndef TOOLS_LAB_COMMANDS_H
#define TOOLS_LAB_COMMANDS_H

int train_command(int argc, char **argv);
int synth_command(int argc, char **argv);
int match_command(int argc, char **argv);

#endif
