#include "codegen/state.h"

state state_renamed(const state *s, int width, const char *prefix)
{
    state renamed = *s;
    renamed.width = width;
    for (int i = 0; i < s->count; i++)
        renamed.parts[i] = s->count > 1 ? snippet_of("%s_%d", prefix, i) : snippet_of("%s", prefix);
    return renamed;
}

state state_named(const writer *w, int id, int width, const char *prefix)
{
    const instruction *in = &w->instructions[id];
    state s = {.how = in->op,
               .count = combiner_components(in->op),
               .keeps_negative_zero = in->kind == INSTRUCTION_SCAN || in->of_scan};
    for (int i = 0; i < s.count; i++)
        s.types[i] = w->instructions[in->operands[s.how == COMBINE_MOMENTS ? 0 : i]].dtype;
    s.counts_up = combiner_locates(s.how) && !w->instructions[in->operands[1]].scattered &&
                  !dtype_is_complex(s.types[0]);
    return state_renamed(&s, width, prefix);
}

static const char *extreme_of(lz_dtype dtype, bool highest)
{
    static const char *const limits[][2] = {[LZ_BOOL] = {"0", "1"},
                                            [LZ_INT8] = {"SCHAR_MIN", "SCHAR_MAX"},
                                            [LZ_INT16] = {"SHRT_MIN", "SHRT_MAX"},
                                            [LZ_INT32] = {"INT_MIN", "INT_MAX"},
                                            [LZ_INT64] = {"LONG_MIN", "LONG_MAX"},
                                            [LZ_UINT8] = {"0", "UCHAR_MAX"},
                                            [LZ_UINT16] = {"0", "USHRT_MAX"},
                                            [LZ_UINT32] = {"0", "UINT_MAX"},
                                            [LZ_UINT64] = {"0", "ULONG_MAX"},
                                            [LZ_FLOAT16] = {"-INFINITY", "INFINITY"}};
    return limits[dtype_is_inexact(dtype) ? LZ_FLOAT16 : dtype][highest];
}

snippet state_identity(const state *s, int component)
{
    lz_dtype dtype = s->types[component];
    bool multiplies = s->how == COMBINE_PRODUCT || s->how == COMBINE_SCALED_PRODUCT;
    if (multiplies && dtype_is_complex(dtype))
        return splat_of(snippet_of("((%s)(1, 0))", spell_type(dtype, 1)).text, dtype, s->width);
    const char *number = "0";
    if (multiplies)
        number = component == 0 ? "1" : "0";
    else if (s->how == COMBINE_SUM && dtype_is_inexact(dtype))
        number = s->keeps_negative_zero ? "-0.0f" : "0";
    else if (s->how != COMBINE_SUM && s->how != COMBINE_MOMENTS &&
             !(component == 1 && s->counts_up))
        number =
            extreme_of(dtype, s->how == COMBINE_MIN || s->how == COMBINE_ARGMIN || component == 1);
    return snippet_of("((%s)(%s))", spell_type(dtype, s->width), number);
}

void state_declare(writer *w, const state *s)
{
    for (int i = 0; i < s->count; i++)
        line(w, "%s %s = %s;", spell_type(s->types[i], s->width), s->parts[i].text,
             state_identity(s, i).text);
}

void state_copy(writer *w, const state *into, const state *from)
{
    for (int i = 0; i < into->count; i++)
        line(w, "%s = %s;", into->parts[i].text, from->parts[i].text);
}

void state_declare_as(writer *w, const state *s, const state *from)
{
    for (int i = 0; i < s->count; i++)
        line(w, "%s %s = %s;", spell_type(s->types[i], s->width), s->parts[i].text,
             from->parts[i].text);
}

void state_publish(writer *w, const state *s, int id, int first)
{
    for (int i = 0; i < s->count; i++)
        line(w, "const %s result%d_%d = %s;", spell_type(s->types[i], s->width), id, first + i,
             s->parts[i].text);
}

void state_reset(writer *w, const state *s)
{
    for (int i = 0; i < s->count; i++)
        line(w, "%s = %s;", s->parts[i].text, state_identity(s, i).text);
}

void terms_declare(writer *w, int id, const state *terms, bool masked)
{
    const instruction *in = &w->instructions[id];
    for (int i = 0; i < in->operand_count; i++) {
        snippet value = value_name(w, in->operands[i], terms->width);
        line(w, "%s %s = %s;", spell_type(terms->types[i], terms->width), terms->parts[i].text,
             masked
                 ? choice_of(w, terms->types[i], terms->width, snippet_of("mask%d", in->slot).text,
                             value.text, state_identity(terms, i).text)
                 : value.text);
    }
}

void terms_guard(writer *w, int id, const state *terms)
{
    const instruction *in = &w->instructions[id];
    for (int i = 0; i < in->operand_count && space_is_predicated(w->k, in->slot); i++)
        line(w, "%s = valid%d ? %s : %s;", terms->parts[i].text, in->slot, terms->parts[i].text,
             state_identity(terms, i).text);
}

static void test_declare(writer *w, const char *name, op_id op, lz_dtype dtype, int width,
                         const char *a, const char *b)
{
    line(w, "%s %s = %s;", spell_type(LZ_BOOL, width), name,
         operation_of(w, op, LZ_BOOL, dtype, width, a, b));
}

static void winner_take(writer *w, const state *into, const state *from)
{
    for (int i = 0; i < 2; i++)
        line(w, "%s = %s;", into->parts[i].text,
             choice_of(w, into->types[i], into->width, "wins", from->parts[i].text,
                       into->parts[i].text));
}

static void positions_merge(writer *w, const state *into, const state *from)
{
    const char *old = into->parts[0].text, *fresh = from->parts[0].text,
               *wins = "(beats | (ties & earlier))";
    lz_dtype dtype = into->types[0];
    int width = into->width;
    line(w, "{");
    test_declare(w, "beats", into->how == COMBINE_ARGMIN ? OP_LESS : OP_GREATER, dtype, width,
                 fresh, old);
    test_declare(w, "ties", OP_EQUAL, dtype, width, fresh, old);
    test_declare(w, "earlier", OP_LESS, into->types[1], width, from->parts[1].text,
                 into->parts[1].text);
    if (dtype_is_inexact(dtype)) {
        test_declare(w, "new_nan", OP_ISNAN, dtype, width, fresh, NULL);
        test_declare(w, "old_known", OP_EQUAL, dtype, width, old, old);
        if (dtype_is_complex(dtype))
            line(w, "beats &= old_known;");
        wins = "beats | (ties & earlier) | (new_nan & (old_known | earlier))";
    }
    line(w, "const %s wins = %s;", spell_type(LZ_BOOL, width), wins);
    winner_take(w, into, from);
    line(w, "}");
}

/* Real significands stay from 1 to 2, so their product has at most one bit to give up. */
static void scaled_products_merge(writer *w, const state *into, const state *from)
{
    lz_dtype dtype = into->types[0];
    int width = into->width;
    const char *type = spell_type(dtype, width), *longs = spell_type(LZ_INT64, width);
    line(w, "{");
    line(w, "const %s product = %s;", type,
         operation_of(w, OP_MULTIPLY, dtype, dtype, width, into->parts[0].text,
                      from->parts[0].text));
    if (dtype_is_complex(dtype)) {
        line(w, "const %s excess = %s;", longs,
             operation_of(w, OP_EXPONENT, LZ_INT64, dtype, width, "product", NULL));
        line(w, "%s = %s;", into->parts[0].text,
             operation_of(w, OP_SCALE, dtype, dtype, width, "(-excess)", "product"));
    } else {
        line(w, "const %s excess = convert_%s(fabs(product) >= 2) & 1;", longs, longs);
        line(w, "%s = fabs(product) >= 2 ? product * 0.5f : product;", into->parts[0].text);
    }
    line(w, "%s += %s + excess;", into->parts[1].text, from->parts[1].text);
    line(w, "}");
}

/* The formula of Chan, Golub and LeVeque. */
static void moments_merge(writer *w, const state *into, const state *from)
{
    const char *type = spell_type(into->types[0], into->width), *count = into->parts[0].text;
    line(w, "{");
    line(w, "const %s gap = %s - %s;", type, from->parts[1].text, into->parts[1].text);
    line(w, "const %s pull = gap * (%s / fmax(%s + %s, (%s)1));", type, from->parts[0].text, count,
         from->parts[0].text, type);
    line(w, "%s += %s + pull * (gap * %s);", into->parts[2].text, from->parts[2].text, count);
    line(w, "%s += pull;", into->parts[1].text);
    line(w, "%s += %s;", count, from->parts[0].text);
    line(w, "}");
}

void state_add_sample(writer *w, const state *into, const char *count, const char *sample,
                      bool same_counts)
{
    lz_dtype dtype = into->types[0];
    int width = into->width;
    const char *counted = spell_type(dtype, same_counts ? 1 : width), *mean = into->parts[1].text;
    const char *first = same_counts && width > 1 ? ".s0" : "";
    line(w, "{");
    line(w, "const %s count = %s%s + %s%s;", counted, into->parts[0].text, first, count, first);
    line(w, "const %s share = %s(max(count, (%s)1));", counted,
         reciprocal_of_count(w, dtype, same_counts ? 1 : width).text, counted);
    line(w, "const %s gap = (%s - %s) * %s;", spell_type(dtype, width), sample, mean, count);
    line(w, "%s = count;", into->parts[0].text);
    line(w, "%s = fma(gap, (%s)share, %s);", mean, spell_type(dtype, width), mean);
    line(w, "%s = fma(gap, %s - %s, %s);", into->parts[2].text, sample, mean, into->parts[2].text);
    line(w, "}");
}

void state_merge(writer *w, const state *into, const state *from)
{
    const char *target = into->parts[0].text;
    if (into->how == COMBINE_MOMENTS)
        moments_merge(w, into, from);
    else if (into->how == COMBINE_SCALED_PRODUCT)
        scaled_products_merge(w, into, from);
    else if (combiner_locates(into->how))
        positions_merge(w, into, from);
    else
        line(w, "%s = %s;", target,
             operation_of(w, combiner_op(into->how, 0), into->types[0], into->types[0], into->width,
                          target, from->parts[0].text));
}

void state_advance(writer *w, const state *into, const state *next)
{
    if (!into->counts_up) {
        state_merge(w, into, next);
        return;
    }
    const char *old = into->parts[0].text, *type = spell_type(LZ_BOOL, into->width);
    line(w, "{");
    line(w, "const %s wins = convert_%s(!(%s %s %s) & (%s == %s)) & (uchar)1;", type, type,
         next->parts[0].text, into->how == COMBINE_ARGMIN ? ">=" : "<=", old, old, old);
    winner_take(w, into, next);
    line(w, "}");
}
