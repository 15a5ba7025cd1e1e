/* JPEG, through libjpeg. */
#include "toolbox/files/codec.h"

#ifdef HAVE_JPEG

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>

enum {
    MOST_SCANS = 500 /* each costs a pass over the whole image, and a few bytes of the file */
};

/* libjpeg's own handlers print and exit. */
typedef struct guard {
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    picture *picture;
    bool end_is_checked; /* a lack of data draws a warning of its own, besides that of the end */
} guard;

static void failure_note(j_common_ptr state)
{
    guard *g = (guard *)state->err;
    _Static_assert(sizeof g->picture->complaint >= JMSG_LENGTH_MAX, "a message must fit");
    g->errors.format_message(state, g->picture->complaint);
    longjmp(g->escape, 1);
}

/* libjpeg only warns of missing or corrupt data, and makes up gray pixels for it. These warnings
 * are about bytes that hold no pixels. */
static void warning_judge(j_common_ptr state, int level)
{
    int code = state->err->msg_code;
    bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                    code == JWRN_EXTRANEOUS_DATA || code == JWRN_NOT_SEQUENTIAL ||
                    (code == JWRN_JPEG_EOF && ((guard *)state->err)->end_is_checked);
    if (level < 0 && !harmless)
        failure_note(state);
}

static void scans_limit(j_common_ptr state)
{
    guard *g = (guard *)state->err;
    if (((j_decompress_ptr)state)->input_scan_number <= MOST_SCANS)
        return;
    (void)snprintf(g->picture->complaint, sizeof g->picture->complaint, "it has over %d scans",
                   MOST_SCANS);
    longjmp(g->escape, 1);
}

static struct jpeg_error_mgr *guard_prepare(guard *g, picture *p)
{
    g->picture = p;
    g->end_is_checked = false;
    jpeg_std_error(&g->errors);
    g->errors.error_exit = failure_note;
    g->errors.emit_message = warning_judge;
    return &g->errors;
}

static lz_status guard_status(const guard *g)
{
    return g->errors.msg_code == JERR_OUT_OF_MEMORY ? LZ_ERROR_MEMORY : LZ_ERROR_FILE;
}

static lz_status pixels_decode(j_decompress_ptr state, guard *g, FILE *stream,
                               struct jpeg_progress_mgr *progress)
{
    if (setjmp(g->escape))
        return guard_status(g);
    picture *p = g->picture;
    jpeg_create_decompress(state);
    state->progress = progress;
    jpeg_stdio_src(state, stream);
    jpeg_read_header(state, TRUE);
    if (state->out_color_space != JCS_GRAYSCALE && state->out_color_space != JCS_RGB) {
        (void)snprintf(p->complaint, sizeof p->complaint, "it is neither gray nor RGB");
        return LZ_ERROR_UNSUPPORTED;
    }
    if (p->luma_only && state->jpeg_color_space == JCS_YCbCr)
        state->out_color_space = JCS_GRAYSCALE;
    p->rows = state->image_height;
    p->columns = state->image_width;
    /* A Huffman code takes a bit for each block, which covers at most 32 by 32 pixels. */
    if (!picture_is_plausible(p, state->arith_code ? 0 : 1.0 / (32 * 32)))
        return LZ_ERROR_FILE;
    g->end_is_checked = !state->arith_code && !jpeg_has_multiple_scans(state);
    jpeg_start_decompress(state);
    p->channels = (size_t)state->output_components;
    p->sample_bytes = 1;
    if (!picture_allocate(p))
        return LZ_ERROR_MEMORY;
    for (size_t row = 0; row < p->rows; row++)
        jpeg_read_scanlines(state, &(JSAMPROW){p->pixels + row * picture_row_bytes(p)}, 1);
    jpeg_finish_decompress(state);
    return LZ_OK;
}

static lz_status decode(FILE *stream, picture *p)
{
    guard g;
    struct jpeg_progress_mgr progress = {.progress_monitor = scans_limit};
    struct jpeg_decompress_struct state = {.err = guard_prepare(&g, p)};
    lz_status status = pixels_decode(&state, &g, stream, &progress);
    jpeg_destroy_decompress(&state);
    return status;
}

static lz_status pixels_encode(j_compress_ptr state, guard *g, FILE *stream, int quality)
{
    if (setjmp(g->escape))
        return guard_status(g);
    const picture *p = g->picture;
    jpeg_create_compress(state);
    jpeg_stdio_dest(state, stream);
    state->image_height = (JDIMENSION)p->rows;
    state->image_width = (JDIMENSION)p->columns;
    state->input_components = (int)p->channels;
    state->in_color_space = p->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(state);
    jpeg_set_quality(state, quality, TRUE);
    jpeg_start_compress(state, TRUE);
    for (size_t row = 0; row < p->rows; row++)
        jpeg_write_scanlines(state, &(JSAMPROW){p->pixels + row * picture_row_bytes(p)}, 1);
    jpeg_finish_compress(state);
    return LZ_OK;
}

static lz_status encode(FILE *stream, picture *p, int quality)
{
    guard g;
    struct jpeg_compress_struct state = {.err = guard_prepare(&g, p)};
    lz_status status = pixels_encode(&state, &g, stream, quality);
    jpeg_destroy_compress(&state);
    return status;
}

#else
#define decode NULL
#define encode NULL
#endif

const codec jpeg_codec = {"JPEG", "libjpeg", 0xff, 65500, decode, encode};
