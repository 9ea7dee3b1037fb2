/*
 * A second decoder, plain and slow, which checks the library against ridgez(5). It follows that
 * page and shares no code with the library: keep it so. Each file names its section.
 *
 *     decode [-g GIVEN.pnm] [-m MODEL.rdzm] [-o MAP.pnm] WEIGHTS_FOLDER FILE OUT_FOLDER
 *
 * It writes the image or the file of a stream as 1.pnm, and those of an archive as 1.pnm, 2.pnm and
 * so on. What else the file says is printed. It does not tell one error from another by status.
 */
#include "recipe.h"
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static void describe_page(const Page *page)
{
    printf("page source %" PRId64, page->source);
    if (page->unit) {
        const Int *r = page->resolution;
        printf(" unit %" PRId64 " %" PRId64 "/%" PRId64 " %" PRId64 "/%" PRId64, page->unit, r[0],
               r[1], r[2], r[3]);
    }
    if (page->maxval) {
        printf(" maxval %" PRId64, page->maxval);
        for (Int i = 0; i < 4; i++)
            printf(" %" PRId64 ",%" PRId64, page->colours[i][0], page->colours[i][1]);
    }
    const Bitmap *pixels = &page->bitmap;
    if (pixels->tints)
        printf(" tints of %" PRId64, pixels->tint_maxval);
    for (Int i = 0; pixels->tints && i < 4 * (pixels->maxval + 1); i++)
        printf(i % 4 ? ",%d" : " %d", pixels->tints[i]);
    if (page->text.size)
        fputs(" text ", stdout);
    for (Int i = 0; i < page->text.size; i++) {
        uint8_t byte = page->text.data[i];
        printf(byte >= ' ' && byte <= '~' && byte != '<' ? "%c" : "<%02X>", byte);
    }
    putchar('\n');
}

static void write_bytes(const char *path, Bytes bytes)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes.data, 1, (size_t)bytes.size, file) == (size_t)bytes.size &&
                fclose(file) == 0,
            "cannot write");
}

/* `source_sum` is NULL if there is none. */
static void deliver(const char *folder, int number, const Page *pages, const uint64_t *source_sum)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%d.pnm", folder, number);
    if (pages->is_bytes)
        write_bytes(path, pages->bytes);
    else if (pages->recipe.size)
        write_bytes(path, run_recipe(pages));
    else
        write_netpbm(path, pages);
    if (source_sum && (pages->is_bytes || pages->is_file))
        require(xxh64(read_file(path)) == *source_sum, "a file's source sum fails");
    for (const Page *page = pages; page && !pages->is_bytes; page = page->next)
        describe_page(page);
}

int main(int argc, char **argv)
{
    Supplies supplies = {0};
    Bitmap given, map;
    for (int option; (option = getopt(argc, argv, "g:m:o:")) != -1;)
        if (option == 'g') {
            given = read_netpbm(optarg);
            supplies.given = &given;
        } else if (option == 'o') {
            map = read_netpbm(optarg);
            supplies.map = &map;
        } else {
            require(option == 'm', "unknown option");
            supplies.model_file = optarg;
        }
    require(argc - optind == 3, "the operands are WEIGHTS_FOLDER FILE OUT_FOLDER");
    supplies.weights = argv[optind];
    Bytes file = read_file(argv[optind + 1]);
    const char *folder = argv[optind + 2];

    if (file.data[0] != 0x8A) {
        deliver(folder, 1, decode_stream(file, supplies), NULL);
        return 0;
    }
    supplies.given = supplies.map = NULL;
    int number = 0;
    for (const Entry *entry = decode_archive(file, supplies); entry; entry = entry->next) {
        printf("entry %d kind %" PRId64 " %03o %" PRId64 " %" PRId64 " %s\n", ++number, entry->kind,
               (unsigned)entry->permissions, entry->seconds, entry->nanoseconds, entry->name);
        if (entry->pages)
            deliver(folder, number, entry->pages,
                    entry->has_source_sum ? &entry->source_sum : NULL);
    }
    return 0;
}
