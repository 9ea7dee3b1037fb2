/* Who may use a file: its owner, group, permission bits and access control list.
 *
 * With a list, the permission bits mislead in both directions. The group's bits are only a mask,
 * so the group may have less than they show. And the list may shut a user out of what the bits give
 * to all others. Only Linux's POSIX lists are read; elsewhere the bits are all that is seen. */
#ifndef RDZ_SYS_ACCESS_H
#define RDZ_SYS_ACCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

enum {
    RDZ_MAX_GRANTS = 512 /* more than ext4 can store */
};

/* One entry of a list. */
typedef struct {
    uint16_t tag;    /* whom it concerns: the owner, a named user, and so on */
    uint16_t rights; /* as S_IROTH, S_IWOTH and S_IXOTH */
    uint32_t id;     /* of a named user or group */
} rdz_grant;

typedef struct {
    mode_t mode;    /* the nine permission bits, and for a folder its sticky and setgid bits */
    uid_t owner;    /* -1 for none in particular */
    gid_t group;    /* the same */
    bool keeps_ids; /* for giving: change neither, and only compare the file's group with that */
    bool list_unreadable;
    unsigned grant_count; /* 0 if the file has no list */
    rdz_grant grants[RDZ_MAX_GRANTS];
} rdz_access;

/* Each takes the status that the caller already has of the file. Both keep errno. */
void rdz_access_of_file(int fd, const struct stat *status, rdz_access *access);
void rdz_access_of_path(const char *path, const struct stat *status, rdz_access *access);

/* Permission bits that open the file to nobody whom the list keeps out. */
mode_t rdz_access_least(const rdz_access *access);
/* Permission bits that open it to everybody whom the list lets in. */
mode_t rdz_access_most(const rdz_access *access);

/* Whether everybody who may read `audience` is sure to have a right, such as S_IROTH, here. */
bool rdz_access_admits(const rdz_access *access, mode_t right, const rdz_access *audience);

/* Takes these permission bits away. A list cannot say that, so it is reduced to bits first. */
void rdz_access_withhold(rdz_access *access, mode_t bits);

/* Gives a private file this owner, group, permissions and list, in place of any list that it got
 * from its folder. Where our rights or the file system forbid a step, the file ends up more private
 * and never less. False, with errno set, if it could not be given any permissions. */
bool rdz_access_give(int fd, const rdz_access *access);

#endif
