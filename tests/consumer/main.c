/* A user's program, which prints "5 13". */
#include <lazuli.h>

#include <stdio.h>

/* Lazuli has a function of this name inside it, which a static link must not see. */
int store_open(void)
{
    return 0;
}

int main(void)
{
    lz_context *cx = lz_open(NULL);
    lz_scope scope = lz_enter(cx);
    const int32_t sides[2][2] = {{3, 5}, {4, 12}};
    lz_array x = lz_from_host(cx, LZ_INT32, LZ_SHAPE(2), sides[0]);
    lz_array y = lz_from_host(cx, LZ_INT32, LZ_SHAPE(2), sides[1]);
    float lengths[2];
    lz_array squares = lz_astype(lz_expr("x * x + y * y", x, y), LZ_FLOAT32);
    if (lz_read(lz_sqrt(squares), lengths, sizeof lengths) == LZ_OK)
        printf("%.0f %.0f\n", (double)lengths[0], (double)lengths[1]);
    else
        fprintf(stderr, "%s\n", lz_last_error());
    lz_leave(scope);
    lz_close(cx);
    return store_open();
}
