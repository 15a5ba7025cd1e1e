#include "support/trust.h"

#include <grp.h>
#include <pwd.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* Debian and Ubuntu give each user a group of their own, and may let it write every new folder. */
static bool group_is_personal(gid_t id)
{
    char user_strings[2048], group_strings[2048];
    struct passwd user_fields, *user = NULL;
    struct group group_fields, *group = NULL;
    getpwuid_r(geteuid(), &user_fields, user_strings, sizeof user_strings, &user);
    getgrgid_r(id, &group_fields, group_strings, sizeof group_strings, &group);
    return user && group && user->pw_gid == id && strcmp(user->pw_name, group->gr_name) == 0 &&
           !group->gr_mem[0];
}

/* Root could run anything as this user anyway, and may have warmed a cache for all. */
const char *status_refusal(const struct stat *status)
{
    if (status->st_uid != geteuid() && status->st_uid != 0)
        return "another user owns it";
    if (status->st_mode & S_IWOTH)
        return "other users can write it";
    if (status->st_mode & S_IWGRP && !group_is_personal(status->st_gid))
        return "other users in its group can write it";
    return NULL;
}
