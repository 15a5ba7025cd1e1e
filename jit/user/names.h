/* The names that the user has added to a context's language. */
#ifndef JIT_USER_NAMES_H
#define JIT_USER_NAMES_H

#include "jit/user/routines.h"

typedef struct registered_name {
    table_link link;       /* its key is the name, which the signature starts with */
    lz_function *function; /* NULL for what only stands before a dot */
    void *data;
    const user_function *defined; /* if it came from lz_define */
    char signature[];
} registered_name;

/* Adds or replaces the name of a valid signature, and adds those before its dots. */
bool names_add(call *c, const char *signature, lz_function *function, void *data,
               const user_function *defined);

/* Valid while the graph stays locked. The graph may be NULL. */
const registered_name *names_find(const graph *g, const char *name, size_t length);

#endif
