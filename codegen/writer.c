#include "codegen/writer.h"

#include <stdio.h>
#include <string.h>

snippet snippet_of(const char *format, ...)
{
    snippet made;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

void line(writer *w, const char *format, ...)
{
    if (format[0] == '}')
        w->indent--;
    text_print(&w->body, "%*s", 4 * w->indent, "");
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&w->body, format, arguments);
    va_end(arguments);
    text_put(&w->body, "\n");
    if (format[strlen(format) - 1] == '{')
        w->indent++;
}

bool helper_is_new(writer *w, const char *name)
{
    if (words_include(text_string(&w->defined), name, strlen(name)))
        return false;
    text_print(&w->defined, "%s ", name);
    return true;
}

const char *index_type(const writer *w, int width)
{
    return spell_type(kernel_index_type(w->k), width);
}

int width_of(const writer *w, const instruction *in)
{
    return in->varying ? w->k->width : 1;
}

snippet parameter_name(const kernel *k, size_t parameter)
{
    static const char *const roles[] = {
        [ROLE_STEPS] = "steps",   [ROLE_GROUPS] = "groups",   [ROLE_EXTENT] = "extent",
        [ROLE_STRIDE] = "stride", [ROLE_OFFSET] = "offset",   [ROLE_MULTIPLIER] = "multiplier",
        [ROLE_SHIFT] = "shift",   [ROLE_SCALAR] = "scalar",   [ROLE_FAULT] = "fault",
        [ROLE_EPOCH] = "epoch",   [ROLE_STALL] = "stall",     [ROLE_ROUND] = "round",
        [ROLE_PHASE] = "phase",   [ROLE_OWN_ROUND] = "round", [ROLE_ROUNDS] = "rounds"};
    return snippet_of("%s%zu", roles[kernel_parameters(k)[parameter].role], parameter);
}

snippet amount_name(const writer *w, amount number)
{
    if (number.parameter == 0)
        return snippet_of("%d", number.literal);
    return snippet_of("p.%s", parameter_name(w->k, number.parameter - 1U).text);
}

snippet quotient_of(const writer *w, const char *dividend, divisor by, int width)
{
    if (w->k->wide)
        return snippet_of("%s / %s", dividend, amount_name(w, by.value).text);
    return snippet_of("convert_%s(convert_%s(as_%s(%s)) * %s >> %s)", index_type(w, width),
                      spell_type(LZ_UINT64, width), spell_type(LZ_UINT32, width), dividend,
                      amount_name(w, by.multiplier).text, amount_name(w, by.shift).text);
}

static snippet list_of(const char *type, const char *item, int count)
{
    snippet made = snippet_of("((%s)(%s", type, item);
    for (int i = 1; i < count; i++)
        made = snippet_of("%s, %s", made.text, item);
    return snippet_of("%s))", made.text);
}

snippet splat_of(const char *value, lz_dtype dtype, int width)
{
    if (width == 1)
        return snippet_of("%s", value);
    return list_of(spell_type(dtype, width), value, dtype_is_complex(dtype) ? width : 1);
}

snippet lane_of(const char *vector, lz_dtype dtype, int width, int lane)
{
    if (width == 1)
        return snippet_of("%s", vector);
    if (dtype_is_complex(dtype))
        return snippet_of("%s.s%x%x", vector, 2U * (unsigned)lane, 2U * (unsigned)lane + 1);
    return snippet_of("%s.s%x", vector, (unsigned)lane);
}

snippet ramp_of(const char *type, int width, int step)
{
    snippet made = snippet_of("(%s)(0", type);
    for (int lane = 1; lane < width; lane++)
        made = snippet_of("%s, %d", made.text, lane * step);
    return snippet_of("%s)", made.text);
}

int vector_space_of(const kernel *k, int space)
{
    while (space > 0 && !kernel_choice(k, CHOICE_VECTORISE, space))
        space = k->spaces[space].parent;
    return space;
}

bool space_is_predicated(const kernel *k, int space)
{
    const kernel_space *form = &k->spaces[space];
    if (space == 0)
        return kernel_team(k) > 1;
    return form->parent == 0 &&
           (kernel_team(k) > 1 || kernel_amount(k, CHOICE_UNROLL, space) > 1 || form->one_trip);
}

static snippet constant_name(const instruction *in, int width)
{
    const char *type = spell_type(in->dtype, width);
    if (dtype_is_complex(in->dtype))
        return list_of(type, snippet_of("%d, 0", in->offset.literal).text, width);
    return snippet_of("((%s)(%d))", type,
                      in->dtype == LZ_BOOL ? in->offset.literal != 0 : in->offset.literal);
}

snippet value_name(const writer *w, int id, int width)
{
    const instruction *in = &w->instructions[id];
    snippet name = snippet_of("v%d", id);
    if (in->kind == INSTRUCTION_CONSTANT)
        return constant_name(in, width);
    if (in->kind == INSTRUCTION_SCALAR)
        name = snippet_of("p.%s", parameter_name(w->k, in->slot).text);
    else if (in->kind == INSTRUCTION_AXIS)
        name = snippet_of("axis%d_%d", in->space, in->slot);
    else if (in->kind == INSTRUCTION_SUM || in->kind == INSTRUCTION_QUOTIENT)
        name = snippet_of("i%d", id);
    if (!in->varying)
        return splat_of(name.text, in->dtype, width);
    if (!index_is_linear(in) || width == 1)
        return name;
    int space = vector_space_of(w->k, in->space);
    if (in->stride.parameter == 0 && in->stride.literal == 1)
        return snippet_of("(%s + lane%d)", name.text, space);
    return snippet_of("(%s + %s * lane%d)", name.text, amount_name(w, in->stride).text, space);
}

const char *operation_of(writer *w, op_id op, lz_dtype result, lz_dtype dtype, int width,
                         const char *a, const char *b)
{
    text_clear(&w->scratch);
    spell_operation(&w->spelling, &w->scratch, op, result, (lz_dtype[]){dtype, dtype},
                    (const char *[]){a, b}, width);
    return text_string(&w->scratch);
}

const char *choice_of(writer *w, lz_dtype dtype, int width, const char *condition, const char *a,
                      const char *b)
{
    text_clear(&w->scratch);
    spell_operation(&w->spelling, &w->scratch, OP_WHERE, dtype, (lz_dtype[]){LZ_BOOL, dtype, dtype},
                    (const char *[]){condition, a, b}, width);
    return text_string(&w->scratch);
}

const char *storage_type(lz_dtype dtype, int width)
{
    return spell_type(dtype_stored(dtype), width);
}

snippet buffer_named(const kernel *k, int slot)
{
    return slot < k->output_count ? snippet_of("out%d", slot)
                                  : snippet_of("in%d", slot - k->output_count);
}

snippet buffer_name(const writer *w, const instruction *access)
{
    return buffer_named(w->k, access->slot);
}

snippet helper_name(const char *purpose, lz_dtype dtype, int width)
{
    return snippet_of("k_%s_%s%s", purpose, dtype_is_complex(dtype) ? "complex_" : "",
                      storage_type(dtype, width));
}

static snippet half_helper(writer *w, bool widen, int width)
{
    const char *bits = storage_type(LZ_FLOAT16, width), *floats = spell_type(LZ_FLOAT32, width);
    snippet name = helper_name(widen ? "from_half" : "to_half", LZ_FLOAT32, width);
    snippet count = width > 1 ? snippet_of("%d", width) : snippet_of("%s", "");
    if (!helper_is_new(w, name.text))
        return name;
    if (widen)
        text_print(&w->helpers,
                   "static inline %s %s(%s bits)\n{\n"
                   "    return vload_half%s(0, (const private half *)&bits);\n}\n\n",
                   floats, name.text, bits, count.text);
    else
        text_print(
            &w->helpers,
            "static inline %s %s(%s value)\n{\n    %s bits;\n"
            "    vstore_half%s_rte(value, 0, (private half *)&bits);\n    return bits;\n}\n\n",
            bits, name.text, floats, bits, count.text);
    return name;
}

static snippet bfloat_helper(writer *w, bool widen, int width)
{
    const char *bits = storage_type(LZ_BFLOAT16, width), *floats = spell_type(LZ_FLOAT32, width);
    const char *words = spell_type(LZ_UINT32, width);
    snippet name = helper_name(widen ? "from_bfloat" : "to_bfloat", LZ_FLOAT32, width);
    if (!helper_is_new(w, name.text))
        return name;
    if (widen)
        text_print(&w->helpers,
                   "static inline %s %s(%s bits)\n{\n"
                   "    return as_%s(convert_%s(bits) << 16);\n}\n\n",
                   floats, name.text, bits, floats, words);
    else
        text_print(&w->helpers,
                   "static inline %s %s(%s value)\n{\n    %s bits = as_%s(value);\n"
                   "    bits = value != value ? bits | 0x400000U"
                   " : bits + 0x7fffU + (bits >> 16 & 1U);\n"
                   "    return convert_%s(bits >> 16);\n}\n\n",
                   bits, name.text, floats, words, words, bits);
    return name;
}

snippet short_float_helper(writer *w, lz_dtype dtype, bool widen, int width)
{
    return (dtype == LZ_FLOAT16 ? half_helper : bfloat_helper)(w, widen, width);
}

snippet live_name(const writer *w, int space)
{
    return w->k->spaces[space].full_vectors ? snippet_of("%d", w->k->width)
                                            : snippet_of("live%d", space);
}

snippet lane_distance(const writer *w, const instruction *address)
{
    int spread = lane_spread(w->k, vector_space_of(w->k, address->space));
    if (address->stride.parameter == 0)
        return snippet_of("%d", address->stride.literal * spread);
    snippet stride = amount_name(w, address->stride);
    return spread > 1 ? snippet_of("%s * %d", stride.text, spread) : stride;
}
