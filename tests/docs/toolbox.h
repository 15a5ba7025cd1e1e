static void page_prepare(void)
{
    lz_image_save(lz_astype(ones(LZ_SHAPE(8, 8, 3)), LZ_UINT8), "photo.jpg");
}
