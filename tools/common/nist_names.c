/* The file names of NIST's fingerprint databases. */
#include "tools/common/labels.h"

#include "tools/common/command_line.h"
#include "tools/common/path.h"

#include <stdio.h>
#include <string.h>

#define CAPTURES "roll|plain|slap|palm"

enum {
    FEWEST_CAPTURE_FIELDS = 4, /* SUBJECT_DEVICE_CAPTURE_POSITION */
    MOST_FIELDS = 6,           /* SD301 adds an encounter and a resolution */
    FEWEST_SUBJECT_DIGITS = 5,
    FEWEST_RESOLUTION_DIGITS = 3,
    POSITION_DIGITS = 2,
    SD4_DIGITS = 4,
    SD9_DIGITS = 7
};

/* A file's name without its extension, split at underscores. */
typedef struct {
    char text[NIST_NAME_SIZE];
    const char *at[MOST_FIELDS];
    size_t count;
} name_fields;

static bool split_name(const char *path, name_fields *fields)
{
    const char *name = rdz_path_base(path);
    size_t length = (size_t)(path_extension(path) - name);
    if (length >= sizeof fields->text)
        return false;
    memcpy(fields->text, name, length);
    fields->text[length] = 0;
    fields->count = 0;
    for (char *field = fields->text; fields->count < MOST_FIELDS;) {
        fields->at[fields->count++] = field;
        char *end = strchr(field, '_');
        if (!end)
            return true;
        *end = 0;
        field = end + 1;
    }
    return false;
}

/* The length of a field that is all digits, or 0 for any other. */
static size_t digits_in(const char *field)
{
    size_t count = strspn(field, "0123456789");
    return field[count] ? 0 : count;
}

/* The fields come from one name, which fits, so nothing is cut off. */
static void append_field(char text[NIST_NAME_SIZE], const char *field)
{
    size_t used = strlen(text);
    snprintf(text + used, NIST_NAME_SIZE - used, "%s%s", used ? "_" : "", field);
}

/* ANSI/NIST-ITL gives the plain impressions of the thumbs positions of their own. */
static const char *finger_at(const char *position)
{
    if (strcmp(position, "11") == 0)
        return "01";
    if (strcmp(position, "12") == 0)
        return "06";
    return position;
}

bool nist_parse_capture(const char *path, nist_name *name)
{
    name_fields fields;
    if (!split_name(path, &fields) || fields.count < FEWEST_CAPTURE_FIELDS)
        return false;
    const char *subject = fields.at[0], *position = fields.at[fields.count - 1];
    if (digits_in(subject) < FEWEST_SUBJECT_DIGITS || digits_in(position) != POSITION_DIGITS)
        return false;
    *name = (nist_name){0};
    append_field(name->finger, subject);
    append_field(name->finger, finger_at(position));
    bool names_capture = false;
    for (size_t i = 1; i + 1 < fields.count; i++) {
        names_capture |= choice_index(CAPTURES, fields.at[i]) >= 0;
        if (digits_in(fields.at[i]) < FEWEST_RESOLUTION_DIGITS)
            append_field(name->impression, fields.at[i]);
    }
    return names_capture;
}

bool nist_parse_card(const char *path, nist_name *name)
{
    name_fields fields;
    if (!split_name(path, &fields) || fields.count > 2)
        return false;
    const char card[] = {fields.at[0][0], 0};
    int which = choice_index("f|s", card);
    if (which < 0)
        return false;
    const char *number = fields.at[0] + 1;
    if (digits_in(number) != SD4_DIGITS && digits_in(number) != SD9_DIGITS)
        return false;
    if (fields.count == 2 && digits_in(fields.at[1]) != POSITION_DIGITS)
        return false;
    *name = (nist_name){0};
    append_field(name->impression, which == 0 ? "f" : "s");
    append_field(name->finger, number);
    if (fields.count == 2)
        append_field(name->finger, fields.at[1]);
    return true;
}
