#include "compat/handles.h"

#include "compat/devices.h"

#include <pthread.h>
#include <stdlib.h>

/* From the top, a handle has a tag of 8 bits, then its generation and its slot. The tag is that of
 * no address, and differs between the two libraries, which a client may load side by side. */
enum {
    SLOT_BITS = 26,
    GENERATION_BITS = 30,
    TAG = 0x4c
};
_Static_assert(sizeof(void *) == sizeof(uint64_t), "a handle takes 64 bits");

typedef struct slot {
    handle_kind kind;
    uint32_t generation;
    uint32_t next_free; /* its index plus one, or 0 */
    handle_record record;
} slot;

static struct {
    pthread_mutex_t lock;
    slot *slots;
    uint32_t count, capacity, first_free;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *handle_of(const slot *s)
{
    uint64_t tag = (uint64_t)TAG + backend_is_cpu;
    uint64_t index = (uint64_t)(s - table.slots);
    return (void *)(uintptr_t)((tag << GENERATION_BITS | s->generation) << SLOT_BITS | index);
}

static slot *slot_find(const void *handle, handle_kind kind)
{
    uintptr_t index = (uintptr_t)handle % (1U << SLOT_BITS);
    slot *found = index < table.count ? &table.slots[index] : NULL;
    return found && found->kind == kind && handle_of(found) == handle ? found : NULL;
}

static slot *slot_take(void)
{
    if (table.first_free) {
        slot *reused = &table.slots[table.first_free - 1];
        table.first_free = reused->next_free;
        return reused;
    }
    if (table.count == table.capacity) {
        uint32_t capacity = table.capacity ? 2 * table.capacity : 256;
        slot *larger =
            capacity <= 1U << SLOT_BITS ? realloc(table.slots, capacity * sizeof(slot)) : NULL;
        if (!larger)
            return NULL;
        table.slots = larger;
        table.capacity = capacity;
    }
    table.slots[table.count].generation = 0;
    return &table.slots[table.count++];
}

void *handle_create(handle_kind kind, const handle_record *record)
{
    handles_lock();
    slot *fresh = slot_take();
    if (fresh) {
        fresh->kind = kind;
        fresh->record = *record;
    }
    void *handle = fresh ? handle_of(fresh) : NULL;
    handles_unlock();
    return handle;
}

handle_record *handle_lock(const void *handle, handle_kind kind)
{
    handles_lock();
    slot *found = slot_find(handle, kind);
    if (found)
        return &found->record;
    handles_unlock();
    return NULL;
}

void handles_lock(void)
{
    pthread_mutex_lock(&table.lock);
}

void handles_unlock(void)
{
    pthread_mutex_unlock(&table.lock);
}

bool handle_read(const void *handle, handle_kind kind, handle_record *record)
{
    const handle_record *found = handle_lock(handle, kind);
    if (found) {
        *record = *found;
        handles_unlock();
    }
    return found != NULL;
}

bool handle_destroy(const void *handle, handle_kind kind, handle_record *last)
{
    handles_lock();
    slot *found = slot_find(handle, kind);
    if (found) {
        *last = found->record;
        found->kind = HANDLE_FREE;
        /* A slot whose generations have run out is retired, so that no old handle comes back. */
        if (++found->generation < 1U << GENERATION_BITS) {
            found->next_free = table.first_free;
            table.first_free = (uint32_t)(found - table.slots) + 1;
        }
    }
    handles_unlock();
    return found != NULL;
}

void handles_visit_arrays(void (*visit)(array_record *record, void *state), void *state)
{
    handles_lock();
    for (uint32_t i = 0; i < table.count; i++)
        if (table.slots[i].kind == HANDLE_ARRAY)
            visit(&table.slots[i].record.array, state);
    handles_unlock();
}
