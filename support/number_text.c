#include "support/number_text.h"

#include <locale.h>
#include <stdio.h>

number_text number_spell(double number)
{
    number_text spelt;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), before = uselocale(plain);
    (void)snprintf(spelt.text, sizeof spelt.text, "%g", number);
    uselocale(before);
    if (plain)
        freelocale(plain);
    return spelt;
}
