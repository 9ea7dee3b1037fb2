/* The subcommands of ridgez-lab, each in the file of its name. See subcommand in command_line.h. */
#ifndef TOOLS_LAB_COMMANDS_H
#define TOOLS_LAB_COMMANDS_H

#include "tools/common/command_line.h"

int train_command(int argc, char **argv);
int train_online_command(int argc, char **argv); /* train --grey, and train --wsq */
int synth_command(int argc, char **argv);
int match_command(int argc, char **argv);
int study_command(int argc, char **argv);
int capacity_command(int argc, char **argv);
int checksums_command(int argc, char **argv);

#define NEEDS_OPENBLAS                                                                             \
    "training needs OpenBLAS: install it (Debian: libopenblas-dev) and build again"

/* For synth --size and capacity --sensor. Stores the width and height of a ridgez_bitmap. */
option_parser parse_sensor_size;

#endif
