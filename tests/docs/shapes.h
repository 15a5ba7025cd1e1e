static lz_array points, centres;

static void page_prepare(void)
{
    points = x;
    centres = ones(LZ_SHAPE(4, 3));
    x = lz_reshape(x, LZ_SHAPE(2, 1, 3));
}
