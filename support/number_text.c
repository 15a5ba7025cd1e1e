#include "support/number_text.h"

#include "support/plain_locale.h"

#include <stdio.h>

number_text number_spell(double number)
{
    number_text spelt;
    locale_loan locale = plain_locale_enter();
    (void)snprintf(spelt.text, sizeof spelt.text, "%g", number);
    plain_locale_leave(locale);
    return spelt;
}
