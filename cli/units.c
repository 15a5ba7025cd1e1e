#include "cli/units.h"

#include <stdio.h>
#include <time.h>

const char *const math_names[] = {"default", "strict", "fast", NULL};

spelling bytes_spell(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1023.5 && unit + 1 < sizeof units / sizeof *units; unit++)
        amount /= 1024;
    spelling spelt;
    snprintf(spelt.text, sizeof spelt.text, amount >= 999.5 ? "%.4g %s" : "%.3g %s", amount,
             units[unit]);
    return spelt;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
