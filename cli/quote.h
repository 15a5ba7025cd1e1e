/* Text as JSON. */
#ifndef CLI_QUOTE_H
#define CLI_QUOTE_H

#include <stdio.h>

/* Writes a string in quotes. UTF-8 passes through and any other byte is taken for Latin-1, so the
 * result is valid whatever a driver or a file is called. It is also safe inside an HTML script. */
void string_quote(FILE *stream, const char *text);

/* The same for the start of a terminated text, which ends between two characters. */
void bytes_quote(FILE *stream, const char *text, size_t length);

#endif
