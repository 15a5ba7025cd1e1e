#include "cache/entry.h"

#include <inttypes.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define MAGIC "LZKERNEL"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    NUMBER_SIZE = 8,
    CHECKSUM_SIZE = sizeof(XXH128_canonical_t),
    FRAME_SIZE = NUMBER_SIZE + CHECKSUM_SIZE, /* what surrounds the binary */
    KEY_FIELDS = 5
};

static unsigned char *number_put(unsigned char *at, uint64_t number)
{
    for (int i = 0; i < NUMBER_SIZE; i++)
        at[i] = (unsigned char)(number >> (8 * i));
    return at + NUMBER_SIZE;
}

/* The length comes first, so that no two lists of fields have the same bytes. */
static unsigned char *field_put(unsigned char *at, const void *bytes, size_t length)
{
    at = number_put(at, length);
    if (length > 0)
        memcpy(at, bytes, length);
    return at + length;
}

static XXH128_canonical_t checksum_of(const unsigned char *bytes, size_t size)
{
    XXH128_canonical_t checksum;
    XXH128_canonicalFromHash(&checksum, XXH3_128bits(bytes, size));
    return checksum;
}

bool entry_make_head(const store_key *key, entry_head *head)
{
    const char *fields[KEY_FIELDS] = {key->platform, key->device, key->driver, key->options,
                                      key->source};
    size_t lengths[KEY_FIELDS];
    *head = (entry_head){.size = MAGIC_SIZE + NUMBER_SIZE};
    for (int i = 0; i < KEY_FIELDS; i++) {
        lengths[i] = fields[i] ? strnlen(fields[i], ENTRY_MAX_SIZE) : 0;
        head->size += NUMBER_SIZE + lengths[i];
    }
    if (head->size >= ENTRY_MAX_SIZE - FRAME_SIZE)
        return false;
    head->bytes = malloc(head->size);
    if (!head->bytes)
        return false;

    memcpy(head->bytes, MAGIC, MAGIC_SIZE);
    unsigned char *at = number_put(head->bytes + MAGIC_SIZE, ENTRY_FORMAT_VERSION);
    for (int i = 0; i < KEY_FIELDS; i++)
        at = field_put(at, fields[i], lengths[i]);

    XXH128_hash_t hash = XXH3_128bits(head->bytes, head->size);
    snprintf(head->file_name, sizeof head->file_name, "%016" PRIx64 "%016" PRIx64 ".lzk",
             hash.high64, hash.low64);
    return true;
}

unsigned char *entry_encode(const entry_head *head, const unsigned char *binary, size_t binary_size,
                            size_t *size)
{
    if (binary_size == 0 || binary_size > ENTRY_MAX_SIZE - FRAME_SIZE - head->size)
        return NULL;
    *size = head->size + FRAME_SIZE + binary_size;
    unsigned char *bytes = malloc(*size);
    if (!bytes)
        return NULL;
    memcpy(bytes, head->bytes, head->size);
    unsigned char *end = field_put(bytes + head->size, binary, binary_size);
    XXH128_canonical_t checksum = checksum_of(bytes, *size - CHECKSUM_SIZE);
    memcpy(end, checksum.digest, CHECKSUM_SIZE);
    return bytes;
}

const unsigned char *entry_find_binary(const entry_head *head, const unsigned char *bytes,
                                       size_t size, size_t *binary_size)
{
    /* The whole key is compared, so neither a renamed file nor a hash collision can mislead. */
    if (size <= head->size + FRAME_SIZE || memcmp(bytes, head->bytes, head->size) != 0)
        return NULL;
    size_t remaining = size - head->size - FRAME_SIZE;
    unsigned char length[NUMBER_SIZE];
    number_put(length, remaining);
    XXH128_canonical_t checksum = checksum_of(bytes, size - CHECKSUM_SIZE);
    if (memcmp(bytes + head->size, length, NUMBER_SIZE) != 0 ||
        memcmp(bytes + size - CHECKSUM_SIZE, checksum.digest, CHECKSUM_SIZE) != 0)
        return NULL;
    *binary_size = remaining;
    return bytes + head->size + NUMBER_SIZE;
}
