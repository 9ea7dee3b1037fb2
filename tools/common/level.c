/* The option --level, and the names that reports give to contents and kinds. */
#include "tools/common/level.h"

void parse_level(const option *spec, const char *value)
{
    static const ridgez_level levels[] = {RIDGEZ_LEVEL_FAST, RIDGEZ_LEVEL_DEFAULT,
                                          RIDGEZ_LEVEL_BEST};
    int index;
    option choice = *spec;
    choice.target = &index;
    parse_choice(&choice, value);
    *(ridgez_level *)spec->target = levels[index];
}

const char *content_name(ridgez_content content)
{
    return content == RIDGEZ_CONTENT_FILE    ? "file"
           : content == RIDGEZ_CONTENT_BYTES ? "bytes"
                                             : "image";
}

const char *kind_name(ridgez_kind kind)
{
    return kind == RIDGEZ_KIND_GREY ? "grey" : kind == RIDGEZ_KIND_COLOUR ? "colour" : "bilevel";
}
