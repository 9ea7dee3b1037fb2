/* Writes indented JSON. The key is NULL for the outermost value and inside an array:
 *
 *     json_writer json = {.stream = stdout};
 *     json_begin_object(&json, NULL);
 *     json_uint(&json, "bytes", size);
 *     json_end_object(&json);
 */
#ifndef TOOLS_JSON_H
#define TOOLS_JSON_H

#include "tools/common/command_line.h"

#include <ridgez.h>
#include <stdio.h>

#define OPTION_JSON(target) OPTION_FLAG(0, "json", target, "print JSON")

typedef struct {
    FILE *stream;
    int depth;
    bool has_members; /* of the innermost object or array */
} json_writer;

void json_begin_object(json_writer *json, const char *key);
void json_end_object(json_writer *json);
void json_begin_array(json_writer *json, const char *key);
void json_end_array(json_writer *json);

/* A byte that is not UTF-8 becomes U+FFFD, and NULL becomes null. */
void json_string(json_writer *json, const char *key, const char *value);
void json_uint(json_writer *json, const char *key, uint64_t value);
/* Ten significant digits. NaN and the infinities become null. */
void json_real(json_writer *json, const char *key, double value);
/* Eight hexadecimal digits, or null if it is not present. */
void json_checksum(json_writer *json, const char *key, bool present, uint32_t checksum);
void json_bool(json_writer *json, const char *key, bool value);
void json_null(json_writer *json, const char *key);

/* The value of a key "content": "image", "file" or "bytes". */
const char *content_name(ridgez_content content);
/* The value of a key "kind": "bilevel", "grey" or "colour". */
const char *kind_name(ridgez_kind kind);

#endif
