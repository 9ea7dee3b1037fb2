/* Runs the fuzz targets on their seeds and on corpus/TARGET/VERDICT-FAULT, without a fuzzer. */
#include "tests/fuzz/targets.h"

#include "lib/base/integer.h"
#include "tools/common/input.h"
#include "tools/common/path.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

TestSuite(replay, .init = cr_redirect_stderr);

static const char *verdict_of(ridgez_status status)
{
    switch (status) {
    case RIDGEZ_OK:
        return "good-";
    case RIDGEZ_ERROR_DAMAGED:
        return "bad-";
    case RIDGEZ_ERROR_NEED_REFERENCE:
        return "lost-";
    case RIDGEZ_ERROR_UNSUPPORTED:
        return "unsupported-";
    case RIDGEZ_ERROR_LIMIT:
        return "limit-";
    default:
        return ridgez_status_text(status);
    }
}

static void replay_seed(const uint8_t *data, size_t size, void *target)
{
    cr_expect_eq(((const fuzz_target *)target)->run(data, size), RIDGEZ_OK);
}

static void replay(const fuzz_target *target)
{
    target->seed(replay_seed, (void *)target);
    char pattern[sizeof SOURCE_DIR + 64];
    snprintf(pattern, sizeof pattern, "%s/tests/fuzz/corpus/%s/*", SOURCE_DIR, target->name);
    glob_t found;
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        input_file file;
        cr_assert(input_read(found.gl_pathv[i], 1 << 16, &file));
        const char *verdict = verdict_of(target->run(file.bytes.data, file.bytes.size));
        cr_expect(!strncmp(rdz_path_base(file.path), verdict, strlen(verdict)), "%s is %s",
                  file.path, verdict);
        input_free(&file);
    }
    globfree(&found);
}

Test(replay, archive)
{
    replay(&fuzz_archive);
}

Test(replay, grey)
{
    replay(&fuzz_grey);
}

Test(replay, image)
{
    replay(&fuzz_image);
    replay(&fuzz_wsq);
    replay(&fuzz_ansi_nist);
    replay(&fuzz_iso_19794);
}

Test(replay, manifest)
{
    replay(&fuzz_manifest);
}

Test(replay, model)
{
    replay(&fuzz_model);
}

Test(replay, pieces)
{
    replay(&fuzz_pieces);
}

Test(replay, recipe)
{
    replay(&fuzz_recipe);
}

Test(replay, stream)
{
    replay(&fuzz_stream);
}

Test(replay, wsq_codec)
{
    replay(&fuzz_wsq_codec);
}

/* Too large to commit. Matching a pattern on such a field would not end, or overflow the stack. */
Test(replay, manifest_with_a_long_field)
{
    enum {
        LENGTH = 1 << 20
    };
    static const char *const forms[] = {"%0*d,1,1", "a,%0*d,1", "a,1,1.%0*d", "a,1,1,500%*ddpi"};
    static char text[LENGTH + 32];
    for (size_t i = 0; i < RDZ_COUNT(forms); i++) {
        size_t size = (size_t)snprintf(text, sizeof text, forms[i], LENGTH, 1);
        cr_expect_eq(fuzz_manifest.run((const uint8_t *)text, size),
                     i < 3 ? RIDGEZ_OK : RIDGEZ_ERROR_DAMAGED, "form %zu", i);
    }
}
