/* What the tests of the store and its formats share: one sample entry, and a store to put it in. */
#ifndef TESTS_HELPERS_SUPPORT_STORE_H
#define TESTS_HELPERS_SUPPORT_STORE_H

#include "cache/bundle.h"
#include "cache/store.h"
#include "tests/helpers/support_scratch.h"

#include <limits.h>

#define SAMPLE_NAME "04644fd218f22e22a0423d36cc565c32.lzk"
#define ENTRY "cache/" SAMPLE_NAME
#define SOURCE "kernel void nothing(void) {}\n"
#define ROOMY ((uint64_t)1 << 30)

typedef struct contents {
    unsigned char bytes[1024];
    size_t size;
} contents;

extern const entry_fields key;
extern const unsigned char binary[8];

/* That key and binary in format 1, once sample_load has set up the group. */
extern contents sample, bundle_sample;
int sample_load(void **state);

/* Each test works in the folder `scratch`, with `cache` open on "cache" there. */
extern char scratch[PATH_MAX];
extern store *cache;
int store_setup(void **state);
int store_teardown(void **state);
#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, store_setup, store_teardown)

contents contents_get(const char *path);
void contents_put(const char *path, const unsigned char *bytes, size_t size);

cache_entry *entry_with(entry_fields is, const void *bytes, size_t size);
bool saves_as(store *to, const entry_fields *is, const void *bytes, size_t size);
bool saves(store *to);
cache_entry *loaded(const store *from, const entry_fields *wanted);

/* Whether the store has the entry, whose binary must then be the sample's. */
bool hits(const store *from, const entry_fields *wanted);

#endif
