/* .npy files. The parser of headers and the reader of streams must agree, and a header must mean
 * the same once it is written again. */
#include "tests/fuzz/fuzzer.h"

static bool shapes_agree(lz_shape a, lz_shape b)
{
    return a.rank == b.rank && memcmp(a.extents, b.extents, (size_t)a.rank * sizeof(int64_t)) == 0;
}

static void header_rewrite(const lz_npy_header *header)
{
    char bytes[LZ_NPY_HEADER_BYTES];
    lz_npy_header again = {.size = sizeof again};
    size_t length = lz_npy_format_header(header->dtype, header->shape, bytes, sizeof bytes);
    REQUIRE(lz_npy_parse_header(bytes, length, &again) == LZ_OK);
    REQUIRE(again.dtype == header->dtype && shapes_agree(again.shape, header->shape));
    REQUIRE(again.data_offset == length && again.data_bytes == header->data_bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static lz_context *context;
    context = context ? context : context_that_plans();
    lz_npy_header header = {.size = sizeof header};
    bool parsed = lz_npy_parse_header(data, size, &header) == LZ_OK;
    if (parsed)
        header_rewrite(&header);
    else
        REQUIRE(header.data_offset == 0 || header.data_offset > size);
    FILE *stream = fmemopen((void *)data, size, "rb");
    if (!stream)
        return 0;
    lz_scope scope = lz_enter(context);
    lz_array array = lz_npy_read(context, stream);
    if (parsed && header.data_bytes <= size - header.data_offset) {
        REQUIRE(lz_dtype_of(array) == header.dtype);
        REQUIRE(shapes_agree(lz_extents(array), header.shape));
        REQUIRE((uint64_t)ftell(stream) == header.data_offset + header.data_bytes);
    } else {
        REQUIRE(lz_status_of(array) != LZ_OK);
    }
    lz_leave(scope);
    fclose(stream);
    return 0;
}
