/* JSON as a tree. Questions accept NULL and values of the wrong kind, and a failed allocation is
 * remembered by the document, so code reads straight through and checks once. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum json_kind {
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT
} json_kind;

typedef struct json {
    json_kind kind;
    char *name;    /* as a member of an object */
    double number; /* or 0 or 1 */
    char *string;
    struct json **items; /* of an array or an object */
    size_t count, capacity;
    struct json *made_before;
} json;

/* Owns values. Zero is empty. */
typedef struct json_document {
    json *latest;
    bool failed;
} json_document;

void json_document_free(json_document *owner);

/* The value of a terminated text. NULL if it is not JSON, with *stop at the offending byte. */
json *json_parse(json_document *owner, const char *text, const char **stop);

/* The first two levels have a line for each item. */
void json_write(FILE *stream, const json *value);

/* ---- Members ---- */

json *json_member(const json *object, const char *name);

/* These give 0 or "" for a member that is missing. */
double json_number(const json *object, const char *name);
uint64_t json_count(const json *object, const char *name);
const char *json_string(const json *object, const char *name);

/* A fresh value: the named member of an object, in place of any old one; or with no name the last
 * item of an array; or with no parent a root. */
json *json_add(json_document *owner, json *parent, const char *name, json_kind kind);
void json_set_number(json_document *owner, json *object, const char *name, double number);
void json_set_string(json_document *owner, json *object, const char *name, const char *string);

/* Makes a value of the same document the last item of an array. */
void json_append(json_document *owner, json *array, json *item);

#define EACH_ITEM(item, list)                                                           \
    for (json **item##_at = (list) ? (list)->items : NULL, *item = NULL;                \
         item##_at && item##_at < (list)->items + (list)->count && (item = *item##_at); \
         item##_at++)

#endif
