/* The table of built-in models, against their files and against ridgez(5). */
#include "codec/bilevel/model/builtin.h"

#include "codec/stream/payload/payload.h"
#include "lib/base/integer.h"

#include <criterion/criterion.h>

/* A row's network must be that of its weights. Its stages must be those that ridgez(5) derives from
 * the file, or a copy of the file would code differently, and would miss the tuned loop. */
static void check_design(const rdz_builtin *builtin)
{
    ridgez_model model;
    cr_assert_eq(rdz_model_parse(builtin->file, builtin->file_size, &model), RIDGEZ_OK);
    rdz_design design = builtin->syntax == RDZ_SYNTAX_V1 ? rdz_v1_design_of_model(&model)
                                                         : rdz_design_of_model(&model);
    design.short_sums = builtin->design->short_sums; /* a file cannot ask for them */
    cr_expect_arr_eq(&design, builtin->design, sizeof design, "model %u", builtin->number);
}

Test(builtin, each_design_is_that_of_its_file)
{
    for (unsigned number = 0; number <= RDZ_MODEL_FILE; number++) {
        const rdz_builtin *plain = rdz_builtin_by_number(number, false);
        const rdz_builtin *channel = rdz_builtin_by_number(number, true);
        if (plain || channel)
            cr_expect(number != RDZ_MODEL_STORED && number != RDZ_MODEL_FILE);
        if (plain && channel)
            cr_expect_eq(plain->level, channel->level);
        if (plain)
            check_design(plain);
        if (channel)
            check_design(channel);
    }
}

Test(builtin, each_level_writes_its_newest_model)
{
    static const struct {
        ridgez_level level;
        unsigned plain, channel;
    } written[] = {
        {RIDGEZ_LEVEL_FAST, 4, 4}, {RIDGEZ_LEVEL_DEFAULT, 5, 8}, {RIDGEZ_LEVEL_BEST, 6, 6}};
    for (size_t i = 0; i < RDZ_COUNT(written); i++) {
        cr_expect_eq(rdz_builtin_by_level(written[i].level, false)->number, written[i].plain);
        cr_expect_eq(rdz_builtin_by_level(written[i].level, true)->number, written[i].channel);
    }
}
