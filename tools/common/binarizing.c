/* Loading an image and binarizing it as two steps. */
#include "tools/common/binarizing.h"

bool load_unbinarized(const char *path, const image_settings *settings, bool one_page,
                      ridgez_image *image)
{
    image_settings as_it_is = *settings;
    as_it_is.binarize = false;
    as_it_is.greys = true;
    return (one_page ? load_print : load_image)(path, &as_it_is, image);
}

bool binarize_if_asked(const char *path, const image_settings *settings, ridgez_image *image)
{
    if (!settings->binarize)
        return true;
    file_monitor watcher;
    ridgez_binarize_options options =
        binarize_options(settings, monitor_file(&watcher, input_name(path)));
    ridgez_image bilevel;
    ridgez_status status = ridgez_binarize(image, &options, &bilevel);
    ridgez_image_free(image);
    *image = bilevel;
    return check_monitored(&watcher, status);
}
