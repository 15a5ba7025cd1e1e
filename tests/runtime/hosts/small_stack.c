/* A host that opens, defines, builds and launches on a thread with a small stack. */
#include "tests/runtime/hosts/host.h"

#include <lazuli.h>
#include <pthread.h>
#include <string.h>

enum {
    STACK_BYTES = 64 << 10,
    TERMS = 900, /* a compiler recurses over each */
    DEPTH = 100
};

static void *work(void *unused)
{
    static char code[64 + 4 * TERMS + 16 * DEPTH] = "int deep(int x) { ";
    char *end = code + strlen(code);
    for (int i = 0; i < DEPTH; i++)
        end = stpcpy(end, "if (x) ");
    end = stpcpy(end, "return x");
    for (int i = 1; i < TERMS; i++)
        end = stpcpy(end, " + x");
    stpcpy(end, "; return 0; }");
    lz_context *cx = lz_open(NULL);
    REQUIRE(cx);
    lz_enter(cx);
    lz_array x = lz_from_host(cx, LZ_INT32, LZ_SHAPE(1), (int32_t[]){2});
    REQUIRE(lz_define(cx, code) == LZ_OK);
    lz_array y = lz_expr("deep(x)", x);
    lz_array in_background = lz_add(y, 1);
    int32_t got = 0;
    REQUIRE(lz_precompile(in_background) == LZ_OK && lz_precompile_wait(cx) == LZ_OK);
    REQUIRE(lz_read(in_background, &got, sizeof got) == LZ_OK && got == 2 * TERMS + 1);
    REQUIRE(lz_read(y, &got, sizeof got) == LZ_OK && got == 2 * TERMS);
    lz_array square =
        lz_expr("broadcast_to(float32(x), (300, 300)) + arange(300, dtype=float32)", x);
    double total = 0;
    REQUIRE(lz_eval(square) == LZ_OK);
    REQUIRE(lz_item_double(lz_max(lz_matmul(square, square)), &total) == LZ_OK);
    REQUIRE(total == 301 * (2 + 301) * 150);
    lz_close(cx);
    return unused;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    REQUIRE(pthread_create(&thread, &attributes, work, NULL) == 0);
    return pthread_join(thread, NULL);
}
