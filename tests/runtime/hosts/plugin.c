/* A plug-in with the static library in it. It leaves a thread's state, an error and a context. */
#include <lazuli.h>

__attribute__((visibility("default"))) int plugin_triple(int number);

int plugin_triple(int number)
{
    lz_context *cx = lz_open(NULL);
    lz_enter(cx);
    lz_array x = lz_from_host(cx, LZ_INT32, LZ_SHAPE(1), &number);
    lz_status_of(lz_expr("x +", x));
    return lz_read(lz_mul(x, 3), &number, sizeof number) == LZ_OK ? number : -1;
}
