/* The Mandelbrot set, by a function of our own.
 *
 * How long a point takes to escape is a loop whose length depends on the point, which no array
 * operation can express. Written in OpenCL C and given to lz_define, it broadcasts over a row and a
 * column of coordinates, and fuses into the sum that measures the set: no picture is
 * ever stored. */
#include <lazuli.h>

#include <math.h>
#include <stdio.h>

enum {
    ROWS = 23,
    COLUMNS = 78,
    SAMPLES = 600,
    PATIENCE = 500
};

static const char escape_source[] =
    "static float2 square(float2 z)\n"
    "{\n"
    "    return (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y);\n"
    "}\n"
    "\n"
    "int escape(float x, float y, int limit)\n"
    "{\n"
    "    float2 z = 0;\n"
    "    int steps = 0;\n"
    "    for (; steps < limit && z.x * z.x + z.y * z.y <= 4; steps++)\n"
    "        z = square(z) + (float2)(x, y);\n"
    "    return steps;\n"
    "}\n";

/* Steps to escape, over the rectangle of 2.5 by 2.4 that holds the set. */
static lz_array escape_times(lz_context *cx, int rows, int columns)
{
    lz_array x = lz_linspace(cx, LZ_FLOAT32, -2, 0.5, columns);
    lz_array y = lz_index(lz_linspace(cx, LZ_FLOAT32, 1.2, -1.2, rows), LZ_ALL, LZ_NEWAXIS);
    return lz_call("escape", x, y, PATIENCE);
}

static void picture_print(int32_t steps[ROWS][COLUMNS])
{
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            int32_t count = steps[row][column];
            putchar(count == PATIENCE ? '#' : count > 16 ? '+' : count > 6 ? '.' : ' ');
        }
        putchar('\n');
    }
}

int main(void)
{
    lz_context *cx = lz_open(NULL);
    lz_enter(cx);
    int32_t steps[ROWS][COLUMNS];
    double share = 0;
    if (lz_define(cx, escape_source) ||
        lz_read(escape_times(cx, ROWS, COLUMNS), &steps[0][0], sizeof steps) ||
        lz_item_double(lz_expr("mean(float32(times == PATIENCE))",
                               LZ_AS("times", escape_times(cx, SAMPLES, SAMPLES)), PATIENCE),
                       &share)) {
        fprintf(stderr, "%s\n", lz_last_error());
        lz_close(cx);
        return 1;
    }
    picture_print(steps);
    /* Counting pixels puts the area at 1.507; points that are slow to escape add a little. */
    double area = share * 2.5 * 2.4;
    printf("area %.3f, in %llu launches with the picture\n", area,
           (unsigned long long)lz_counter_value(cx, LZ_KERNEL_LAUNCHES));
    lz_close(cx);
    return fabs(area - 1.507) < 0.02 ? 0 : 1;
}
