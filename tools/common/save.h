/* Saving an image, and choosing its format and its name. */
#ifndef TOOLS_SAVE_H
#define TOOLS_SAVE_H

#include "tools/common/command_line.h"
#include "tools/common/output.h"

option_parser parse_format;

#define OPTION_FORMAT(format)                                                                      \
    OPTION_CUSTOM(0, "format", "png|tiff|bmp|pbm|pgm|ppm|pam", parse_format,                       \
                  OPTION_TARGET(format, ridgez_format),                                            \
                  "write this format; plain-pbm, plain-pgm and\nplain-ppm are the text forms")

/* The format that the path's extension names, else the image's own, else one that holds it. */
ridgez_format format_for_path(const char *path, const ridgez_image *image);

/* Exits if a name that the user typed promises a format that ridgez does not write. NULL passes. */
void check_image_name(const char *path);

/* Prepares to save a picture made from two prints. Exits unless the path suits a PNG file. Makes
 * the rules private if either print is, and checks that the path may be written. */
bool prepare_picture(const char *path, char *const prints[2], output_rules *rules);

/* The path with an extension that suits the format: a.png gives a.pbm, and so does a. */
char *path_for_format(const char *path, ridgez_format format);

/* Warns if the format cannot hold all that the image has. */
bool save_image(const char *path, const output_rules *rules, const ridgez_image *image,
                ridgez_format format);

#endif
