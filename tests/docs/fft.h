static lz_array samples, image, wave, phase;

static void page_prepare(void)
{
    samples = image = wave = phase = x;
}
