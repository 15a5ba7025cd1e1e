#include "cli/units.h"

#include <stdio.h>

enum {
    UNIT_COUNT = 7
};

static spelling amount_spell(double amount, double step, const char *const units[UNIT_COUNT])
{
    int unit = 0;
    for (; amount >= step - 0.5 && unit + 1 < UNIT_COUNT; unit++)
        amount /= step;
    spelling spelt;
    snprintf(spelt.text, sizeof spelt.text, amount >= 999.5 ? "%.4g%s" : "%.3g%s", amount,
             units[unit]);
    return spelt;
}

spelling bytes_spell(uint64_t bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    return amount_spell((double)bytes, 1024, units);
}

spelling count_spell(double count)
{
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    return amount_spell(count, 1000, units);
}
