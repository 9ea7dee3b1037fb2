/* ridgez-lab match. */
#include "tools/common/message.h"
#include "tools/common/options.h"
#include "tools/lab/commands.h"

int match_command(int argc, char **argv)
{
    const option table[] = {OPTIONS_END};
    options_parse(argc, argv, table, 0, ANY_NUMBER);
    return !fail(NULL, "match is not implemented");
}
