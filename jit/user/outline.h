/* The outline of a definition: all that libclang found in its text, kept in the cache and in
 * recordings so that no later process needs libclang. It is one line:
 *
 *     version 1; names half_of smooth; macros SCALE; fields; doubles 0;
 *     function smooth float32 12 x float32 k float32;
 *
 * Each function that can be called has its name, what it returns, its cost, and its parameters with
 * types. A text gets version 2 only if it needs one of these forms:
 *
 *     function polar void 42 x float32 y float32 *radius float32 *angle float32;
 *     function split struct parts { whole int32 rest float32 } 3 x float32;
 *
 * There `typedef` may stand for `struct`, and `helper` for `function` if another calls it. */
#ifndef JIT_USER_OUTLINE_H
#define JIT_USER_OUTLINE_H

#include "lazuli/define.h"

enum {
    OUTLINE_VERSION = 2
};
#define OUTLINE_BLOB "definition-1"

struct call;
struct definition;

/* A definition with copies of both texts, or NULL with the call failed. */
struct definition *outline_read(struct call *c, const char *code, const char *outline);

#endif
