/* Numbers as they are written. */
#include "interpreter/translator.h"
#include "support/plain_locale.h"

#include <fenv.h>

static vm_word float_bits(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

vm_word real_bits(lane_type lane, double number)
{
    vm_word bits;
    memcpy(&bits, &number, sizeof bits);
    return lane == LANE_FLOAT ? float_bits((float)number) : bits;
}

/* Whatever locale and rounding the host program has chosen. */
static c_value real_value(translator *t, const symbol *token)
{
    bool has_suffix = (token->text[token->length - 1] | 0x20) == 'f';
    lane_type lane = has_suffix || !t->limits->doubles ? LANE_FLOAT : LANE_DOUBLE;
    locale_loan locale = plain_locale_enter();
    int rounding = fegetround();
    char *end = NULL;
    fesetround(FE_TONEAREST);
    vm_word bits = lane == LANE_FLOAT ? float_bits(strtof(token->text, &end))
                                      : real_bits(lane, strtod(token->text, &end));
    fesetround(rounding);
    plain_locale_leave(locale);
    if (end + has_suffix != token->text + token->length)
        refuse(t, "the number %s", token->text);
    return constant_of(number_type(t, lane, 1), bits);
}

c_value literal_value(translator *t, const symbol *token)
{
    bool is_hexadecimal = token->text[0] == '0' && (token->text[1] | 0x20) == 'x';
    if (strpbrk(token->text, is_hexadecimal ? ".pP" : ".eE"))
        return real_value(t, token);
    char *suffix = NULL;
    vm_word number = strtoull(token->text, &suffix, 0);
    if (suffix[strspn(suffix, "uUlL")] != '\0')
        refuse(t, "the literal %s", token->text);
    bool is_unsigned = strpbrk(suffix, "uU") != NULL, is_decimal = token->text[0] != '0';
    lane_type lane = strpbrk(suffix, "lL") ? LANE_LONG : LANE_INT;
    while (lane < LANE_ULONG && (number > integer_greatest(lane) ||
                                 (lane_is_signed(lane) ? is_unsigned : is_decimal && !is_unsigned)))
        lane++;
    return constant_of(number_type(t, lane, 1), number);
}
