/* The C locale for one thread and a short while, so that numbers are read and written alike
 * whatever the host program has chosen. */
#ifndef SUPPORT_PLAIN_LOCALE_H
#define SUPPORT_PLAIN_LOCALE_H

#include <locale.h>

typedef struct locale_loan {
    locale_t plain; /* null if memory ran out, and then nothing has changed */
    locale_t before;
} locale_loan;

static inline locale_loan plain_locale_enter(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (locale_loan){plain, uselocale(plain)};
}

static inline void plain_locale_leave(locale_loan loan)
{
    uselocale(loan.before);
    if (loan.plain)
        freelocale(loan.plain);
}

#endif
