static const uint64_t step = 3, seed = 42;
static const int64_t walkers = 6;
static lz_array points, centres, nearest;

static void page_prepare(void)
{
    points = x;
    centres = ones(LZ_SHAPE(4, 3));
    nearest = lz_arange(cx, LZ_INT64, 2);
}
