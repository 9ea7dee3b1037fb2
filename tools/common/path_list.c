/* A list of paths, as find prints it or as an editor saves it. */
#include "tools/common/input.h"

#include "tools/common/message.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LIST_BYTES (UINT64_C(1) << 30)
#define BLANKS " \t"

static bool starts_with(const ridgez_buffer *bytes, const char *mark)
{
    return strncmp((const char *)bytes->data, mark, strlen(mark)) == 0;
}

static bool convert_from_utf16(input_file *file)
{
    size_t unread = file->bytes.size, capacity = unread * 2, room = capacity;
    char *from = (char *)file->bytes.data, *text = calloc(capacity, 1), *to = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)converter != -1;
    bool converted = text && opened && iconv(converter, &from, &unread, &to, &room) != (size_t)-1;
    if (!converted)
        fail_errno(file->name, "cannot read as UTF-16");
    if (opened)
        iconv_close(converter);
    input_free(file);
    file->bytes = (ridgez_buffer){(uint8_t *)text, capacity - room};
    return converted;
}

/* Ends each line with one NUL, so that both kinds of list look alike. */
static bool terminate_lines(input_file *file)
{
    ridgez_buffer *bytes = &file->bytes;
    if ((starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff")) &&
        !convert_from_utf16(file))
        return false;
    if (memchr(bytes->data, 0, bytes->size))
        return fail(
            file->name,
            "expected one path per line, but the list has NUL bytes, as a list for -0 does");
    size_t size = 0;
    for (size_t i = starts_with(bytes, "\xef\xbb\xbf") ? 3 : 0; i < bytes->size; i++) {
        uint8_t byte = bytes->data[i];
        if (byte != '\r' || bytes->data[i + 1] != '\n')
            bytes->data[size++] = byte == '\r' || byte == '\n' ? 0 : byte;
    }
    bytes->data[size] = 0;
    bytes->size = size;
    return true;
}

bool read_lines(const char *path, input_file *file)
{
    return input_read(path, MAX_LIST_BYTES, file) && terminate_lines(file);
}

static char *trim(char *line)
{
    char *start = line + strspn(line, BLANKS), *end = strchr(start, 0);
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    if (end - start >= 2 && *start == '"' && end[-1] == '"' && strchr(start + 1, '"') == end - 1) {
        start++;
        end--;
    }
    struct stat status;
    if ((start == line && !*end) || lstat(line, &status) == 0)
        return line;
    *end = 0;
    return start;
}

static bool split(path_list *list, size_t size, bool trimming)
{
    size_t most = 1;
    for (size_t i = 0; i < size; i++)
        most += list->text[i] && !list->text[i + 1];
    list->paths.names = (char **)calloc(most, sizeof *list->paths.names);
    if (!list->paths.names)
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    for (char *line = list->text, *next; line < list->text + size; line = next) {
        next = strchr(line, 0) + 1;
        char *path = trimming ? trim(line) : line;
        if (*path)
            list->paths.names[list->paths.count++] = path;
    }
    return true;
}

bool path_list_read(const char *file, bool nul_separated, path_list *list)
{
    input_file input;
    bool done = nul_separated ? input_read(file, MAX_LIST_BYTES, &input) : read_lines(file, &input);
    *list = (path_list){.text = (char *)input.bytes.data};
    done = done && split(list, input.bytes.size, !nul_separated);
    if (!done)
        path_list_free(list);
    return done;
}

void path_list_free(path_list *list)
{
    free((void *)list->paths.names);
    free(list->text);
    *list = (path_list){0};
}
