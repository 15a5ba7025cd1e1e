/* Members of Jansson's objects. Questions accept NULL and values of the wrong kind, and a failed
 * allocation is remembered in a flag, so code reads straight through and checks once. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* These give 0 or "" for a member that is missing, and 1 for true. */
double member_number(const json_t *object, const char *name);
uint64_t member_count(const json_t *object, const char *name);
const char *member_string(const json_t *object, const char *name);

/* Takes over the value, and returns it; or sets the flag and returns NULL. */
json_t *member_set(bool *failed, json_t *object, const char *name, json_t *value);

/* A number that is not finite becomes null. A string need not be UTF-8: see quote.h. */
void member_set_number(bool *failed, json_t *object, const char *name, double number);
void member_set_string(bool *failed, json_t *object, const char *name, const char *string);

/* Unlike json_dumpf, this gives each item of the first two levels one line, writes whole numbers
 * without a point, and is safe inside an HTML script. */
void document_write(FILE *stream, json_t *root);

/* Like json_array_foreach, but declares the item. */
#define EACH_ITEM(item, list)                   \
    for (size_t item##_at = 0; item##_at == 0;) \
        for (json_t * (item); ((item) = json_array_get(list, item##_at++));)

#endif
