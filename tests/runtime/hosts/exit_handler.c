/* A host that computes in an exit handler, registered "first", once "opened", or "last". */
#include "tests/runtime/hosts/host.h"

#include <lazuli.h>
#include <string.h>

static lz_context *cx;
static lz_array x, total;
static bool is_last;

static void refusal_check(lz_status status)
{
    REQUIRE(!is_last && status == LZ_ERROR_FORBIDDEN && strstr(lz_last_error(), "exiting"));
}

static void value_check(lz_array array, double expected)
{
    double got = 0;
    lz_status status = lz_item_double(array, &got);
    if (status != LZ_OK)
        refusal_check(status);
    REQUIRE(status != LZ_OK || got == expected);
}

static void handler(void)
{
    double got = 0;
    REQUIRE(lz_item_double(total, &got) == LZ_OK && got == 6);
    value_check(lz_sum(x), 6);
    value_check(lz_max(lz_mul(x, 3)), 9);
    lz_status defined = lz_define(cx, "int thrice(int a) { return 3 * a; }");
    if (defined != LZ_OK)
        refusal_check(defined);
    lz_close(cx);
    cx = lz_open(NULL);
    if (!cx)
        refusal_check(lz_last_status());
    lz_close(cx);
    puts("handled");
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    REQUIRE(strcmp(arguments[1], "first") != 0 || atexit(handler) == 0);
    cx = lz_open(NULL);
    REQUIRE(strcmp(arguments[1], "opened") != 0 || atexit(handler) == 0);
    lz_enter(cx);
    REQUIRE(lz_define(cx, "int twice(int a) { return 2 * a; }") == LZ_OK);
    x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(3), ((float[]){1, 2, 3}));
    total = lz_sum(x);
    REQUIRE(lz_eval(total) == LZ_OK && lz_sync(cx) == LZ_OK);
    is_last = strcmp(arguments[1], "last") == 0;
    REQUIRE(!is_last || atexit(handler) == 0);
    return 0;
}
