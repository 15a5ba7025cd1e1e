#include "cli/formats.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *extensions;
    bool is_text;
    const char *remedy;
} formats[] = {
    [FORMAT_ARRAY] = {"npy npz safetensors csv tsv png jpg jpeg", false,
                      "a result is saved as .npy, .npz, .safetensors, .csv or .tsv, or as an image "
                      "in .png or .jpg"},
    [FORMAT_JSON] = {"json", true, "this output is JSON; name it .json"},
    [FORMAT_HTML] = {"html htm", true, "this output is HTML; name it .html"},
    [FORMAT_DOT] = {"dot gv", true,
                    "this output is Graphviz text; name it .dot, and draw it with dot"},
    [FORMAT_BUNDLE] = {"lzb", false, "this output is a bundle; name it .lzb"}};

static const char plain_text[] = "txt text log";

static const char others[] =
    /* arrays and tables */
    "tab psv xls xlsx ods parquet feather arrow orc avro h5 hdf hdf4 hdf5 he5 nc nc4 cdf mat mtx "
    "fits fit fts zarr pkl pickle pt pth onnx gguf rds rdata sqlite db raw nii nrrd mha dcm vtk "
    "vti ply stl grib af "
    /* pictures, sound and video */
    "tif tiff bmp gif webp avif heic heif jxl jp2 jpe jfif apng pbm pgm ppm pnm pam pfm exr hdr "
    "tga "
    "ico psd dds qoi svg pdf ps eps wav flac ogg mp3 aiff mp4 avi mov mkv webm "
    /* text */
    "jsonl ndjson xml yaml yml toml ini md tex rtf doc docx lz cl c h cpp py "
    /* archives */
    "zip gz bz2 xz zst lz4 7z tar tgz";

static const char *extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : "";
}

static bool list_has(const char *list, const char *word)
{
    for (size_t length = 0; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == strlen(word) && strncasecmp(list, word, length) == 0)
            return true;
    }
    return false;
}

bool extension_is_known(const char *path)
{
    const char *extension = extension_of(path);
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (list_has(formats[i].extensions, extension))
            return true;
    return list_has(plain_text, extension) || list_has(others, extension);
}

outcome format_check(const char *path, output_format format)
{
    const char *extension = extension_of(path);
    if (!extension_is_known(path) || list_has(formats[format].extensions, extension) ||
        (formats[format].is_text && list_has(plain_text, extension)))
        return DONE;
    return report_misuse("cannot write %s as .%s: %s", path, extension, formats[format].remedy);
}
