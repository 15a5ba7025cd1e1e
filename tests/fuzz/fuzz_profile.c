/* Saved profiles: read twice over, as two lanes, judged and shown. What is then written must read
 * back. The source files that a profile names are not opened. */
#include "cli/profile/records.h"
#include "tests/fuzz/fuzzer.h"

static void records_show(records *all)
{
    kernels_judge(all);
    advice_draw(all);
    char *written = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&written, &size);
    REQUIRE(stream && records_write(stream, all) && fputc('\0', stream) != EOF);
    REQUIRE(trace_write(stream, all) && table_print(stream, all) == DONE && fclose(stream) == 0);
    REQUIRE(records_add_text(all, "output.json", written) == DONE);
    free(written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = input_copy(data, size);
    records all;
    REQUIRE(records_start(&all) == DONE);
    if (records_add_text(&all, "input.json", text) == DONE && json_array_size(all.lanes) > 0) {
        REQUIRE(records_add_text(&all, "input.json", text) == DONE);
        records_show(&all);
    }
    records_free(&all);
    free(text);
    return 0;
}
