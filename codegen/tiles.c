/* Tiles, for arrays that are laid out across the vector axis. A work-group (on a CPU, one item)
 * reads such an array's part of the tile in the order of its memory into a staging area, and the
 * steps of the tile then take their vectors from there. */
#include "codegen/writer.h"

/* The padding puts the elements that a warp stages at once into different banks. */
static int tile_pitch(const kernel *k, lz_dtype dtype)
{
    const kernel_space *form = &k->spaces[0];
    int size = (int)lz_dtype_size(dtype), per_word = size < 4 ? 4 / size : 1;
    if (!k->gpu_form)
        return form->tile_columns;
    return form->tile_columns + per_word * (form->tile_rows < WARP ? WARP / form->tile_rows : 1);
}

void tile_declare(const kernel *k, text *source)
{
    for (int id = 0; id < k->instruction_count; id++) {
        const instruction *in = &kernel_instructions(k)[id];
        if (in->staged)
            text_print(source, "    %s%s staged%d[%d];\n", k->gpu_form ? "local " : "",
                       storage_type(in->dtype, 1), id,
                       k->spaces[0].tile_rows * tile_pitch(k, in->dtype));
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

void tile_open(writer *w)
{
    const kernel *k = w->k;
    const kernel_space *form = &k->spaces[0];
    const char *type = index_type(w, 1);
    phrase row = phrase_of("axis0_%d", form->tile_axis - 1),
           column = phrase_of("axis0_%d", form->axis_count - 1);
    phrase rows = amount_name(w, form->tile_extent), columns = amount_name(w, form->extent);
    line(w, "const %s top = %s * %d, leftmost = %s * %d;", type, row.text, form->tile_rows,
         column.text, form->tile_columns);
    cells_open(w, "tile_column", form->tile_columns, "tile_row", form->tile_rows);
    line(w, "const %s %s = min(top + tile_row, %s - 1);", type, row.text, rows.text);
    line(w, "const %s %s = min(leftmost + tile_column, %s - 1);", type, column.text, columns.text);
    for (int id = 0; id < k->instruction_count; id++) {
        const instruction *in = &w->instructions[id];
        if (!in->staged)
            continue;
        line(w, "{");
        sum_emit(w, in->operands[0]);
        line(w, "staged%d[tile_row * %d + tile_column] = %s[i%d];", id, tile_pitch(k, in->dtype),
             buffer_name(w, in).text, in->operands[0]);
        line(w, "}");
    }
    line(w, "}");
    if (k->gpu_form)
        line(w, "barrier(CLK_LOCAL_MEM_FENCE);");
    cells_open(w, "tile_row", form->tile_rows, "tile_step", form->tile_columns / k->width);
    line(w, "const %s %s = top + tile_row;", type, row.text);
    line(w, "if (%s >= %s) continue;", row.text, rows.text);
    line(w, "%s %s = leftmost / %d + tile_step;", type, column.text, k->width);
    lanes_declare(w, 0, column.text);
    line(w, "const int tile_column = %s - leftmost;", column.text);
}

phrase tile_load(writer *w, int id)
{
    lz_dtype dtype = w->instructions[id].dtype;
    int width = w->k->width;
    const char *vector = storage_type(dtype, width);
    phrase name = helper_name("load_staged", dtype, width);
    if (helper_is_new(w, name.text)) {
        text_print(&w->helpers, "static inline %s %s(%sconst %s *from)\n{\n    return (%s)(from[0]",
                   vector, name.text, w->k->gpu_form ? "local " : "", storage_type(dtype, 1),
                   vector);
        for (int lane = 1; lane < width; lane++)
            text_print(&w->helpers, ", from[%d]", lane * w->k->spaces[0].spread);
        text_put(&w->helpers, ");\n}\n\n");
    }
    return phrase_of("%s(staged%d + tile_row * %d + tile_column)", name.text, id,
                     tile_pitch(w->k, dtype));
}
