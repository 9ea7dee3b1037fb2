/* ridgez align. */
#include "tools/common/message.h"
#include "tools/common/options.h"
#include "tools/ridgez/commands.h"

int align_command(int argc, char **argv)
{
    const option table[] = {OPTIONS_END};
    options_parse(argc, argv, table, 0, ANY_NUMBER);
    return !fail(NULL, "align is not implemented");
}
