/* Tiles, for arrays that are laid out across the vector axis. A work-group (on a CPU, one item)
 * reads such an array's part of the tile in the order of its memory into a staging area, and the
 * steps of the tile then take their vectors from there. */
#include "codegen/writer.h"

tile_shape tile_of(const kernel *k)
{
    const choice *c = kernel_choice(k, CHOICE_TRANSPOSE, 0);
    return c ? (tile_shape){c->amounts[0], c->amounts[1], c->amounts[2]} : (tile_shape){1, 1, 0};
}

/* Whether neighbours on the tile's axis are consecutive in memory, and in the same order. */
static bool load_ascends(const kernel *k, const instruction *in)
{
    const instruction *address = &kernel_instructions(k)[in->operands[0]];
    bool ascends = false;
    for (int i = 0; i < address->term_count; i++) {
        const kernel_term *t = &kernel_terms(k)[address->first_term + i];
        ascends |=
            kernel_instructions(k)[t->value].slot == tile_of(k).axis && t->coefficient.literal == 1;
    }
    return ascends;
}

static bool kernel_stores_bytes(const kernel *k)
{
    bool bytes = true;
    for (int i = 0; i < k->output_count; i++)
        bytes &= lz_dtype_size(kernel_buffer_types(k)[i]) == 1;
    return bytes;
}

/* A GPU stages bytes in squares of 4 words. The staging area then has the first rows of all the
 * squares, then the second, and so on, so that neighbouring items write to neighbouring rows. */
static bool load_has_words(const kernel *k, const instruction *in)
{
    tile_shape tile = tile_of(k);
    bool gains = lane_spread(k, 0) == 1 || kernel_stores_bytes(k);
    return gains && k->gpu_form && lz_dtype_size(in->dtype) == 1 && k->width == 4 &&
           tile.rows >= 4 && tile.rows * tile.columns >= 16 * k->local_size && load_ascends(k, in);
}

/* The padding puts the elements that a warp stages at once into different banks. */
static int tile_pitch(const kernel *k, const instruction *in)
{
    tile_shape tile = tile_of(k);
    int size = (int)lz_dtype_size(in->dtype), per_word = size < 4 ? 4 / size : 1;
    int rows = tile.rows / (load_has_words(k, in) ? 4 : 1);
    if (!k->gpu_form)
        return tile.columns;
    return tile.columns + per_word * (rows < WARP ? WARP / rows : 1);
}

void tile_declare(const kernel *k, text *source)
{
    for (int id = 0; id < k->instruction_count; id++) {
        const instruction *in = &kernel_instructions(k)[id];
        if (!load_is_staged(k, id))
            continue;
        bool words = load_has_words(k, in);
        text_print(source, "    %s%s staged%d[%d];\n", k->gpu_form ? "local " : "",
                   words ? "uint" : storage_type(in->dtype, 1), id,
                   tile_of(k).rows * tile_pitch(k, in) / (words ? 4 : 1));
    }
}

/* Opens loops in which the group's items take each of `outer` by `inner` cells once. */
static void cells_open(writer *w, const char *outer, int outer_count, const char *inner,
                       int inner_count)
{
    if (!w->k->gpu_form) {
        line(w, "for (int %s = 0; %s < %d; %s++)", outer, outer, outer_count, outer);
        line(w, "for (int %s = 0; %s < %d; %s++) {", inner, inner, inner_count, inner);
        return;
    }
    int group = w->k->local_size;
    line(w, "#pragma unroll 16");
    line(w, "for (int turn = 0; turn < %d; turn++) {", outer_count * inner_count / group);
    line(w, "const uint cell = turn * %d + item;", group);
    line(w, "const int %s = cell / %d, %s = cell %% %d;", outer, inner_count, inner, inner_count);
}

/* Declares the address of a load for the tile's cell at tile_row and tile_column. */
static void cell_locate(writer *w, int id)
{
    const kernel_space *form = &w->k->spaces[0];
    line(w, "const %s axis0_%d = min(top + tile_row, %s - 1);", index_type(w, 1),
         tile_of(w->k).axis, amount_name(w, form->row_extent).text);
    line(w, "const %s axis0_%d = min(leftmost + tile_column, %s - 1);", index_type(w, 1),
         form->axis_count - 1, amount_name(w, form->extent).text);
    sum_emit(w, w->instructions[id].operands[0]);
}

/* Whether a CPU can stage a load as squares of whole vectors. */
static bool load_has_squares(const writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    return load_ascends(w->k, in) && !w->k->gpu_form && !dtype_is_complex(in->dtype) &&
           tile_of(w->k).rows >= w->k->width;
}

/* Dealing the even and the odd lanes apart, once for each bit of the width, transposes a square. */
static snippet square_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    const char *vector = storage_type(dtype, width), *element = storage_type(dtype, 1);
    snippet name = helper_name("stage_square", dtype, width);
    if (!helper_is_new(w, name.text))
        return name;
    text *out = &w->helpers;
    text_print(out,
               "static inline void %s(%s *to, int pitch, global const %s *from, %s stride)\n{\n    "
               "%s a[%d], b[%d];\n",
               name.text, element, element, index_type(w, 1), vector, width, width);
    text_print(out,
               "    #pragma unroll\n    for (int i = 0; i < %d; i++)\n        a[i] = vload%d(0, "
               "from + i * stride);\n",
               width, width);
    text_print(out, "    #pragma unroll\n    for (int bit = 1; bit < %d; bit *= 2) {\n", width);
    text_print(out,
               "        #pragma unroll\n        for (int i = 0; i < %d; i++) {\n"
               "            b[i] = (%s)(a[2 * i].even, a[2 * i + 1].even);\n"
               "            b[i + %d] = (%s)(a[2 * i].odd, a[2 * i + 1].odd);\n        }\n",
               width / 2, vector, width / 2, vector);
    text_print(out,
               "        #pragma unroll\n        for (int i = 0; i < %d; i++)\n            a[i] = "
               "b[i];\n    }\n",
               width);
    text_print(out,
               "    #pragma unroll\n    for (int i = 0; i < %d; i++)\n        vstore%d(a[i], 0, to "
               "+ i * pitch);\n}\n\n",
               width, width);
    return name;
}

static void squares_stage(writer *w, int id)
{
    tile_shape tile = tile_of(w->k);
    const instruction *in = &w->instructions[id];
    int width = w->k->width, pitch = tile_pitch(w->k, in);
    snippet stride = amount_name(w, w->instructions[in->operands[0]].stride);
    snippet from = snippet_of("%s + i%d", buffer_name(w, in).text, in->operands[0]);
    line(w, "for (int tile_column = 0; tile_column < %d; tile_column += %d)", tile.columns, width);
    line(w, "for (int tile_row = 0; tile_row < %d; tile_row += %d) {", tile.rows, width);
    cell_locate(w, id);
    for (int i = 0; i < width && in->streamed; i++)
        prefetch_emit(w, snippet_of("%s + (long)%s * %d", from.text, stride.text, width + i).text);
    line(w, "%s(staged%d + tile_row * %d + tile_column, %d, %s, %s);",
         square_helper(w, in->dtype).text, id, pitch, pitch, from.text, stride.text);
    line(w, "}");
}

/* Exchanges the odd fields of one word with the even fields of another. */
static void fields_swap(writer *w, int first, int second, int bits)
{
    line(w, "moved = (square[%d] >> %d ^ square[%d]) & %s;", first, bits, second,
         bits == 8 ? "0xff00ff" : "0xffff");
    line(w, "square[%d] ^= moved << %d;", first, bits);
    line(w, "square[%d] ^= moved;", second);
}

static void words_stage(writer *w, int id)
{
    tile_shape tile = tile_of(w->k);
    const instruction *in = &w->instructions[id];
    int rows = tile.rows / 4;
    cells_open(w, "square_column", tile.columns / 4, "square_row", rows);
    line(w, "uint square[4], moved;");
    line(w, "#pragma unroll");
    line(w, "for (int i = 0; i < 4; i++) {");
    line(w, "const int tile_row = 4 * square_row, tile_column = 4 * square_column + i;");
    cell_locate(w, id);
    line(w, "square[i] = as_uint(%s(%s, i%d));", words_helper(w, in->dtype).text,
         buffer_name(w, in).text, in->operands[0]);
    line(w, "}");
    fields_swap(w, 0, 1, 8);
    fields_swap(w, 2, 3, 8);
    fields_swap(w, 0, 2, 16);
    fields_swap(w, 1, 3, 16);
    for (int i = 0; i < 4; i++)
        line(w, "staged%d[(square_row + %d) * %d + square_column] = square[%d];", id, i * rows,
             tile_pitch(w->k, in) / 4, i);
    line(w, "}");
}

static void load_stage(writer *w, int id)
{
    tile_shape tile = tile_of(w->k);
    const instruction *in = &w->instructions[id];
    const kernel_space *form = &w->k->spaces[0];
    if (load_has_words(w->k, in)) {
        words_stage(w, id);
        return;
    }
    bool squares = load_has_squares(w, id);
    if (squares) {
        line(w, "if (top + %d <= %s && leftmost + %d <= %s) {", tile.rows,
             amount_name(w, form->row_extent).text, tile.columns,
             amount_name(w, form->extent).text);
        squares_stage(w, id);
        line(w, "} else {");
    }
    cells_open(w, "tile_column", tile.columns, "tile_row", tile.rows);
    cell_locate(w, id);
    line(w, "staged%d[tile_row * %d + tile_column] = %s[i%d];", id, tile_pitch(w->k, in),
         buffer_name(w, in).text, in->operands[0]);
    line(w, "}");
    if (squares)
        line(w, "}");
}

void tile_open(writer *w)
{
    const kernel *k = w->k;
    tile_shape tile = tile_of(k);
    const kernel_space *form = &k->spaces[0];
    const char *type = index_type(w, 1);
    snippet row = snippet_of("axis0_%d", tile.axis),
            column = snippet_of("axis0_%d", form->axis_count - 1);
    snippet rows = amount_name(w, form->row_extent);
    line(w, "const %s top = %s * %d, leftmost = %s * %d;", type, row.text, tile.rows, column.text,
         tile.columns);
    for (int id = 0; id < k->instruction_count; id++)
        if (load_is_staged(k, id))
            load_stage(w, id);
    if (k->gpu_form)
        line(w, "barrier(CLK_LOCAL_MEM_FENCE);");
    cells_open(w, "tile_row", tile.rows, "tile_step", tile.columns / k->width);
    line(w, "const %s %s = top + tile_row;", type, row.text);
    line(w, "if (%s >= %s) continue;", row.text, rows.text);
    line(w, "%s %s = leftmost / %d + tile_step;", type, column.text, k->width);
    lanes_declare(w, 0, column.text);
    line(w, "const int tile_column = %s - leftmost;", column.text);
}

static snippet staged_helper(writer *w, lz_dtype dtype)
{
    int width = w->k->width;
    const char *vector = storage_type(dtype, width);
    snippet name = helper_name("load_staged", dtype, width);
    if (helper_is_new(w, name.text)) {
        text_print(&w->helpers, "static inline %s %s(%sconst %s *from)\n{\n    return (%s)(from[0]",
                   vector, name.text, w->k->gpu_form ? "local " : "", storage_type(dtype, 1),
                   vector);
        for (int lane = 1; lane < width; lane++)
            text_print(&w->helpers, ", from[%d]", lane * lane_spread(w->k, 0));
        text_put(&w->helpers, ");\n}\n\n");
    }
    return name;
}

snippet tile_load(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    int pitch = tile_pitch(w->k, in);
    if (!load_has_words(w->k, in))
        return snippet_of("%s(staged%d + tile_row * %d + tile_column)",
                          staged_helper(w, in->dtype).text, id, pitch);
    snippet row = snippet_of("(staged%d + ((tile_row & 3) * %d + (tile_row >> 2)) * %d)", id,
                             tile_of(w->k).rows / 4, pitch / 4);
    if (lane_spread(w->k, 0) == 1)
        return snippet_of("as_%s(%s[tile_column >> 2])", storage_type(in->dtype, 4), row.text);
    return snippet_of("%s((local const %s *)%s + tile_column)", staged_helper(w, in->dtype).text,
                      storage_type(in->dtype, 1), row.text);
}
