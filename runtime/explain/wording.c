/* An explanation as text, and as a graph. */
#include "runtime/explain/explainer.h"

#include <inttypes.h>
#include <string.h>

enum {
    PAGE_COLUMNS = 100,
    BOX_COLUMNS = 56,
    MARGIN = 10
};

/* Each reason has one %s, for its subject. */
static const struct {
    const char *name, *reason;
} cuts[] = {
    [LZ_CUT_NONE] = {"none", "%s"},
    [LZ_CUT_KERNEL_SIZE] = {"kernel size",
                            "with %s inside, a later kernel would take too long to build. To "
                            "choose the place of the cut, evaluate a small value earlier."},
    [LZ_CUT_ARGUMENTS] = {"arguments",
                          "with %s inside, a later kernel would pass the device's limit on "
                          "arguments. Fewer, stacked arrays and fewer scalars would fit."},
    [LZ_CUT_RECOMPUTED] = {"recomputed",
                           "%s is needed at several positions or by several kernels, and loading "
                           "it costs less than computing it each time. A value fuses if each "
                           "element is used in one place, or only along the axis that it reduced."},
    [LZ_CUT_PARALLELISM] = {"parallelism",
                            "inside its consumer, too few work-items would compute %s. A reduction "
                            "fuses if it has many rows, or if it is short."},
    [LZ_CUT_ORDER] = {"order", "%s is a scan, and its consumer does not read it in order. A scan "
                               "fuses with what walks the same axis from end to end."},
    [LZ_CUT_SPLIT] = {"split",
                      "%s is a stage of a reduction or scan that has too few rows to fill the "
                      "device, and so is done in parts. With many rows it takes one kernel."},
    [LZ_CUT_OPAQUE] = {"opaque",
                       "%s is written or read by a sort, a scatter, a write in place, a whole "
                       "kernel or a foreign call, and nothing fuses through those. Gather "
                       "elementwise work on one side of it."},
    [LZ_CUT_PARTLY_READ] = {"partly read",
                            "all of %s is wanted, but its consumer does not visit each element "
                            "once. If it need not be a result, ask only for what follows from it."},
    [LZ_CUT_SHAPES] = {"shapes", "no later kernel walks the shape of %s. Outputs share a kernel "
                                 "if they have one shape, if one is a reduction of the other, or "
                                 "if all the work is small."},
    [LZ_CUT_LOOPS] = {"loops", "%s reduces or scans in another way than the later kernel of its "
                               "size. Reductions share a kernel if they run over the same axes."},
    [LZ_CUT_ROUNDS] = {"rounds",
                       "%s passes into a loop, out of one, or from round to round. A loop is "
                       "one kernel if each element of its state needs only its own past, or if its "
                       "arrays are small."},
    [LZ_CUT_PRODUCT] = {"product",
                        "%s cannot share a kernel with a matrix product and its consumer. One "
                        "product fuses with elementwise work on its operands and on its result, "
                        "and with reductions of that result's rows."},
    [LZ_CUT_EVALUATION] = {
        "evaluation",
        "the operation '%s' evaluates here, and nothing fuses across an evaluation. Where a "
        "size depends on data, a mask with where() keeps the shape known."}};

const char *cut_name(lz_cut cut)
{
    return cuts[cut].name;
}

void cut_describe(text *out, lz_cut cut, const char *subject)
{
    const char *reason = cuts[cut].reason, *gap = strstr(reason, "%s");
    text_append(out, reason, (size_t)(gap - reason));
    text_print(out, "%s%s", subject, gap + 2);
}

/* ---- Pieces ---- */

/* Whole numbers alone, since printf's decimal point follows the locale. */
static void amount_write(text *out, uint64_t count, bool of_bytes)
{
    uint64_t step = of_bytes ? 1024 : 1000, unit = 1;
    int power = 0;
    for (; count / unit >= step; power++)
        unit *= step;
    uint64_t tenths = (uint64_t)((double)count / (double)unit * 10 + 0.5);
    text_print(out, "%" PRIu64, tenths / 10);
    if (tenths % 10 != 0)
        text_print(out, ".%d", (int)(tenths % 10));
    if (of_bytes)
        text_put(out, " ");
    if (power > 0)
        text_print(out, "%c%s", (of_bytes ? " KMGTPE" : " kMGTPE")[power], of_bytes ? "i" : "");
    text_put(out, of_bytes ? "B" : "");
}

static void type_write(text *out, const lz_explained_array *array)
{
    text_print(out, "%s%s, ", lz_dtype_name(array->dtype), shape_spell(array->shape).text);
    amount_write(out, array->bytes, true);
}

/* The length of the first line of `words`, broken at a space if it is longer than `room`. */
static size_t line_length(const char *words, size_t room)
{
    size_t length = strcspn(words, "\n"), broken = room;
    if (length <= room)
        return length;
    while (broken > 0 && words[broken] != ' ')
        broken--;
    return broken > 0 ? broken : strcspn(words, " \n");
}

/* ---- Text ---- */

static void heading_write(text *out, const char *heading)
{
    text_print(out, "  %-*s", MARGIN - 2, heading);
}

/* `hanging` goes before the rest of a line that had to be broken. */
static void paragraph_write(text *out, const char *heading, const char *words, const char *hanging)
{
    for (const char *indent = ""; *words; heading = "") {
        size_t length = line_length(words, PAGE_COLUMNS - MARGIN - strlen(indent));
        heading_write(out, heading);
        text_print(out, "%s%.*s\n", indent, (int)length, words);
        indent = words[length] == ' ' ? hanging : "";
        words += length + (words[length] != '\0');
    }
}

static void array_write(text *out, const explainer *x, const char *heading,
                        const lz_explained_array *array)
{
    heading_write(out, heading);
    text_print(out, "%s: ", array->name);
    type_write(out, array);
    if (array->bytes > x->most_bytes)
        text_put(out, ", too large for the device");
}

static void kernel_write(text *out, const explainer *x, const lz_explained_kernel *k)
{
    paragraph_write(out, "loop", k->loop, "    ");
    paragraph_write(out, "does", k->statements, "    ");
    for (size_t i = 0; i < k->read_count; i++) {
        array_write(out, x, i == 0 ? "reads" : "", k->reads[i]);
        text_put(out, "\n");
    }
    for (size_t i = 0; i < k->write_count; i++) {
        array_write(out, x, i == 0 ? "writes" : "", k->writes[i]);
        if (i == 0 && k->overwrites)
            text_print(out, ", over %s or a copy of it", k->overwrites->name);
        if (k->writes[i]->cut != LZ_CUT_NONE)
            text_print(out, " (temporary: %s)", cut_name(k->writes[i]->cut));
        text_put(out, "\n");
    }
    heading_write(out, "work");
    amount_write(out, k->bytes_read, true);
    text_put(out, " read, ");
    amount_write(out, k->bytes_written, true);
    text_put(out, " written");
    if (k->operations > 0) {
        text_put(out, ", ");
        amount_write(out, k->operations, false);
        text_put(out, k->operations == 1 ? " operation" : " operations");
    }
    text_put(out, "\n");
    paragraph_write(out, "how", k->schedule, "    ");
    paragraph_write(out, "tier", k->tier, "    ");
    paragraph_write(out, "from", k->sites, "    ");
}

/* A chain of kernels often has one reason, which is spelt out once. */
static void cut_write(text *out, const lz_explanation *shown, size_t index)
{
    const lz_explained_kernel *k = shown->kernels[index];
    if (index > 0 && k->cut == shown->kernels[index - 1]->cut && k->cut != LZ_CUT_EVALUATION) {
        heading_write(out, "cut");
        text_print(out, "%s, as above\n", cut_name(k->cut));
    } else {
        paragraph_write(out, "cut", k->reason, "");
    }
}

static void summary_write(text *out, const explainer *x)
{
    const lz_explanation *shown = &x->made->shown;
    uint64_t moved = 0;
    for (size_t i = 0; i < shown->kernel_count; i++)
        if (__builtin_add_overflow(moved, shown->kernels[i]->bytes_read, &moved) ||
            __builtin_add_overflow(moved, shown->kernels[i]->bytes_written, &moved))
            moved = UINT64_MAX;
    text_print(out, "%zu kernel%s %s%s\n", shown->kernel_count, shown->kernel_count == 1 ? "" : "s",
               *x->device ? "for " : "without a device", x->device);
    if (shown->kernel_count == 0)
        return;
    text_put(out, "Memory traffic: ");
    amount_write(out, moved, true);
    if (x->unfused_bytes > moved && x->unfused_bytes - moved > moved / 20) {
        text_put(out, ", against ");
        amount_write(out, x->unfused_bytes, true);
        text_put(out, " without fusion");
    }
    text_put(out, x->guessed ? "\nSizes that depend on data are guesses.\n" : "\n");
}

void text_write(text *out, const explainer *x)
{
    const lz_explanation *shown = &x->made->shown;
    summary_write(out, x);
    for (size_t i = 0; i < shown->kernel_count; i++) {
        text_print(out, "\nKernel %zu: %s\n", i + 1, shown->kernels[i]->name);
        kernel_write(out, x, shown->kernels[i]);
        cut_write(out, shown, i);
    }
    if (x->views.length > 0)
        text_put(out, "\nWithout a kernel\n");
    paragraph_write(out, "does", text_string(&x->views), "    ");
}

/* ---- Graphviz ---- */

/* Inside a quoted string, where `dot` also reads HTML's entities. */
static void escaped_write(text *out, const char *words, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (words[i] == '"' || words[i] == '\\')
            text_put(out, "\\");
        text_append(out, (unsigned char)words[i] < ' ' ? " " : &words[i], 1);
        if (words[i] == '&')
            text_put(out, "amp;");
    }
}

static void array_name_write(text *out, const char *before, const lz_explained_array *array,
                             const char *after)
{
    text_print(out, "%s\"array ", before);
    escaped_write(out, array->name, strlen(array->name));
    text_print(out, "\"%s", after);
}

/* An array is declared at each use, which `dot` takes for one node. */
static void array_draw(text *out, const lz_explained_array *array)
{
    const char *colour = array->is_input ? "#eeeeee" : array->is_result ? "#d5edd9" : "#fde6c4";
    array_name_write(out, "    ", array, " [style=\"filled,rounded\", label=\"");
    escaped_write(out, array->name, strlen(array->name));
    text_put(out, "\\n");
    type_write(out, array);
    if (array->cut != LZ_CUT_NONE)
        text_print(out, "\\ntemporary: %s", cut_name(array->cut));
    text_print(out, "\", fillcolor=\"%s\"];\n", colour);
}

static void kernel_draw(text *out, const lz_explained_kernel *k, size_t number)
{
    text_print(out,
               "    kernel%zu [fontname=monospace, fillcolor=\"#dbe6f8\", label=\"Kernel %zu: ",
               number, number);
    escaped_write(out, k->name, strlen(k->name));
    text_put(out, "\\l\\l");
    for (const char *words = k->statements; *words;) {
        size_t length = line_length(words, BOX_COLUMNS);
        escaped_write(out, words, length);
        text_put(out, words[length] == ' ' ? "\\l    " : "\\l");
        words += length + (words[length] != '\0');
    }
    if (k->cut != LZ_CUT_NONE)
        text_print(out, "\\lcut: %s\\l", cut_name(k->cut));
    text_put(out, "\"];\n");
    for (size_t i = 0; i < k->read_count + (k->overwrites != NULL); i++) {
        const lz_explained_array *array = i < k->read_count ? k->reads[i] : k->overwrites;
        array_draw(out, array);
        array_name_write(out, "    ", array, " -> ");
        text_print(out, "kernel%zu%s;\n", number,
                   i < k->read_count ? "" : " [style=dashed, label=\" in place\"]");
    }
    for (size_t i = 0; i < k->write_count; i++) {
        array_draw(out, k->writes[i]);
        text_print(out, "    kernel%zu", number);
        array_name_write(out, " -> ", k->writes[i], ";\n");
    }
}

void graphviz_write(text *out, const explainer *x)
{
    text_put(out,
             "digraph plan {\n"
             "    ranksep=0.3;\n"
             "    node [shape=box, style=filled, color=\"#777777\", margin=\"0.18,0.08\",\n"
             "          fontname=Helvetica, fontsize=11];\n"
             "    edge [color=\"#555555\", arrowsize=0.7, fontname=Helvetica, fontsize=10];\n");
    for (size_t i = 0; i < x->made->shown.kernel_count; i++)
        kernel_draw(out, x->made->shown.kernels[i], i + 1);
    text_put(out, "}\n");
}
