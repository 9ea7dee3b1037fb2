/* Who may use a file: its owner, group, permission bits and access control list (ACL).
 *
 * A copy of a print must be open to nobody who could not read the original. Copying the permission
 * bits is not enough, because on a file with an ACL they mislead in two ways. The group's bits are
 * then only a mask, so the group may have fewer rights than they show. And the ACL may deny a named
 * user what the bits give to all others.
 *
 * Only Linux's POSIX ACLs are read. On other systems this file sees the bits alone. */
#ifndef RDZ_SYS_ACCESS_H
#define RDZ_SYS_ACCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

enum {
    RDZ_MAX_GRANTS = 512 /* more than ext4 can store */
};

/* One entry of an ACL. */
typedef struct {
    uint16_t tag;    /* whom it concerns: the owner, a named user, and so on */
    uint16_t rights; /* as S_IROTH, S_IWOTH and S_IXOTH */
    uint32_t id;     /* of a named user or group */
} rdz_grant;

typedef struct {
    mode_t mode; /* the nine permission bits, and for a folder its sticky and setgid bits */
    uid_t owner; /* -1 for none in particular */
    gid_t group; /* -1 for none in particular */
    /* Tells rdz_access_give to leave the file's owner and group alone. The group's rights then
     * apply only if the file belongs to `group` already. */
    bool keeps_ids;
    bool list_unreadable; /* the file may have an ACL, so assume the worst of it */
    unsigned grant_count; /* 0 if the file has no ACL */
    rdz_grant grants[RDZ_MAX_GRANTS];
} rdz_access;

/* Both complete a status that the caller has taken by reading the ACL. Both keep errno. */
void rdz_access_of_file(int fd, const struct stat *status, rdz_access *access);
void rdz_access_of_path(const char *path, const struct stat *status, rdz_access *access);

/* Plain permission bits cannot express an ACL, but they can bound it. The lower bound lets in
 * nobody whom the ACL keeps out, and the upper bound lets in everybody whom the ACL lets in. */
mode_t rdz_access_least(const rdz_access *access);
mode_t rdz_access_most(const rdz_access *access);

/* Whether `access` is sure to grant `right` (S_IROTH or S_IXOTH) to everybody who may read a file
 * with the access `audience`. */
bool rdz_access_admits(const rdz_access *access, mode_t right, const rdz_access *audience);

/* Takes these permission bits away. Unless they are 0, an ACL is first reduced to its lower bound.
 */
void rdz_access_withhold(rdz_access *access, mode_t bits);

/* Applies the access to a file that is private so far, and replaces any ACL that it inherited from
 * its folder. Where our rights or the file system forbid a step, the file ends up more private than
 * asked, never less. Returns false, with errno set, if no permissions could be set at all. */
bool rdz_access_give(int fd, const rdz_access *access);

#endif
