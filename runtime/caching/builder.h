/* One builder process, as the library sees it. It is no child of the host's, so the host gets
 * neither a signal nor a status when it ends; and it holds none of the host's descriptors. */
#ifndef RUNTIME_CACHING_BUILDER_H
#define RUNTIME_CACHING_BUILDER_H

#include "cache/entry.h"
#include "runtime/caching/orders.h"
#include "runtime/context/context.h"

#include <sys/types.h>

/* The path of the program, to be freed: LAZULI_BUILDER, or the one that belongs to the shared
 * library. NULL if there is none. */
char *builder_locate(void);

/* Starts one that reads `orders`, which is closed here. Returns its process, or -1. */
pid_t builder_spawn(const runtime *cx, const char *path, builder_role role, int orders);

typedef struct builder {
    pid_t process;
    int socket;
} builder;

bool builder_start(builder *made, const runtime *cx, const char *path, builder_role role);

/* Is asked every few milliseconds whether to go on waiting. */
typedef struct patience {
    bool (*lasts)(struct patience *self);
} patience;

/* These return false if the builder has ended or patience has run out; it must then be left. The
 * entry is NULL if the builder could not make it. */
bool builder_order(const builder *b, const cache_entry *recipe, warming grids, patience *p);
bool builder_hear(const builder *b, cache_entry **stored, bool *saved, patience *p);

/* For one that has no order. */
bool builder_has_ended(const builder *b);

/* The processor time that it has had; UINT64_MAX if that is not known. */
uint64_t builder_time(const builder *b);

/* Three ways to part: it finishes its order alone; it drops its order; or, having none, it ends
 * and has cleared up when this returns. */
void builder_leave(builder *b);
void builder_stop(builder *b);
void builder_dismiss(builder *b);

#endif
