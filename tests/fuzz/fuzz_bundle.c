/* Bundles, as they are and with every checksum put right. An accepted bundle must read back as
 * itself once it is written. */
#include "cache/bundle.h"
#include "tests/fuzz/fuzzer.h"

static void checksums_repair(unsigned char *bytes, size_t size)
{
    size_t end = size - CHECKSUM_SIZE;
    for (size_t at = BUNDLE_START_SIZE; at + NUMBER_SIZE <= end;) {
        uint64_t length = number_get(bytes + at);
        at += NUMBER_SIZE;
        if (length < CHECKSUM_SIZE || length > end - at)
            break;
        checksum_put(bytes + at, length);
        at += length;
    }
    checksum_put(bytes, size);
}

static void bundle_try(const unsigned char *bytes, size_t size)
{
    lz_bundle *read = lz_bundle_from_memory(bytes, size);
    if (!read) {
        REQUIRE(lz_last_status() == LZ_ERROR_FILE);
        return;
    }
    size_t first_size = 0, second_size = 0;
    const void *first = lz_bundle_bytes(read, &first_size);
    lz_bundle *again = lz_bundle_from_memory(first, first_size);
    REQUIRE(again && lz_bundle_merge(again, read) == LZ_OK);
    const void *second = lz_bundle_bytes(again, &second_size);
    REQUIRE(first_size == second_size && memcmp(first, second, first_size) == 0);
    for (size_t i = 0; i < lz_bundle_count(read); i++)
        REQUIRE(strlen(lz_bundle_name(read, i)) + strlen(lz_bundle_source(read, i)) < size);
    lz_bundle_free(again);
    lz_bundle_free(read);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input_try_repaired(data, size, bundle_try, checksums_repair);
    return 0;
}
