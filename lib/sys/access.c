/* Reading a file's ACL, bounding it by permission bits, and applying it to another file. */
#include "lib/sys/access.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The tags of an ACL's entries, in the order in which Linux wants them. */
enum {
    OWNER = 1,
    NAMED_USER = 2,
    OWNING_GROUP = 4,
    NAMED_GROUP = 8,
    MASK = 16 /* limits the three before it, and shows as the group's permission bits */
};

/* Where the three rights of each lie in a mode. The rights of others are its lowest bits. */
enum {
    OWNER_SHIFT = 6,
    GROUP_SHIFT = 3
};

#ifdef __linux__
#include <endian.h>
#include <sys/xattr.h>

#define LIST_NAME "system.posix_acl_access"

enum {
    LIST_VERSION = 2
};

/* The extended attribute that holds an ACL. Its numbers are little-endian. */
typedef struct {
    uint32_t version;
    rdz_grant grants[RDZ_MAX_GRANTS];
} stored_list;

/* Converts between the CPU's byte order and the stored one, in either direction. */
static rdz_grant swapped(rdz_grant grant)
{
    return (rdz_grant){le16toh(grant.tag), le16toh(grant.rights), le32toh(grant.id)};
}

/* Reads by the path, or by the descriptor if the path is NULL. */
static void read_list(int fd, const char *path, rdz_access *access)
{
    stored_list list;
    ssize_t size = path ? getxattr(path, LIST_NAME, &list, sizeof list)
                        : fgetxattr(fd, LIST_NAME, &list, sizeof list);
    if (size < (ssize_t)sizeof list.version) {
        access->list_unreadable = size < 0 && errno != ENODATA && errno != ENOTSUP;
        return;
    }
    access->grant_count = (unsigned)(((size_t)size - sizeof list.version) / sizeof(rdz_grant));
    for (unsigned i = 0; i < access->grant_count; i++)
        access->grants[i] = swapped(list.grants[i]);
}

/* The kernel sets the permission bits from the ACL. */
static bool write_list(int fd, const rdz_access *access)
{
    stored_list list = {.version = htole32(LIST_VERSION)};
    for (unsigned i = 0; i < access->grant_count; i++)
        list.grants[i] = swapped(access->grants[i]);
    size_t size = sizeof list.version + access->grant_count * sizeof(rdz_grant);
    return fsetxattr(fd, LIST_NAME, &list, size, 0) == 0;
}

/* True if the file has no ACL afterwards. */
static bool remove_list(int fd)
{
    if (fgetxattr(fd, LIST_NAME, NULL, 0) < 0)
        return errno == ENODATA || errno == ENOTSUP;
    return fremovexattr(fd, LIST_NAME) == 0;
}
#else
#define read_list(fd, path, access) ((void)(fd), (void)(path))
#define write_list(fd, access) ((void)(fd), (void)(access), false)
#define remove_list(fd) true
#endif

static void read_access(int fd, const char *path, const struct stat *status, rdz_access *access)
{
    mode_t kept = S_IRWXU | S_IRWXG | S_IRWXO;
    if (S_ISDIR(status->st_mode))
        kept |= S_ISGID | S_ISVTX;
    access->mode = status->st_mode & kept;
    access->owner = status->st_uid;
    access->group = status->st_gid;
    access->keeps_ids = false;
    access->list_unreadable = false;
    access->grant_count = 0;
    int cause = errno;
    if (!S_ISLNK(status->st_mode))
        read_list(fd, path, access);
    errno = cause;
}

void rdz_access_of_file(int fd, const struct stat *status, rdz_access *access)
{
    read_access(fd, NULL, status, access);
}

void rdz_access_of_path(const char *path, const struct stat *status, rdz_access *access)
{
    read_access(-1, path, status, access);
}

static unsigned group_bits(mode_t mode)
{
    return (unsigned)(mode & S_IRWXG) >> GROUP_SHIFT;
}

static mode_t with_rights(mode_t mode, unsigned group, unsigned others)
{
    unsigned rest = mode & ~(unsigned)(S_IRWXG | S_IRWXO);
    return (mode_t)(rest | group << GROUP_SHIFT | others);
}

static bool is_named(const rdz_grant *grant)
{
    return grant->tag == NAMED_USER || grant->tag == NAMED_GROUP;
}

static unsigned effective_rights(const rdz_access *access, const rdz_grant *grant)
{
    bool masked = is_named(grant) || grant->tag == OWNING_GROUP;
    return masked ? grant->rights & group_bits(access->mode) : grant->rights;
}

mode_t rdz_access_least(const rdz_access *access)
{
    if (access->list_unreadable)
        return with_rights(access->mode, 0, 0);
    unsigned group = group_bits(access->mode);
    unsigned others = access->mode & S_IRWXO;
    for (unsigned i = 0; i < access->grant_count; i++) {
        const rdz_grant *grant = &access->grants[i];
        /* A named user may belong to the owning group or to the others, and so limits both. A named
         * group limits only the others: a user gets a right if any one of their groups has it. */
        if (grant->tag == OWNING_GROUP || grant->tag == NAMED_USER)
            group &= effective_rights(access, grant);
        if (is_named(grant))
            others &= effective_rights(access, grant);
    }
    return with_rights(access->mode, group, others);
}

mode_t rdz_access_most(const rdz_access *access)
{
    unsigned mask = group_bits(access->mode);
    unsigned others = access->mode & S_IRWXO;
    if (access->list_unreadable)
        others |= mask;
    for (unsigned i = 0; i < access->grant_count; i++)
        if (is_named(&access->grants[i]))
            others |= effective_rights(access, &access->grants[i]);
    return with_rights(access->mode, mask, others);
}

bool rdz_access_admits(const rdz_access *access, mode_t right, const rdz_access *audience)
{
    mode_t least = rdz_access_least(access);
    bool everybody_has_it = (least & right) && (group_bits(least) & right);
    if (everybody_has_it)
        return true;
    /* We compare two ACLs only if they name the same users and groups, as they do when both were
     * inherited from one folder. Otherwise the safe answer is no. */
    if (!access->grant_count || access->grant_count != audience->grant_count ||
        access->group != audience->group)
        return false;
    for (unsigned i = 0; i < access->grant_count; i++) {
        const rdz_grant *ours = &access->grants[i], *theirs = &audience->grants[i];
        if (ours->tag != theirs->tag || ours->id != theirs->id)
            return false;
        bool in_audience = theirs->tag != MASK && (effective_rights(audience, theirs) & S_IROTH);
        if (in_audience && !(effective_rights(access, ours) & right))
            return false;
    }
    return true;
}

void rdz_access_withhold(rdz_access *access, mode_t bits)
{
    if (!bits)
        return;
    access->mode = rdz_access_least(access) & (mode_t)~bits;
    access->grant_count = 0;
}

static bool sorts_before(const rdz_grant *grant, uint16_t tag, uint32_t id)
{
    return grant->tag < tag || (grant->tag == tag && grant->id < id);
}

/* Adds rights for a named user or group, keeping the ACL sorted. False if the ACL is full. */
static bool grant_by_name(rdz_access *access, uint16_t tag, uint32_t id, unsigned rights)
{
    rdz_grant *place = access->grants;
    rdz_grant *end = place + access->grant_count;
    while (place < end && sorts_before(place, tag, id))
        place++;
    if (place == end || place->tag != tag || place->id != id) {
        if (access->grant_count == RDZ_MAX_GRANTS)
            return false;
        memmove(place + 1, place, (size_t)(end - place) * sizeof *place);
        access->grant_count++;
        *place = (rdz_grant){tag, 0, id};
    }
    place->rights |= (uint16_t)rights;
    return true;
}

/* If a file cannot be given to the original's group, its ACL grants that group's rights by name.
 * The group that does own the file gets only the rights that everybody had. */
static bool name_old_group(rdz_access *access, unsigned for_all)
{
    unsigned rights = 0;
    for (unsigned i = 0; i < access->grant_count; i++) {
        if (access->grants[i].tag == OWNING_GROUP) {
            rights = access->grants[i].rights;
            access->grants[i].rights = (uint16_t)for_all;
        }
    }
    return grant_by_name(access, NAMED_GROUP, access->group, rights);
}

/* True if the file belongs to the wanted group afterwards. */
static bool give_group(int fd, const rdz_access *access)
{
    struct stat status;
    if (access->keeps_ids)
        return fstat(fd, &status) == 0 && status.st_gid == access->group;
    return fchown(fd, (uid_t)-1, access->group) == 0;
}

/* Writes the ACL, adapted to the owner and group that the file could be given. */
static bool give_list(int fd, const rdz_access *access, bool has_owner, bool has_group,
                      unsigned for_all)
{
    rdz_access adapted = *access;
    /* A colleague who rewrites a file must not lock its owner out. */
    if (!has_owner && access->owner != geteuid())
        grant_by_name(&adapted, NAMED_USER, access->owner, (access->mode & S_IRWXU) >> OWNER_SHIFT);
    if (!has_group && !name_old_group(&adapted, for_all))
        return false;
    return write_list(fd, &adapted);
}

bool rdz_access_give(int fd, const rdz_access *access)
{
    /* Only root may give a file away, but its owner may give it to any group of theirs. */
    bool has_owner = !access->keeps_ids && fchown(fd, access->owner, access->group) == 0;
    bool has_group = has_owner || give_group(fd, access);
    mode_t mode = rdz_access_least(access);
    unsigned for_all = group_bits(mode) & mode; /* the rights of both the group and the others */
    if (access->grant_count && give_list(fd, access, has_owner, has_group, for_all))
        return true;

    /* Plain permission bits must do. */
    if (!has_group)
        mode = with_rights(mode, for_all, for_all);
    /* The group's bits would become the mask of an inherited ACL, and let in all whom it names. */
    if (!remove_list(fd))
        mode = with_rights(mode, 0, 0);
    return fchmod(fd, mode) == 0;
}
