#define _GNU_SOURCE /* NOLINT: for memfd_create */
#include "runtime/caching/will.h"

#include "runtime/caching/orders.h"
#include "support/descriptor.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_BEQUESTS = 256
};

static size_t will_find(const will *w, const cache_entry *recipe)
{
    size_t place = 0;
    while (place < w->count && !entries_match(w->items[place], recipe))
        place++;
    return place;
}

void will_add(will *w, cache_entry *recipe)
{
    if (w->count < MOST_BEQUESTS && will_find(w, recipe) == w->count && list_push(w, recipe))
        entry_retain(recipe);
}

void will_strike(will *w, const cache_entry *recipe)
{
    size_t place = will_find(w, recipe);
    if (place == w->count)
        return;
    entry_release(w->items[place]);
    for (w->count--; place < w->count; place++)
        w->items[place] = w->items[place + 1];
}

int will_write_out(will *w)
{
    int file = w->count > 0 ? memfd_create("lazuli-orders", MFD_CLOEXEC) : -1;
    bool written = file >= 0;
    for (size_t i = 0; i < w->count; i++) {
        order_heading heading = {.warming = WARM_ALL, .size = w->items[i]->size};
        written = written && descriptor_write(file, &heading, sizeof heading) &&
                  descriptor_write(file, w->items[i]->bytes, w->items[i]->size);
        entry_release(w->items[i]);
    }
    list_free(w);
    /* An heir does the orders that are whole. */
    if (file >= 0)
        lseek(file, 0, SEEK_SET);
    return file;
}
