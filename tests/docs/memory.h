#include <string.h>

static const int64_t rows = 2, cols = 3, n = 6;
static const size_t bytes = sizeof(float[6]);
static float *data;
static double matrix[6];

static bool next_frame(float *frame)
{
    static int frames_left = 3;
    memset(frame, 0, bytes);
    return frames_left-- > 0;
}

static void page_prepare(void)
{
    data = calloc(1, bytes);
}
