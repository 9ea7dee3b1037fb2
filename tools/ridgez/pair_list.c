/* A list of pairs of paths, as typed or as a spreadsheet saves it. */
#include "tools/ridgez/pair_list.h"

#include "tools/common/input.h"
#include "tools/common/message.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define SEPARATORS "\t,; "

static char find_separator(const char *line)
{
    for (const char *separator = SEPARATORS; *separator; separator++) {
        bool quoted = false;
        for (const char *at = line; *at; at++) {
            quoted ^= *at == '"';
            if (*at == *separator && !quoted)
                return *separator;
        }
    }
    return ' ';
}

/* Unquotes the next field, in place. NULL if there is none. */
static char *next_field(char **rest, char separator)
{
    char *from = *rest + strspn(*rest, (char[]){' ', separator, 0}), *field = from;
    char *to = field, *end = field;
    for (bool quoted = false; *from && (quoted || *from != separator); from++) {
        if (*from == '"' && !(quoted && from[1] == '"')) {
            quoted = !quoted;
            continue;
        }
        from += *from == '"';
        *to++ = *from;
        if (quoted || *from != ' ')
            end = to;
    }
    *rest = from + (*from != 0);
    *end = 0;
    return *field ? field : NULL;
}

static bool is_heading(const char *field)
{
    return !field || (!strpbrk(field, "./") && access(field, F_OK) != 0);
}

bool pair_list_read(const char *file, path_list *list)
{
    if (!path_list_read(file, false, list))
        return false;
    operands lines = list->paths;
    operands *paths = &list->paths;
    *paths = (operands){(char **)calloc(2 * lines.count + 1, sizeof *lines.names), 0};
    bool good = paths->names, y_first = false;
    if (!good)
        fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (size_t i = 0; good && i < lines.count; i++) {
        char *rest = lines.names[i], separator = find_separator(rest);
        if (*rest == '#')
            continue;
        char *x = next_field(&rest, separator), *y = next_field(&rest, separator);
        if (!x)
            continue;
        if (!paths->count && is_heading(x) && is_heading(y)) {
            y_first = y && strcasecmp(x, "y") == 0 && strcasecmp(y, "x") == 0;
            continue;
        }
        if (!y || next_field(&rest, separator))
            good = fail(input_name(file),
                        "line %zu is not two paths; part them with a tab, or quote them",
                        list->line_numbers[i]);
        paths->names[paths->count++] = y_first ? y : x;
        paths->names[paths->count++] = y_first ? x : y;
    }
    free((void *)lines.names);
    good = good && (paths->count || fail(input_name(file), "lists no pairs"));
    if (!good)
        path_list_free(list);
    return good;
}
