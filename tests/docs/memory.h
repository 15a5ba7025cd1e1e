#include <string.h>

static const int64_t rows = 2, cols = 3, n = 6;
static const size_t bytes = sizeof(float[6]);
static float next[6], result[6], *data;
static double matrix[6];
static lz_array y;

static bool next_frame(float *frame)
{
    static int frames_left = 3;
    memset(frame, 0, bytes);
    return frames_left-- > 0;
}

static void do_something_else(void)
{
}

static void page_prepare(void)
{
    data = calloc(1, bytes);
    y = lz_mul(x, 2);
    lz_npy_save(x, "height.npy");
}
