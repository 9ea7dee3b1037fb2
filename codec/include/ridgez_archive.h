/* Reading, checking, creating and changing archives (.rdza). Programs include ridgez.h.
 *
 * Any number of threads may use one open archive at once. It shows the entries that were committed
 * when it was opened, even while a writer changes or replaces the file. */
#ifndef RIDGEZ_ARCHIVE_H
#define RIDGEZ_ARCHIVE_H

#include "ridgez.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RIDGEZ_MAX_NAME 4095
#define RIDGEZ_MAX_DEPTH 4
#define RIDGEZ_MAX_PARITY 100
#define RIDGEZ_PARITY_NONE (-1)
#define RIDGEZ_TRANSFER_SIZE (1 << 20) /* of the pieces in which an archive is received or sent */

typedef struct ridgez_archive ridgez_archive;

/* Whether a file that begins with these bytes is an archive. Four are enough. */
bool ridgez_is_archive(const uint8_t *data, size_t size);

ridgez_status ridgez_archive_open(const char *path, ridgez_archive **archive);
void ridgez_archive_close(ridgez_archive *archive);

/* Gives the next bytes of an archive: at most `size`, and 0 only at its end. False cancels the
 * call. */
typedef bool ridgez_supplier(void *context, uint8_t *data, size_t size, size_t *count);

/* Opens an archive that is no file, such as one in a pipe. All of it is first copied to a nameless
 * file in the folder that TMPDIR names, or else in /tmp. The monitor may be null. */
ridgez_status ridgez_archive_receive(ridgez_supplier *supplier, void *context,
                                     const ridgez_monitor *monitor, ridgez_archive **archive);

/* The bytes of the file when it was opened. */
uint64_t ridgez_archive_size(const ridgez_archive *archive);

typedef struct {
    const char *name;  /* any bytes: check it before using it as a path. A folder's ends in "/" */
    uint64_t position; /* of its record in the file */
    uint32_t hash;     /* the same for entries with equal pixels */
    uint32_t reserved;
} ridgez_entry;

/* The entries of the files, or of the folders, in the order of strcmp. The array lasts until the
 * archive is closed. */
ridgez_status ridgez_archive_list(ridgez_archive *archive, const ridgez_entry **entries,
                                  size_t *count);
ridgez_status ridgez_archive_list_folders(ridgez_archive *archive, const ridgez_entry **entries,
                                          size_t *count);

/* Reads only a few blocks of the index. The entry points to the caller's name. */
ridgez_status ridgez_archive_find(ridgez_archive *archive, const char *name, ridgez_entry *entry);

/* Listing and finding rebuild a damaged index from the entries. This tells what damage they
 * have found so far. */
typedef enum {
    RIDGEZ_ARCHIVE_SOUND = 0,
    RIDGEZ_ARCHIVE_MENDED,    /* the index was damaged, and every entry has been found */
    RIDGEZ_ARCHIVE_INCOMPLETE /* the index was damaged, and entries are, or may be, missing */
} ridgez_archive_health;

ridgez_archive_health ridgez_archive_get_health(ridgez_archive *archive);

/* The attributes of the file or folder that an entry came from. */
typedef struct {
    int64_t seconds; /* when it was modified, since 1970 UTC */
    uint32_t nanoseconds;
    /* The nine permission bits, and a folder's sticky and setgid bits. An access control list is
     * reduced to the bits that open the file to nobody whom the list kept out. */
    unsigned mode;
    unsigned hidden; /* whom the folders above it kept out, as ridgez_path_hidden tells */
    uint32_t reserved[3];
} ridgez_attributes;

/* Tells who cannot reach a path because of the folders above it; for a folder, its own permissions
 * count too. The result is 077 if only the owner can reach it, 007 if a group can too, and 0 if
 * everyone can. If an access control list keeps one user out, every class that this user might be
 * in counts as kept out. Folders that are also above `beside`, unless that is null, do not count.
 * A path that cannot be followed gives 077. */
unsigned ridgez_path_hidden(const char *path, const char *beside);

typedef struct {
    ridgez_attributes attributes;
    uint32_t width, height, pages; /* 0 if it holds bytes, as of a WSQ file */
    ridgez_format format;
    ridgez_resolution resolution;
    const char *model;                   /* that coded its pixels, as in ridgez_info */
    uint64_t bytes;                      /* that it takes in the archive */
    unsigned depth;                      /* how many other prints its pixels are decoded from */
    bool copy;                           /* its pixels are those of `reference` */
    char reference[RIDGEZ_MAX_NAME + 1]; /* empty if it stands alone */
    ridgez_content content;
    ridgez_kind kind;
    uint64_t file_size; /* unless it holds only an image */
    bool binarized;     /* greys were discarded */
    bool sensor;        /* it is coded with a sensor's pattern, as ridgez 0.2.0 did */
    bool corrected; /* it, or an entry that it depends on, is damaged in the file, but was mended */
    bool link;      /* it is a symbolic link, and the bytes of its file are the target */
    bool has_level; /* as in ridgez_info */
    uint8_t reserved_bytes[3];
    ridgez_level level;
    uint32_t wsq_images; /* as in ridgez_info */
    uint32_t reserved_word;
    uint64_t reserved[6];
} ridgez_entry_info;

/* Takes the next bytes of a file. False cancels the call. */
typedef bool ridgez_sink(void *context, const uint8_t *data, size_t size);

/* All three give RIDGEZ_ERROR_DAMAGED if the entry itself is damaged, and
 * RIDGEZ_ERROR_NEED_REFERENCE if one that it depends on is. Reading decodes the entry and its
 * references, and no others; it ignores `given` in the options. It mends damage in memory, with
 * a warning. The first damage that it meets costs one pass over the whole archive. */
ridgez_status ridgez_archive_inspect(const ridgez_archive *archive, const ridgez_entry *entry,
                                     ridgez_entry_info *info);
/* RIDGEZ_ERROR_FORMAT if the entry holds no image. */
ridgez_status ridgez_archive_read(const ridgez_archive *archive, const ridgez_entry *entry,
                                  const ridgez_options *options, ridgez_image *image);
/* Gives the bytes that ridgez_decompress_file would, those of a large file in pieces. They are
 * right only if the call succeeds. */
ridgez_status ridgez_archive_read_file(const ridgez_archive *archive, const ridgez_entry *entry,
                                       const ridgez_options *options, ridgez_sink *sink,
                                       void *context);

/* What a call that handles many entries has done with one, or found it to be. */
typedef enum {
    RIDGEZ_EVENT_STORED = 0,
    RIDGEZ_EVENT_REPLACED,
    RIDGEZ_EVENT_REMOVED,
    RIDGEZ_EVENT_SAME,      /* the archive has it as it is */
    RIDGEZ_EVENT_CHANGED,   /* the archive has something else under its name */
    RIDGEZ_EVENT_NEW,       /* the archive lacks it */
    RIDGEZ_EVENT_MISSING,   /* the archive has it, and its path leads nowhere */
    RIDGEZ_EVENT_CORRECTED, /* it was read whole in spite of damage */
    RIDGEZ_EVENT_LOST,      /* to damage. With no name: entries whose names are lost too */
    RIDGEZ_EVENT_FAILED,    /* it could not be read or stored */
    RIDGEZ_EVENT_WARNING    /* in addition to one of the other events */
} ridgez_event_kind;

typedef struct {
    ridgez_event_kind kind;
    const char *name;
    const char *path;     /* of the file that it concerns, or null */
    ridgez_status status; /* why it is lost or has failed */
    const char *text;     /* that in words, or the warning; otherwise null */
    uint64_t reserved[4];
} ridgez_event;

/* Zero is the default of every member, and a null pointer stands for all defaults. */
typedef struct {
    const ridgez_monitor *monitor;
    /* Called from any thread, but from one at a time. Without it, an event that has a text goes to
     * the monitor. */
    void (*notify)(void *context, const ridgez_event *event);
    void *context;
    unsigned threads;    /* with the caller's own; the archive is the same for any number */
    uint64_t max_pixels; /* of an image; 0 for RIDGEZ_DEFAULT_MAX_PIXELS */

    ridgez_level level;
    bool no_references; /* make every new entry stand alone */
    bool replace;       /* an entry that differs from what is added under its name */
    bool repair;        /* check every entry, mend what can be mended, and drop what is lost */

    /* Of an image file, keep the image and not the bytes. The two that follow imply it. */
    bool image_only;
    bool strip;                              /* drop the text */
    const ridgez_binarize_options *binarize; /* discard the greys */
    ridgez_resolution resolution;            /* replaces the image's, if it has a unit */
    uint32_t raw_width, raw_height;          /* as in ridgez_read_options */

    /* How much parity the archive is kept with, in percent of its other bytes, or
     * RIDGEZ_PARITY_NONE. With 0 it keeps its share. One that states none gets 2, and a new one
     * gets more if entries are copied from an archive with more. Any other change rewrites it. */
    int parity;
    /* Checking and comparing decode only what the stored bytes and checksums leave in doubt. */
    bool quick;
    /* A writer sends its usual events and gives its usual statuses, but commits nothing. */
    bool dry_run;
    uint8_t reserved_bytes[2];
    uint64_t reserved[7];
} ridgez_archive_options;

/* An entry that has been decoded. All of it lasts until the visitor returns. */
typedef struct {
    size_t index; /* among the entries that were asked for */
    const ridgez_entry *entry;
    const ridgez_entry_info *info;
    const ridgez_image *image; /* null if it holds none */
    uint64_t reserved[4];
} ridgez_visit;

/* May run on several threads at once. RIDGEZ_ERROR_CANCELLED ends the whole call, and any other
 * error becomes the entry's event. */
typedef ridgez_status ridgez_visitor(void *context, const ridgez_visit *visit);

/* Decodes many entries, in an order in which they share the work on their references. One that
 * cannot be read gets an event in place of a visit, and the call goes on and gives its status.
 * With `image_only`, it also reads the images in a file that is kept as bytes. A record with a bad
 * image gets a visit with the others, and then an event. */
ridgez_status ridgez_archive_visit(const ridgez_archive *archive, const ridgez_entry *entries,
                                   size_t count, const ridgez_archive_options *options,
                                   ridgez_visitor *visitor, void *context);
/* ridgez_archive_read_file for the entry of a visit. */
ridgez_status ridgez_visit_read_file(const ridgez_visit *visit, ridgez_sink *sink, void *context);

typedef struct {
    ridgez_archive_health health;
    uint64_t entries;          /* of files */
    uint64_t lost, corrected;  /* entries, and copies of a sensor's pattern among the corrected */
    uint64_t missing;          /* entries that the archive counts, and that are not found */
    uint64_t damaged_bytes;    /* that nothing in the archive needs */
    uint64_t unfinished_bytes; /* at its end, from a writer that has not committed */
    uint64_t parity_bytes;
    uint64_t unprotected_bytes; /* that no parity covers */
    uint64_t mended_bytes;      /* by the parity */
    /* From 0 to 1, in the part of the archive where it is greatest. A wrong byte uses one byte of
     * the parity if its place is known, and else two. It is 1 if the damage is past mending. */
    double parity_used;
    uint64_t reserved[2];
} ridgez_archive_report;

/* Checks every stored byte and the parity. Unless the options say `quick`, it also decodes every
 * entry, and rebuilds every file. RIDGEZ_ERROR_DAMAGED if the archive needs repair, even if all of
 * it can be mended. The report, which may be null, is filled even then. */
ridgez_status ridgez_archive_check(ridgez_archive *archive, const ridgez_archive_options *options,
                                   ridgez_archive_report *report);

/* Something to store, or to compare with an entry. Its content is `path`, or else `file`, or else
 * `image`. If all three are null, it is a folder. */
typedef struct {
    /* Parts that are neither empty, "." nor "..", with a slash between them. The folder that holds
     * all is named ".". */
    const char *name;
    const char *path; /* of a file, or of a folder without the files in it */
    const ridgez_buffer *file;
    const ridgez_image *image;
    /* Null for those of the path, or else for the present time and the owner's rights alone. */
    const ridgez_attributes *attributes;
    bool no_follow; /* if the path is a symbolic link, store the link and not what it leads to */
    uint8_t padding[7];
    uint64_t reserved[3];
} ridgez_source;

/* Gives each source an event: same, changed, new, missing, lost or failed. It compares bytes, or
 * images where the entry holds only an image; never times or permissions. A difference is no
 * error. With `quick`, it decodes only the entries that sizes and checksums leave undecided. */
ridgez_status ridgez_archive_compare(ridgez_archive *archive, const ridgez_source *sources,
                                     size_t count, const ridgez_archive_options *options);

/* Gathers changes to an archive, and commits all of them in one step or none. One thread at a time
 * may use it. */
typedef struct ridgez_archive_writer ridgez_archive_writer;

typedef enum {
    RIDGEZ_ARCHIVE_CREATE = 0, /* RIDGEZ_ERROR_EXISTS if the path is taken */
    RIDGEZ_ARCHIVE_OVERWRITE,  /* the same, but an archive that is there is replaced */
    RIDGEZ_ARCHIVE_CHANGE,
    RIDGEZ_ARCHIVE_CHANGE_OR_CREATE
} ridgez_archive_mode;

/* To change an archive, this waits for other writers, and locks them out until ridgez_archive_end.
 * RIDGEZ_ERROR_INCOMPLETE if entries may be missing, unless the options say to repair.
 * What the options point to must last as long as the writer. */
ridgez_status ridgez_archive_begin(const char *path, ridgez_archive_mode mode,
                                   const ridgez_archive_options *options,
                                   ridgez_archive_writer **writer);

/* Begins a new archive that the commit passes to the sink. It is built in a nameless file, as for
 * ridgez_archive_receive, and its entries record every private folder above their files. */
ridgez_status ridgez_archive_begin_send(ridgez_sink *sink, void *context,
                                        const ridgez_archive_options *options,
                                        ridgez_archive_writer **writer);

/* The archive as it was at the beginning, or null for a new one. The writer closes it. */
ridgez_archive *ridgez_archive_before(ridgez_archive_writer *writer);

/* Reads and codes the sources, and keeps no pointer to them. Each gets an event: stored, replaced,
 * same or failed. If some fail, it gives the status of the first, and the rest can still be
 * committed. A name that the archive has for something else is RIDGEZ_ERROR_EXISTS, and a file
 * that changes while it is read is RIDGEZ_ERROR_IO with errno EBUSY. */
ridgez_status ridgez_archive_add(ridgez_archive_writer *writer, const ridgez_source *sources,
                                 size_t count);

/* Adds entries of another archive, which must stay open until the end, under the same rules. */
ridgez_status ridgez_archive_copy(ridgez_archive_writer *writer, ridgez_archive *from,
                                  const ridgez_entry *entries, size_t count);

/* Removes the file of that name, or the folder and all below it. The commit gives a warning for
 * each entry that stays and has the pixels of one that goes. */
ridgez_status ridgez_archive_remove(ridgez_archive_writer *writer, const char *name);

/* Appends what was added. If anything was removed, replaced or repaired, a new file without it
 * takes the place of the old. A failure, a kill or a power cut leaves the archive whole: as it was,
 * or with every change. RIDGEZ_ERROR_INCOMPLETE if an entry that it has to copy is lost, unless the
 * options say to repair. An entry whose reference is damaged is not lost if any other entry, old or
 * new, has that reference's pixels. Afterwards the writer can only be ended. */
ridgez_status ridgez_archive_commit(ridgez_archive_writer *writer);

/* Whether the archive shows the changes. It can after a commit that gave RIDGEZ_ERROR_IO, if only
 * the last sync failed; they may then not outlast a power cut. */
bool ridgez_archive_committed(const ridgez_archive_writer *writer);

/* Frees the writer, and drops what it has not committed. */
void ridgez_archive_end(ridgez_archive_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
