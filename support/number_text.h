/* Numbers in messages, whatever the locale. */
#ifndef SUPPORT_NUMBER_TEXT_H
#define SUPPORT_NUMBER_TEXT_H

typedef struct number_text {
    char text[32];
} number_text;

/* As "%g" writes it in the C locale. */
number_text number_spell(double number);

#endif
