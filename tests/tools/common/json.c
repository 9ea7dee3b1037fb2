/* The JSON writer. */
#include "tools/common/json.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

Test(json, is_valid_for_any_bytes_and_numbers)
{
    char *text;
    size_t size;
    json_writer json = {.stream = open_memstream(&text, &size)};
    json_begin_object(&json, NULL);
    json_string(&json, "good", "\"\\\n\x7f\xc3\xa9\xf0\x9f\x96\x90\xe2\x80\xa8");
    json_string(&json, "overlong", "\xc0\xaf");
    json_string(&json, "surrogate", "\xed\xa0\x80");
    json_string(&json, "cut", "\xe2\x82");
    json_begin_array(&json, "numbers");
    json_real(&json, NULL, NAN);
    json_real(&json, NULL, -INFINITY);
    json_real(&json, NULL, 0.25);
    json_uint(&json, NULL, UINT64_MAX);
    json_end_array(&json);
    json_begin_array(&json, "empty");
    json_end_array(&json);
    json_end_object(&json);
    fclose(json.stream);
    cr_assert_str_eq(text,
                     "{\n"
                     "  \"good\": \"\\\"\\\\\\u000a\\u007f\xc3\xa9\xf0\x9f\x96\x90\\u2028\",\n"
                     "  \"overlong\": \"\\ufffd\\ufffd\",\n"
                     "  \"surrogate\": \"\\ufffd\\ufffd\\ufffd\",\n"
                     "  \"cut\": \"\\ufffd\\ufffd\",\n"
                     "  \"numbers\": [\n    null,\n    null,\n    0.25,\n"
                     "    18446744073709551615\n  ],\n"
                     "  \"empty\": []\n"
                     "}\n");
    free(text);
}
