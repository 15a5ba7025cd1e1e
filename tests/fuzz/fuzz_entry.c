/* Entries of the cache, as they are and with the checksum put right. An accepted entry must be the
 * very bytes that its fields give. */
#include "cache/entry.h"
#include "tests/fuzz/fuzzer.h"

static void entry_try(const unsigned char *bytes, size_t size)
{
    const char *damage = NULL;
    cache_entry *read = entry_parse(bytes, size, &damage);
    REQUIRE(!read != !damage);
    if (!read)
        return;
    cache_entry *written = entry_create(&read->is), *recipe = entry_recipe(read);
    REQUIRE(written && recipe && entries_match(read, written));
    REQUIRE(written->size == size && memcmp(written->bytes, bytes, size) == 0);
    entry_release(recipe);
    entry_release(written);
    entry_release(read);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_try_repaired(data, size, entry_try, checksum_put);
    return 0;
}
