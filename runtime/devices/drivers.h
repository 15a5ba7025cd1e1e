/* Starting the drivers so that the host program does not notice, and what they take from it. */
#ifndef RUNTIME_DEVICES_DRIVERS_H
#define RUNTIME_DEVICES_DRIVERS_H

#include <stdbool.h>
#include <stddef.h>

#define POCL_PLATFORM "Portable Computing Language"

/* Runs a function that lists the devices, which starts the drivers the first time. It returns
 * whether PoCL is among them. Only one runs at a time. */
void drivers_enter(bool (*list)(void *data), void *data);

/* Whether no folder could be found for PoCL, which then offers no device. */
bool drivers_lack_folder(void);

/* Appends ", NAME=value" for each variable of the environment that changes the binaries of the
 * platform's driver; or their hash, if they do not fit. False when memory runs out. */
bool driver_settings_append(char *name, size_t size, const char *platform);

#endif
