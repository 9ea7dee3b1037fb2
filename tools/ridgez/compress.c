/* ridgez compress. */
#include "tools/common/message.h"
#include "tools/common/options.h"
#include "tools/ridgez/commands.h"

int compress_command(int argc, char **argv)
{
    const option table[] = {OPTIONS_END};
    options_parse(argc, argv, table, 0, ANY_NUMBER);
    return !fail(NULL, "compress is not implemented");
}
