/* Tables. The first byte chooses the options. */
#include "lazuli/toolbox.h"
#include "tests/fuzz/fuzzer.h"

static lz_array text_read(lz_context *context, const void *text, size_t size,
                          const lz_csv_options *options)
{
    FILE *stream = fmemopen((void *)text, size, "rb");
    REQUIRE(stream);
    lz_array table = lz_csv_read(context, stream, options);
    fclose(stream);
    return table;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"b", "a"};
    static lz_context *context;
    context = context ? context : context_that_plans();
    if (size < 2)
        return 0;
    lz_csv_options options = LZ_CSV_OPTIONS_INIT;
    options.columns = names;
    options.column_count = (data[0] & 3U) % 3;
    options.decimal = "\0\0.,"[data[0] >> 2 & 3];
    options.start = data[0] & 16 ? 2 : 0;
    options.missing = data[0] & 32;
    options.dtype = data[0] & 64 ? LZ_INT64 : data[0] & 128 ? LZ_FLOAT32 : LZ_NO_DTYPE;
    lz_scope scope = lz_enter(context);
    lz_array table = text_read(context, data + 1, size - 1, &options);
    if (lz_status_of(table) == LZ_OK)
        REQUIRE(lz_size(table) > 0 && (uint64_t)lz_size(table) <= 2 * size);
    else
        REQUIRE(lz_status_of(table) == LZ_ERROR_FILE && !strpbrk(lz_last_error(), "\n\x1b"));
    lz_leave(scope);
    return 0;
}
