/* Says how the prints were grouped into fingers, and warns if the groups look wrong. */
#include "tools/common/collection.h"

#include "tools/common/labels.h"
#include "tools/common/message.h"
#include "tools/common/path.h"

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

void grouping_print(FILE *stream, const collection *set)
{
    for (grouping_rule rule = 0; rule < GROUPING_RULES; rule++) {
        const print_entry *example = find_example(set, rule);
        if (!example)
            continue;
        fprintf(stream, "Prints were grouped %s:\n  ", rules[rule].phrase);
        print_safely(stream, rdz_path_base(example->path));
        fputs(*example->impression ? " is impression " : " is the only print", stream);
        print_safely(stream, example->impression);
        fputs(" of finger ", stream);
        print_safely(stream, example->finger);
        fputs(".\n", stream);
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

bool print_is_whole(const ridgez_image *page, const print_scale *scale)
{
    const double least_inches = 0.32; /* 160 pixels at 500 ppi */
    return ridgez_image_width(page) >= least_inches * scale->x_ppi &&
           ridgez_image_height(page) >= least_inches * scale->y_ppi;
}

void grouping_check_add(grouping_check *check, uint64_t pairs, uint64_t aligned)
{
    check->judged += pairs > 0;
    check->apart += 2 * aligned < pairs;
}

void grouping_check_warn(const grouping_check *check)
{
    if (2 * check->apart > check->judged)
        warning(NULL,
                "most prints do not align in %zu of %zu groups checked, so a group is probably not "
                "one finger. Name prints FINGER_IMPRESSION, or give " MANIFEST_FORM,
                check->apart, check->judged);
}
