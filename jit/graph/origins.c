#include "jit/graph/origins.h"

#include <string.h>

enum {
    MOST_BYTES = 8 << 20
};

uint32_t origin_number(origin_table *origins, lz_site site, const char *operation)
{
    text *key = &origins->key;
    size_t site_size = site ? strlen(site) + 1 : 1;
    text_clear(key);
    text_append(key, site ? site : "", site_size);
    text_put(key, operation);
    if (key->failed) {
        text_free(key);
        return 0;
    }
    const origin *known = (origin *)table_find(&origins->known, key->bytes, key->length);
    if (known)
        return known->number;
    size_t size = sizeof(origin) + key->length + 1;
    origin *fresh = origins->bytes + size <= MOST_BYTES ? malloc(size) : NULL;
    if (!fresh || !list_push(&origins->numbered, fresh)) {
        free(fresh);
        return 0;
    }
    origins->bytes += size;
    fresh->site = memcpy(fresh + 1, key->bytes, key->length + 1);
    fresh->operation = fresh->site + site_size;
    fresh->number = (uint32_t)origins->numbered.count;
    table_add(&origins->known, &fresh->link, fresh->site, key->length);
    return fresh->number;
}

const origin *origin_at(const origin_table *origins, uint32_t number)
{
    static const origin unknown = {.site = "", .operation = ""};
    return number > 0 ? origins->numbered.items[number - 1] : &unknown;
}

uint32_t origin_serial(origin_table *origins, node *n)
{
    while (n->origin == 0)
        n->origin = ++origins->serials;
    return n->origin;
}

void origin_name_buffer(origin_table *origins, node *n, const char *name)
{
    if (n->kind != NODE_BUFFER)
        return;
    size_t place = origin_serial(origins, n) % NAMED_BUFFERS;
    origins->names[place].serial = n->origin;
    origins->names[place].origin = origin_number(origins, NULL, name);
}

const char *origin_buffer_name(const origin_table *origins, const node *n)
{
    size_t place = n->origin % NAMED_BUFFERS;
    uint32_t name = origins->names[place].origin;
    bool known = n->kind == NODE_BUFFER && origins->names[place].serial == n->origin && name > 0;
    return known ? origin_at(origins, name)->operation : NULL;
}

void origins_free(origin_table *origins)
{
    for (size_t i = 0; i < origins->numbered.count; i++)
        free(origins->numbered.items[i]);
    list_free(&origins->numbered);
    text_free(&origins->key);
}
