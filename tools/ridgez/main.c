/* ridgez: the table of its subcommands. */
#include "tools/common/command_line.h"
#include "tools/ridgez/commands.h"

static const subcommand subcommands[] = {
    {"compress", compress_command, "FILE...", "compress files to .rdz streams, without loss"},
    {"decompress", decompress_command, "FILE...", "restore files from streams"},
    {"test", test_command, "FILE...", "check that streams and archives decode"},
    {"info", info_command, "FILE...", "show what the headers of streams say"},
    {"entropy", entropy_command, "FILE...", "bound the entropy of prints by compressing them"},
    {"align", align_command, "X Y", "find the pose that takes print Y onto print X"},
    {"mi", mi_command, "X Y [X Y]...", "estimate the mutual information of two prints"},
    {"omap", omap_command, "FILE...", "write the orientation map of prints, or list minutiae"},
    {"identify", identify_command, "--gallery PATH PROBE...",
     "find the finger of a print, or of a small part of one"},
    {"binarize", binarize_command, "FILE...", "make bi-level prints from grey ones"},
    {"convert", convert_command, "FILE...", "write each image of a file as a file of its own"},
    {"pack", pack_command, "ARCHIVE PATH...", "make an archive of prints and other files"},
    {"add", add_command, "ARCHIVE PATH...", "add files to an archive"},
    {"remove", remove_command, "ARCHIVE NAME...", "erase entries from an archive"},
    {"copy", copy_command, "FROM TO [NAME]...", "copy entries to another archive"},
    {"list", list_command, "ARCHIVE [NAME]...", "list the entries of an archive"},
    {"unpack", unpack_command, "ARCHIVE [NAME]...", "restore files from an archive"},
    {"diff", diff_command, "ARCHIVE [DIR]", "compare an archive with the files on disk"},
    {0},
};

int main(int argc, char **argv)
{
    static const program ridgez = {"ridgez", "Lossless compression of fingerprints.", subcommands};
    return program_main(&ridgez, argc, argv);
}
