#include "cache/entry.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define MAGIC "LZKERNEL"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    START_SIZE = MAGIC_SIZE + NUMBER_SIZE
};

unsigned char *number_put(unsigned char *at, uint64_t number)
{
    for (int i = 0; i < NUMBER_SIZE; i++)
        at[i] = (unsigned char)(number >> (8 * i));
    return at + NUMBER_SIZE;
}

uint64_t number_get(const unsigned char *at)
{
    uint64_t number = 0;
    for (int i = 0; i < NUMBER_SIZE; i++)
        number |= (uint64_t)at[i] << (8 * i);
    return number;
}

static XXH128_canonical_t checksum_of(const unsigned char *bytes, size_t size)
{
    XXH128_canonical_t checksum;
    XXH128_canonicalFromHash(&checksum, XXH3_128bits(bytes, size - CHECKSUM_SIZE));
    return checksum;
}

void checksum_put(unsigned char *bytes, size_t size)
{
    XXH128_canonical_t checksum = checksum_of(bytes, size);
    memcpy(bytes + size - CHECKSUM_SIZE, checksum.digest, CHECKSUM_SIZE);
}

bool checksum_holds(const unsigned char *bytes, size_t size)
{
    XXH128_canonical_t checksum = checksum_of(bytes, size);
    return memcmp(bytes + size - CHECKSUM_SIZE, checksum.digest, CHECKSUM_SIZE) == 0;
}

/* ---- The layout ----
 *
 * One walk over the fields measures them, writes them or reads them. */

typedef struct cursor {
    enum {
        MEASURING,
        WRITING,
        READING
    } task;
    unsigned char *bytes;
    size_t at, end;
    bool failed;
} cursor;

static bool cursor_has(cursor *c, uint64_t size)
{
    c->failed |= size > c->end - c->at;
    return !c->failed;
}

static void number_pass(cursor *c, uint64_t *number)
{
    if (!cursor_has(c, NUMBER_SIZE))
        return;
    if (c->task == WRITING)
        number_put(c->bytes + c->at, *number);
    else if (c->task == READING)
        *number = number_get(c->bytes + c->at);
    c->at += NUMBER_SIZE;
}

/* The length comes first, so that no two lists of fields have the same bytes, and a zero last, so
 * that a text can be used where it lies. Returns where the field is from now on. */
static const void *field_pass(cursor *c, const void *field, size_t *size)
{
    uint64_t length = *size;
    number_pass(c, &length);
    if (!cursor_has(c, length) || !cursor_has(c, length + 1))
        return field;
    size_t start = c->at;
    *size = (size_t)length;
    c->at += *size + 1;
    if (c->task == MEASURING)
        return field;
    if (c->task == WRITING && length > 0)
        memcpy(c->bytes + start, field, *size);
    if (c->task == WRITING)
        c->bytes[c->at - 1] = 0;
    c->failed |= c->bytes[c->at - 1] != 0;
    return c->bytes + start;
}

static void text_pass(cursor *c, const char **text)
{
    size_t size = *text ? strlen(*text) : 0;
    *text = field_pass(c, *text, &size);
    /* With a zero inside, two keys would read as the same texts. */
    if (c->task == READING && !c->failed)
        c->failed = strlen(*text) != size;
}

/* Returns the size of the head. */
static size_t fields_pass(cursor *c, entry_fields *is)
{
    number_pass(c, &is->kind);
    number_pass(c, &is->math);
    text_pass(c, &is->platform);
    text_pass(c, &is->device);
    text_pass(c, &is->driver);
    text_pass(c, &is->options);
    text_pass(c, &is->name);
    text_pass(c, &is->launch);
    is->source = field_pass(c, is->source, &is->source_size);
    size_t head_size = c->at;
    number_pass(c, &is->warmed);
    text_pass(c, &is->target);
    text_pass(c, &is->version);
    is->binary = field_pass(c, is->binary, &is->binary_size);
    return head_size;
}

static cache_entry *entry_allocate(size_t size)
{
    cache_entry *e = malloc(sizeof *e + size);
    if (e) {
        atomic_init(&e->references, 1);
        e->is = (entry_fields){0};
        e->size = size;
    }
    return e;
}

static cache_entry *entry_name(cache_entry *e)
{
    XXH128_hash_t hash = XXH3_128bits(e->bytes, e->head_size);
    snprintf(e->key, sizeof e->key, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return e;
}

cache_entry *entry_create(const entry_fields *fields)
{
    entry_fields is = *fields;
    cursor c = {MEASURING, NULL, START_SIZE, ENTRY_MAX_SIZE - CHECKSUM_SIZE, false};
    fields_pass(&c, &is);
    cache_entry *e = c.failed ? NULL : entry_allocate(c.at + CHECKSUM_SIZE);
    if (!e)
        return NULL;
    memcpy(e->bytes, MAGIC, MAGIC_SIZE);
    number_put(e->bytes + MAGIC_SIZE, ENTRY_FORMAT_VERSION);
    c = (cursor){WRITING, e->bytes, START_SIZE, c.at, false};
    e->is = is;
    e->head_size = fields_pass(&c, &e->is);
    checksum_put(e->bytes, e->size);
    return entry_name(e);
}

static const char *frame_damage(const unsigned char *bytes, size_t size)
{
    if (size < START_SIZE + CHECKSUM_SIZE)
        return "it is cut short";
    if (size > ENTRY_MAX_SIZE || memcmp(bytes, MAGIC, MAGIC_SIZE) != 0)
        return "it is not an entry";
    if (number_get(bytes + MAGIC_SIZE) != ENTRY_FORMAT_VERSION)
        return "it is in another format";
    return checksum_holds(bytes, size) ? NULL : "its checksum is wrong";
}

cache_entry *entry_parse(const unsigned char *bytes, size_t size, const char **damage)
{
    *damage = frame_damage(bytes, size);
    cache_entry *e = *damage ? NULL : entry_allocate(size);
    if (!e)
        return NULL;
    cursor c = {READING, memcpy(e->bytes, bytes, size), START_SIZE, size - CHECKSUM_SIZE, false};
    e->head_size = fields_pass(&c, &e->is);
    if (!c.failed && c.at == c.end && e->is.kind <= ENTRY_BLOB)
        return entry_name(e);
    *damage = "its fields are malformed";
    free(e);
    return NULL;
}

cache_entry *entry_recipe(const cache_entry *kernel)
{
    entry_fields is = kernel->is;
    is.platform = is.device = is.driver = is.options = NULL;
    is.warmed = is.binary_size = 0;
    return entry_create(&is);
}

cache_entry *entry_retain(cache_entry *e)
{
    atomic_fetch_add(&e->references, 1);
    return e;
}

void entry_release(cache_entry *e)
{
    if (e && atomic_fetch_sub(&e->references, 1) == 1)
        free(e);
}

bool entries_match(const cache_entry *a, const cache_entry *b)
{
    return memcmp(a->key, b->key, KEY_DIGITS) == 0 && a->head_size == b->head_size &&
           memcmp(a->bytes, b->bytes, a->head_size) == 0;
}
