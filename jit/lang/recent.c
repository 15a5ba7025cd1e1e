#include "jit/lang/recent.h"

#include "jit/graph/context.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <xxhash.h>

enum {
    RECENT_PROGRAMS = 256,
    RECENT_BYTES = 1 << 20 /* of text; the newest program stays whatever its size */
};

typedef struct recent {
    pthread_mutex_t lock;
    size_t count, bytes;
    shared_program *items[RECENT_PROGRAMS]; /* the one used last comes first */
} recent;

void recent_release(shared_program *shared)
{
    if (atomic_fetch_sub(&shared->references, 1) == 1) {
        lz_program_free(shared->program);
        free(shared);
    }
}

static void *recent_create(void)
{
    recent *list = calloc(1, sizeof *list);
    if (list && pthread_mutex_init(&list->lock, NULL) == 0)
        return list;
    free(list);
    return NULL;
}

static void recent_drop_oldest(recent *list)
{
    shared_program *oldest = list->items[--list->count];
    list->bytes -= oldest->program->source.length;
    recent_release(oldest);
}

static void recent_destroy(void *attachment)
{
    recent *list = attachment;
    while (list->count > 0)
        recent_drop_oldest(list);
    pthread_mutex_destroy(&list->lock);
    free(list);
}

/* Puts the program first, in place of the entry at `vacant`, and gives the caller a reference. */
static void recent_promote(recent *list, size_t vacant, shared_program *shared)
{
    memmove(list->items + 1, list->items, vacant * sizeof(shared_program *));
    list->items[0] = shared;
    atomic_fetch_add(&shared->references, 1);
}

static shared_program *recent_find(recent *list, uint64_t hash, const char *code)
{
    shared_program *found = NULL;
    pthread_mutex_lock(&list->lock);
    for (size_t i = 0; i < list->count && !found; i++) {
        if (list->items[i]->hash == hash &&
            strcmp(list->items[i]->program->source.bytes, code) == 0) {
            found = list->items[i];
            recent_promote(list, i, found);
        }
    }
    pthread_mutex_unlock(&list->lock);
    return found;
}

static void recent_add(recent *list, shared_program *shared)
{
    pthread_mutex_lock(&list->lock);
    list->bytes += shared->program->source.length;
    while (list->count == RECENT_PROGRAMS || (list->count > 0 && list->bytes > RECENT_BYTES))
        recent_drop_oldest(list);
    recent_promote(list, list->count++, shared);
    pthread_mutex_unlock(&list->lock);
}

/* The list may be NULL. */
static shared_program *recent_find_or_parse(recent *list, reporter *report, const char *code)
{
    size_t length = strlen(code);
    uint64_t hash = XXH3_64bits(code, length);
    shared_program *shared = list ? recent_find(list, hash, code) : NULL;
    if (shared)
        return shared;
    lz_program *program = program_parse(report, NULL, code, length);
    shared = program ? malloc(sizeof *shared) : NULL;
    if (!shared) {
        lz_program_free(program);
        report_memory(report);
        return NULL;
    }
    atomic_init(&shared->references, 1);
    shared->program = program;
    shared->hash = hash;
    if (list)
        recent_add(list, shared);
    return shared;
}

shared_program *recent_acquire(lz_context *context, reporter *report, const char *code)
{
    recent *list = context_attachment(context, recent_create, recent_destroy);
    shared_program *shared = recent_find_or_parse(list, report, code);
    if (list)
        context_attachment_return(context);
    return shared;
}
