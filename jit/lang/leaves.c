#include "jit/lang/leaves.h"

#include "jit/lang/varying.h"

enum {
    MAX_VALUE_DEPTH = 32,
    MAX_VALUE_ITEMS = 1 << 22
};

typedef struct walk {
    machine *m;
    size_t visited;
    arena *memory;
    leaf_list *leaves;
} walk;

static bool walk_enter(walk *w, size_t count, int depth)
{
    w->visited += count;
    if (depth == MAX_VALUE_DEPTH || w->visited > MAX_VALUE_ITEMS)
        machine_fail(w->m, LZ_ERROR_LIMIT,
                     "tuples and lists that a loop or a function changes are at most %d deep, with "
                     "%d items in all",
                     MAX_VALUE_DEPTH, MAX_VALUE_ITEMS);
    return machine_is_fine(w->m);
}

static void *walk_allocate(const walk *w, size_t count, size_t size)
{
    void *memory = arena_allocate(w->memory, count, size);
    if (!memory)
        report_memory(&w->m->report);
    return memory;
}

value *list_allocate(machine *m, arena *memory, size_t count)
{
    size_t capacity = 2 * count + 4;
    list_room *room =
        walk_allocate(&(walk){m, .memory = memory}, 1, sizeof *room + capacity * sizeof(value));
    if (!room)
        return NULL;
    *room = (list_room){count, capacity};
    return (value *)(room + 1);
}

static void leaf_copy(walk *w, value *copy)
{
    if (copy->kind == VALUE_VARYING && copy->varying.facts) {
        facts *known = walk_allocate(w, 1, sizeof *known);
        if (known)
            *known = *copy->varying.facts;
        copy->varying.facts = known;
    }
    if (!list_push(w->leaves, copy))
        report_memory(&w->m->report);
}

static bool value_has_parts(const value *v)
{
    return value_has_items(v) || (v->kind == VALUE_FUNCTION && v->receiver);
}

/* The recursions below are as deep as MAX_VALUE_DEPTH. */

static void walk_copy(walk *w, value original, value *copy, int depth)
{
    bool is_method = original.kind == VALUE_FUNCTION;
    *copy = original;
    if (!value_has_parts(&original)) {
        leaf_copy(w, copy);
        return;
    }
    size_t count = is_method ? 1 : original.count;
    value *items = !walk_enter(w, count, depth) ? NULL
                   : original.has_room          ? list_allocate(w->m, w->memory, count)
                                                : walk_allocate(w, count, sizeof *items);
    for (size_t i = 0; items && i < count; i++)
        walk_copy(w, is_method ? *original.receiver : original.items[i], &items[i], depth + 1);
    if (!items)
        *copy = NO_VALUE;
    else if (is_method)
        copy->receiver = items;
    else
        copy->items = items;
}

void value_copy(machine *m, arena *memory, const value *original, value *copy, leaf_list *leaves)
{
    walk_copy(&(walk){m, 0, memory, leaves}, *original, copy, 0);
}

static bool walk_holds(walk *w, const value *v, uint64_t object, int depth)
{
    if (v->object == object)
        return true;
    if (v->kind == VALUE_FUNCTION && v->receiver)
        return v->receiver->object == object;
    if (!value_has_items(v) || !walk_enter(w, v->count, depth))
        return false;
    for (size_t i = 0; i < v->count; i++)
        if (walk_holds(w, &v->items[i], object, depth + 1))
            return true;
    return false;
}

bool value_holds(machine *m, const value *v, uint64_t object)
{
    return walk_holds(&(walk){.m = m}, v, object, 0);
}

bool values_nest_alike(const value *a, const value *b)
{
    if (!value_is_sequence(a) || a->kind != b->kind)
        return !value_has_parts(a) && !value_has_parts(b);
    bool alike = a->count == b->count;
    for (size_t i = 0; alike && i < a->count; i++)
        alike = values_nest_alike(&a->items[i], &b->items[i]);
    return alike;
}
