#include "compat/settings.h"

#include "support/environment.h"

#include <lazuli/devices.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool setting_is_on(const char *variable)
{
    const char *value = environment_get(variable);
    return value && strcmp(value, "0") != 0;
}

void setting_ignore(const char *variable, const char *reason)
{
    fprintf(stderr, "lazuli: %s=%s is ignored: %s\n", variable, environment_get(variable), reason);
}

int setting_kind(const char *variable)
{
    static const char *const names[] = {
        [LZ_DEVICE_CPU] = "CPU", [LZ_DEVICE_GPU] = "GPU", [LZ_DEVICE_ACCELERATOR] = "ACC"};
    const char *value = environment_get(variable);
    if (!value || strcasecmp(value, "ALL") == 0)
        return ANY_KIND;
    for (int kind = 0; kind <= LZ_DEVICE_ACCELERATOR; kind++)
        if (strcasecmp(value, names[kind]) == 0)
            return kind;
    setting_ignore(variable, "it is not CPU, GPU, ACC or ALL");
    return ANY_KIND;
}

int setting_number(const char *variable, int count)
{
    const char *value = environment_get(variable);
    if (!value)
        return -1;
    char *end = NULL;
    long number = strtol(value, &end, 10);
    if (!*end && number >= 0 && number < count)
        return (int)number;
    setting_ignore(variable, "af_info lists no such number");
    return -1;
}

static bool synchronous;

static void synchronous_read(void)
{
    synchronous = setting_is_on("AF_SYNCHRONOUS_CALLS");
}

bool calls_are_synchronous(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, synchronous_read);
    return synchronous;
}
