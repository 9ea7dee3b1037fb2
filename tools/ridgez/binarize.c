/* ridgez binarize. */
#include "tools/common/message.h"
#include "tools/common/options.h"
#include "tools/ridgez/commands.h"

int binarize_command(int argc, char **argv)
{
    const option table[] = {OPTIONS_END};
    options_parse(argc, argv, table, 0, ANY_NUMBER);
    return !fail(NULL, "binarize is not implemented");
}
