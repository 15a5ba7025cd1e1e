/* The bytes of entries and bundles. */
#include "tests/helpers/support_store.h"

#include <sys/stat.h>
#include <unistd.h>

static mode_t mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 0777;
}

/* ---- Entries ---- */

TEST(saves_privately_and_loads)
{
    assert_false(hits(cache, &key));
    assert_int_equal(files_in("."), 0);
    assert_true(saves(cache));
    assert_true(hits(cache, &key));
    assert_int_equal(files_in("cache"), 1);
    assert_int_equal(mode_of("cache"), 0700);
    assert_int_equal(mode_of(ENTRY), 0644);
}

TEST(writes_and_reads_format_1)
{
    assert_true(saves(cache));
    contents written = contents_get(ENTRY);
    assert_int_equal(written.size, sample.size);
    assert_memory_equal(written.bytes, sample.bytes, sample.size);
    contents_put(ENTRY, sample.bytes, sample.size);
    assert_true(hits(cache, &key));
}

TEST(every_field_is_in_the_key)
{
    entry_fields others[] = {key, key, key, key, key, key, key, key, key, key};
    others[0].source = "kernel void nothing(void) { }";
    others[1].options = NULL;
    others[2].platform = "B platform";
    others[3].device = "B device";
    others[4].driver = "1.1";
    others[5].device = "A device1"; /* the same characters, split elsewhere */
    others[5].driver = ".0";
    others[6].name = "something";
    others[7].launch = "2,1,1";
    others[8].math = LZ_MATH_FAST;
    others[9].kind = ENTRY_BLOB;
    assert_true(saves(cache));
    for (int i = 0; i < 10; i++) {
        assert_false(hits(cache, &others[i]));
        assert_true(saves_as(cache, &others[i], binary, sizeof binary));
    }
    assert_int_equal(files_in("cache"), 11);
}

TEST(every_truncation_and_extension_misses)
{
    assert_true(saves(cache));
    for (size_t size = 0; size < sample.size + 32; size++) {
        contents_put(ENTRY, sample.bytes, size);
        assert_int_equal(hits(cache, &key), size == sample.size);
    }
}

TEST(every_bit_flip_misses)
{
    assert_true(saves(cache));
    for (size_t bit = 0; bit < 8 * sample.size; bit++) {
        contents damaged = sample;
        damaged.bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        contents_put(ENTRY, damaged.bytes, damaged.size);
        assert_false(hits(cache, &key));
    }
    assert_true(saves(cache));
    assert_true(hits(cache, &key));
}

TEST(an_intact_entry_of_another_key_or_format_misses)
{
    assert_true(saves(cache));
    /* The low byte of the version, and the first of the platform's name. */
    const size_t offsets[] = {8, 40};
    for (int i = 0; i < 2; i++) {
        contents foreign = sample;
        foreign.bytes[offsets[i]]++;
        checksum_put(foreign.bytes, foreign.size);
        contents_put(ENTRY, foreign.bytes, foreign.size);
        assert_false(hits(cache, &key));
    }
}

TEST(sizes_are_bounded)
{
    assert_null(entry_with(key, binary, ENTRY_MAX_SIZE));
    assert_null(entry_with(key, binary, SIZE_MAX));
    assert_true(saves(cache));
    assert_int_equal(truncate(ENTRY, (off_t)1 << 36), 0);
    assert_false(hits(cache, &key));
}

/* ---- Bundles ---- */

static bool decodes(const unsigned char *bytes, size_t size)
{
    lz_bundle bundle = {0};
    const char *damage = NULL;
    bool decoded = bundle_decode(&bundle, bytes, size, &damage);
    assert_true(decoded == !damage);
    bundle_clear(&bundle);
    return decoded;
}

TEST(writes_and_reads_bundle_format_1)
{
    lz_bundle *made = lz_bundle_new();
    cache_entry *e = entry_with(key, binary, sizeof binary);
    assert_true(bundle_put(made, e) && bundle_put(made, e));
    assert_int_equal(lz_bundle_save(made, "sample.lzb"), LZ_OK);
    contents written = contents_get("sample.lzb");
    assert_int_equal(written.size, bundle_sample.size);
    assert_memory_equal(written.bytes, bundle_sample.bytes, written.size);

    lz_bundle *read = lz_bundle_from_memory(bundle_sample.bytes, bundle_sample.size);
    assert_int_equal(lz_bundle_count(read), 1);
    assert_string_equal(lz_bundle_name(read, 0), "nothing");
    assert_string_equal(lz_bundle_source(read, 0), SOURCE);
    assert_null(lz_bundle_source(read, 1));
    assert_memory_equal(set_find(&read->binaries, e)->is.binary, binary, sizeof binary);
    entry_release(e);
    lz_bundle_free(read);
    lz_bundle_free(made);
}

TEST(every_truncated_or_flipped_bundle_is_refused)
{
    for (size_t size = 0; size < bundle_sample.size + 32; size++)
        assert_int_equal(decodes(bundle_sample.bytes, size), size == bundle_sample.size);
    for (size_t bit = 0; bit < 8 * bundle_sample.size; bit++) {
        contents damaged = bundle_sample;
        damaged.bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        assert_false(decodes(damaged.bytes, damaged.size));
        /* The layout is checked for itself too. */
        checksum_put(damaged.bytes, damaged.size);
        assert_int_equal(decodes(damaged.bytes, damaged.size),
                         bit / 8 >= damaged.size - CHECKSUM_SIZE);
    }
}

TEST(lengths_are_checked_behind_the_checksum)
{
    size_t refused = 0;
    for (size_t at = 0; at < sample.size - CHECKSUM_SIZE; at++) {
        contents odd = sample;
        const char *damage = NULL;
        odd.bytes[at] ^= 0x81;
        checksum_put(odd.bytes, odd.size);
        cache_entry *e = entry_parse(odd.bytes, odd.size, &damage);
        assert_true(e ? e->is.binary_size == sizeof binary : damage != NULL);
        refused += !e;
        entry_release(e);
    }
    /* The magic, version and kind, and each field's length and final zero. */
    assert_int_equal(refused, 3 * NUMBER_SIZE + 10 * (NUMBER_SIZE + 1));
}

TEST(a_text_has_no_zero_inside)
{
    contents odd = sample;
    const char *damage = NULL;
    cache_entry *e = entry_parse(odd.bytes, odd.size, &damage);
    odd.bytes[(const unsigned char *)e->is.device + 1 - e->bytes] = 0;
    entry_release(e);
    checksum_put(odd.bytes, odd.size);
    assert_null(entry_parse(odd.bytes, odd.size, &damage));
    assert_string_equal(damage, "its fields are malformed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_STORE(saves_privately_and_loads),
        WITH_STORE(writes_and_reads_format_1),
        WITH_STORE(every_field_is_in_the_key),
        WITH_STORE(every_truncation_and_extension_misses),
        WITH_STORE(every_bit_flip_misses),
        WITH_STORE(an_intact_entry_of_another_key_or_format_misses),
        WITH_STORE(sizes_are_bounded),
        WITH_STORE(writes_and_reads_bundle_format_1),
        WITH_STORE(every_truncated_or_flipped_bundle_is_refused),
        WITH_STORE(lengths_are_checked_behind_the_checksum),
        WITH_STORE(a_text_has_no_zero_inside),
    };
    return cmocka_run_group_tests(tests, sample_load, NULL);
}
