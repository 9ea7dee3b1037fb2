/* ridgez-lab train. */
#include "tools/common/message.h"
#include "tools/common/options.h"
#include "tools/lab/commands.h"

int train_command(int argc, char **argv)
{
    const option table[] = {OPTIONS_END};
    options_parse(argc, argv, table, 0, ANY_NUMBER);
    return !fail(NULL, "train is not implemented");
}
