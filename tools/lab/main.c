/* ridgez-lab: the table of its subcommands. */
#include "tools/common/command_line.h"
#include "tools/lab/commands.h"

static const subcommand subcommands[] = {
    {"train", train_command, "PATH...", "train a model on prints"},
    {"synth", synth_command, "", "make synthetic fingerprints"},
    {"match", match_command, "DIR...", "measure how well alignment tells fingers apart"},
    {"study", study_command, "DATASET...", "run the entropy study, and write its report"},
    {"capacity", capacity_command, "", "count the fingers that a sensor tells apart"},
    {"checksums", checksums_command, "PATH...",
     "print the checksums that identify training prints"},
    {0},
};

int main(int argc, char **argv)
{
    static const program lab = {"ridgez-lab", "Training and research tools for ridgez.",
                                subcommands};
    return program_main(&lab, argc, argv);
}
