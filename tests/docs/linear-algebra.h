static lz_array weights, bias, covariance, y, a;

static void page_prepare(void)
{
    weights = ones(LZ_SHAPE(3, 4));
    bias = y = ones(LZ_SHAPE(4));
    covariance = lz_negative(lz_eye(cx, LZ_FLOAT32, 4)); /* for the error that the page shows */
    a = x;
}
