/* Where the output of each input goes. */
#include "tools/common/destination.h"

#include "tools/common/message.h"
#include "tools/common/output.h"
#include "tools/common/path.h"

#include <ridgez.h>
#include <stdlib.h>
#include <string.h>

bool destination_prepare(destination *where, operands inputs)
{
    if ((where->file != NULL) + (where->folder != NULL) + where->to_stdout > 1)
        usage_error("give only one of -o, --out-dir and -c");
    if (where->to_stdout)
        where->file = "-";
    if (where->file && inputs.count > 1 && !(where->to_stdout && where->joins))
        usage_error("%s takes one input; use --out-dir for several",
                    where->to_stdout ? "-c" : "-o");
    for (size_t i = 0; i < inputs.count; i++) {
        bool standard = path_is_standard(inputs.names[i]);
        if (standard && where->folder)
            usage_error("standard input has no name to use in --out-dir; use -o");
        if (!standard && !protect_input(inputs.names[i]))
            return false;
    }
    return !where->folder || make_folders(where->folder);
}

bool destination_derives_name(const destination *where, const char *input)
{
    return !where->file && !path_is_standard(input);
}

static char *derive_name(const char *folder, const char *input, size_t cut, const char *suffix)
{
    const char *kept = folder ? rdz_path_base(input) : input;
    char *name = format_text("%.*s%s", (int)(strlen(kept) - cut), kept, suffix);
    char *path = name ? path_join(folder, name) : NULL;
    free(name);
    return path;
}

bool destination_plan(const destination *where, const input_file *input, size_t cut,
                      const char *suffix, output_plan *plan)
{
    bool derived = destination_derives_name(where, input->path);
    plan->rules = (output_rules){.force = where->force,
                                 .only_file = derived,
                                 .one_of_many = true,
                                 .like = &input->status,
                                 .access = &plan->access,
                                 .source = input->name};
    plan->path = derived ? derive_name(where->folder, input->path, cut, suffix)
                         : format_text("%s", where->file ? where->file : "-");
    if (!plan->path)
        return false;
    const char *source = path_is_standard(input->path) ? "/dev/stdin" : input->path;
    rdz_access_of_path(source, &input->status, &plan->access);
    rdz_access_withhold(&plan->access, (mode_t)ridgez_path_hidden(source, plan->path));
    return true;
}
