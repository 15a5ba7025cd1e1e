/* ArrayFire's environment variables. As there, a wrong value is named and then ignored. */
#ifndef COMPAT_SETTINGS_H
#define COMPAT_SETTINGS_H

#include <stdbool.h>

enum {
    ANY_KIND = -1
};

/* Whether it is set to anything but 0. */
bool setting_is_on(const char *variable);

/* An lz_device_kind, or ANY_KIND. */
int setting_kind(const char *variable);

/* From 0 to count - 1, or else -1. */
int setting_number(const char *variable, int count);

void setting_ignore(const char *variable, const char *reason);

/* AF_SYNCHRONOUS_CALLS, which is read once. */
bool calls_are_synchronous(void);

#endif
