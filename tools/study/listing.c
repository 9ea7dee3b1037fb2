/* Lists the prints of a data set. */
#include "tools/study/listing.h"

#include "tools/common/message.h"
#include "tools/common/path.h"
#include "tools/common/prints.h"
#include "tools/common/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

void listed_print_free(listed_print *print)
{
    free(print->path);
    free(print->finger);
    free(print->impression);
}

bool listing_add(listing *list, listed_print print)
{
    listed_print *prints = list->prints;
    if ((list->count & (list->count - 1)) == 0)
        prints = reallocarray(prints, 2 * list->count + 1, sizeof *prints);
    if (!prints) {
        listed_print_free(&print);
        return fail_status(NULL, RIDGEZ_ERROR_MEMORY);
    }
    list->prints = prints;
    prints[list->count++] = print;
    return print.path && print.finger && print.impression;
}

static bool add_named(void *list, const char *path)
{
    const char *name = path_base(path), *last = strrchr(name, '_');
    if (is_litter(name) || is_folder(path))
        return true;
    if (fnmatch("+([0-9])_?(+([0-9])_)+([0-9])?(.+([[:alnum:]]))", name, FNM_EXTMATCH) != 0)
        return fail(path, "cannot tell which finger it shows. Name prints FINGER_IMPRESSION.tif or "
                          "PERSON_FINGER_IMPRESSION.tif, in digits, or give " MANIFEST_FORM);
    return listing_add(
        list,
        (listed_print){format_text("%s", path), format_text("%.*s", (int)(last - name), name),
                       format_text("%.*s", (int)(path_extension(name) - last - 1), last + 1), 0});
}

static int in_order(const void *first, const void *second)
{
    const listed_print *a = first, *b = second;
    int order = strverscmp(a->finger, b->finger);
    return order ? order : strverscmp(a->impression, b->impression);
}

bool listing_read(const char *path, listing *list)
{
    *list = (listing){0};
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(path, NULL);
    if (!(S_ISDIR(status.st_mode) ? visit_folder(path, add_named, list)
                                  : manifest_read(path, list)))
        return false;
    if (!list->count)
        return fail(path, "no prints; a data set is a folder of them, or " MANIFEST_FORM);
    qsort(list->prints, list->count, sizeof *list->prints, in_order);
    for (const listed_print *print = list->prints + 1; print < list->prints + list->count; print++)
        if (in_order(print - 1, print) == 0)
            return fail(path, "%s and %s are both impression %s of finger %s", print[-1].path,
                        print->path, print->impression, print->finger);
    return true;
}

void listing_free(listing *list)
{
    for (size_t i = 0; i < list->count; i++)
        listed_print_free(list->prints + i);
    free(list->prints);
    *list = (listing){0};
}
