/* Says in a report how the prints were grouped into fingers. */
#include "tools/ridgez/grouping.h"

#include "tools/common/path.h"
#include "tools/common/text.h"

static const struct {
    const char *key, *phrase;
} rules[GROUPING_RULES] = {
    [GROUPED_BY_NAME] = {"name", "by their names, as FINGER_IMPRESSION within each folder"},
    [GROUPED_BY_NIST_NAME] = {"nist_name", "by NIST's names, across folders"},
    [GROUPED_BY_MANIFEST] = {"manifest", "by a manifest"}};

/* The first print that the rule grouped, or NULL. */
static const print_entry *find_example(const collection *set, grouping_rule rule)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->entries[i].grouped_by == rule)
            return &set->entries[i];
    return NULL;
}

void grouping_print(const collection *set)
{
    for (grouping_rule rule = 0; rule < GROUPING_RULES; rule++) {
        const print_entry *example = find_example(set, rule);
        if (!example)
            continue;
        printf("Prints were grouped %s:\n  ", rules[rule].phrase);
        print_safely(stdout, path_base(example->path));
        fputs(" is impression ", stdout);
        print_safely(stdout, example->impression);
        fputs(" of finger ", stdout);
        print_safely(stdout, example->finger);
        puts(".");
    }
}

void grouping_to_json(json_writer *json, const collection *set)
{
    json_begin_array(json, "grouped_by");
    for (grouping_rule rule = 0; rule < GROUPING_RULES; rule++)
        if (find_example(set, rule))
            json_string(json, NULL, rules[rule].key);
    json_end_array(json);
}
