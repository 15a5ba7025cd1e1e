#include "jit/graph/origins.h"

#include <string.h>
#include <time.h>

enum {
    MOST_BYTES = 8 << 20,
    EXCERPT_BYTES = 400
};

static _Thread_local struct {
    lz_site site;
    const char *program;
    size_t offset;
} pointed;

void origin_point_into(lz_site site, const char *program, size_t offset)
{
    pointed.site = site;
    pointed.program = program;
    pointed.offset = offset;
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r' || byte == '\0';
}

/* A site is shared by all the texts that one call runs, so the latest has the word. Of a long line,
 * this is the part around the place. */
static void excerpt_renew(origin_table *origins, origin *made)
{
    const char *place = pointed.program + pointed.offset, *start = place, *end = place;
    while (start > pointed.program && !ends_line(start[-1]) && place - start < EXCERPT_BYTES / 2)
        start--;
    while (!ends_line(*end) && end - start < EXCERPT_BYTES)
        end++;
    size_t length = (size_t)(end - start), before = made->excerpt ? strlen(made->excerpt) : 0;
    if (length == before && (length == 0 || memcmp(made->excerpt, start, length) == 0))
        return;
    free(made->excerpt);
    made->excerpt = origins->bytes < MOST_BYTES ? strndup(start, length) : NULL;
    origins->bytes += (made->excerpt ? length : 0) - before;
}

static origin *origin_intern(origin_table *origins, lz_site site, const char *operation)
{
    text *key = &origins->key;
    size_t site_size = site ? strlen(site) + 1 : 1;
    text_clear(key);
    text_append(key, site ? site : "", site_size);
    text_put(key, operation);
    if (key->failed) {
        text_free(key);
        return NULL;
    }
    origin *known = (origin *)table_find(&origins->known, key->bytes, key->length);
    if (known)
        return known;
    size_t size = sizeof(origin) + key->length + 1;
    origin *fresh = origins->bytes + size <= MOST_BYTES ? malloc(size) : NULL;
    if (!fresh || !list_push(&origins->numbered, fresh)) {
        free(fresh);
        return NULL;
    }
    origins->bytes += size;
    fresh->site = memcpy(fresh + 1, key->bytes, key->length + 1);
    fresh->operation = fresh->site + site_size;
    fresh->excerpt = NULL;
    fresh->number = (uint32_t)origins->numbered.count;
    table_add(&origins->known, &fresh->link, fresh->site, key->length);
    return fresh;
}

uint32_t origin_number(origin_table *origins, lz_site site, const char *operation)
{
    origin *found = origin_intern(origins, site, operation);
    if (found && site == pointed.site && pointed.program)
        excerpt_renew(origins, found);
    return found ? found->number : 0;
}

uint32_t origin_of_new_node(origin_table *origins, lz_site site, const char *operation)
{
    struct timespec now;
    if (origins->first_made == 0 && clock_gettime(CLOCK_MONOTONIC, &now) == 0)
        origins->first_made = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
    return origin_number(origins, site, operation);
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
    for (size_t i = 0; i < origins->numbered.count; i++) {
        free(origins->numbered.items[i]->excerpt);
        free(origins->numbered.items[i]);
    }
    list_free(&origins->numbered);
    text_free(&origins->key);
}
