/* The option --level, and the names that reports give to contents and kinds. */
#ifndef TOOLS_LEVEL_H
#define TOOLS_LEVEL_H

#include "tools/common/options.h"

#include <ridgez.h>

#define LEVEL_NAMES "fast|default|best"

option_parser parse_level;

#define OPTION_LEVEL(level)                                                                        \
    OPTION_CUSTOM(                                                                                 \
        0, "level", LEVEL_NAMES, parse_level, OPTION_TARGET(level, ridgez_level),                  \
        "choose the built-in models; best gives the\nsmallest streams, but is far slower")

/* "image", "file" or "bytes" */
const char *content_name(ridgez_content content);
/* "bilevel", "grey" or "colour" */
const char *kind_name(ridgez_kind kind);

#endif
