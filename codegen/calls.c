/* Calls of the user's functions inside a generated kernel.
 *
 * Every name that a definition gives to anything gets a prefix of its own, so that it clashes with
 * no other definition, no built-in function and nothing that the emitter writes. */
#include "codegen/writer.h"
#include "jit/base/c_tokens.h"
#include "jit/ir/routine.h"

/* ---- Definitions ---- */

static bool source_pastes(const char *source)
{
    c_token t = c_token_first(source);
    while (t.kind != C_END && !c_token_is(t, "##"))
        t = c_token_after(t);
    return t.kind != C_END;
}

static bool token_is_renamed(const definition *owner, c_token before, c_token t)
{
    bool member = c_token_among(before, ". ->");
    const hash_set *words = &owner->words;
    return words_have(words, WORD_MACRO, t) ||
           (words_have(words, WORD_NAME, t) && (!member || words_have(words, WORD_FIELD, t)));
}

/* With an empty prefix nothing is renamed. `inline` alone would leave no code to call. */
static void source_copy(const definition *owner, const char *prefix, text *out)
{
    const char *copied = owner->source;
    bool pragma = false;
    c_token before = {.start = ""};
    for (c_token t = c_token_first(copied); t.kind != C_END; before = t, t = c_token_after(t)) {
        pragma = t.directive_place > 1 && (pragma || c_token_is(t, "pragma"));
        bool directive_word = t.directive_place == 2 || (pragma && t.directive_place == 3);
        if (t.kind != C_WORD || directive_word)
            continue;
        bool dropped = !words_have(&owner->words, WORD_MACRO, t) &&
                       c_token_among(t, "inline __inline __inline__");
        if (!dropped && !token_is_renamed(owner, before, t))
            continue;
        text_append(out, copied, (size_t)(t.start - copied));
        text_put(out, dropped ? "" : prefix);
        copied = dropped ? t.start + t.length : t.start;
    }
    text_print(out, "%s\n\n", copied);
}

/* A line for each word: its definition with the prefix, or without one the end of that. */
static void words_define(const char *words, const char *prefix, text *out)
{
    for (c_token t = c_token_first(words); t.kind != C_END; t = c_token_after(t)) {
        int length = (int)t.length;
        if (prefix)
            text_print(out, "#define %.*s %s%.*s\n", length, t.start, prefix, length, t.start);
        else
            text_print(out, "#undef %.*s\n", length, t.start);
    }
}

static void definition_emit(const definition *owner, const char *prefix, text *out)
{
    if (!source_pastes(owner->source)) {
        source_copy(owner, prefix, out);
        return;
    }
    /* Only the preprocessor sees the names that pasting makes, so it has to do the renaming. */
    words_define(owner->names, prefix, out);
    source_copy(owner, "", out);
    words_define(owner->names, NULL, out);
    words_define(owner->macros, NULL, out);
    text_put(out, "\n");
}

/* The prefix of the function's definition, which is written out the first time. */
static snippet definition_prefix(writer *w, const definition *owner)
{
    int first = 0;
    while (w->k->functions[first]->owner != owner)
        first++;
    snippet prefix = snippet_of("lz_user%d_", first);
    if (helper_is_new(w, prefix.text))
        definition_emit(owner, prefix.text, &w->helpers);
    return prefix;
}

/* ---- Several results ---- */

static snippet results_type(writer *w, int slot, int width)
{
    const user_function *function = w->k->functions[slot];
    snippet name = snippet_of("k_results%d_%d", slot, width);
    if (helper_is_new(w, name.text)) {
        text_put(&w->helpers, "typedef struct {\n");
        for (int i = 0; i < function->result_count; i++)
            text_print(&w->helpers, "    %s r%d;\n", spell_type(function->results[i], width), i);
        text_print(&w->helpers, "} %s;\n\n", name.text);
    }
    return name;
}

snippet value_type(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    if (in->kind == INSTRUCTION_CALL && !function_is_plain(w->k->functions[in->slot]))
        return results_type(w, in->slot, width_of(w, in));
    return snippet_of("%s", spell_type(in->dtype, width_of(w, in)));
}

/* The statement that calls the function on aN, and points it to rN. */
static void wrapped_call_emit(const user_function *function, const char *prefix, text *out)
{
    text_put(out, "    ");
    if (function->record)
        text_print(out, "const %s%s%s whole = ", function->is_tagged ? "struct " : "", prefix,
                   function->record);
    else if (function->returned_count > 0)
        text_put(out, "r0 = ");
    text_print(out, "%s%s(", prefix, function->name);
    int argument = 0, result = function->returned_count;
    for (int i = 0; argument < function->parameter_count || result < function->result_count; i++) {
        bool points = function->pointers >> i & 1;
        text_print(out, "%s%s%d", i > 0 ? ", " : "", points ? "&r" : "a",
                   points ? result++ : argument++);
    }
    text_put(out, ");\n");
    c_token field = c_token_first(function->record ? function->fields : "");
    for (int i = 0; field.kind != C_END; i++, field = c_token_after(field)) {
        bool renamed = words_have(&function->owner->words, WORD_NAME, field);
        text_print(out, "    r%d = whole.%s%.*s;\n", i, renamed ? prefix : "", (int)field.length,
                   field.start);
    }
}

/* A function of our own, which takes only the numbers and returns all the results. */
static snippet wrapper_name(writer *w, int slot, const char *prefix)
{
    const user_function *function = w->k->functions[slot];
    snippet type = results_type(w, slot, 1), name = snippet_of("k_call%d", slot);
    text *out = &w->helpers;
    if (!helper_is_new(w, name.text))
        return name;
    text_print(out, "%s %s(%s", type.text, name.text, function->parameter_count ? "" : "void");
    for (int i = 0; i < function->parameter_count; i++)
        text_print(out, "%s%s a%d", i > 0 ? ", " : "", spell_type(function->parameters[i], 1), i);
    text_put(out, ")\n{\n");
    for (int i = 0; i < function->result_count; i++) {
        lz_dtype dtype = function->results[i];
        text_print(out, "    %s r%d = 0;\n", dtype == LZ_BOOL ? "bool" : spell_type(dtype, 1), i);
    }
    wrapped_call_emit(function, prefix, out);
    text_print(out, "    return (%s){", type.text);
    for (int i = 0; i < function->result_count; i++)
        text_print(out, "%sr%d", i > 0 ? ", " : "", i);
    text_put(out, "};\n}\n\n");
    return name;
}

/* ---- Calls ---- */

/* Lanes past the end hold junk, on which a user's loop might never end: they repeat lane 0. */
static void argument_declare(writer *w, int id, int place, int value)
{
    lz_dtype dtype = w->instructions[value].dtype;
    int width = w->k->width, space = vector_space_of(w->k, w->instructions[id].space);
    snippet name = snippet_of("a%d_%d", id, place);
    line(w, "%s %s = %s;", spell_type(dtype, width), name.text, value_name(w, value, width).text);
    if (w->k->spaces[space].full_vectors || w->lanes == FULL)
        return;
    snippet first = splat_of(lane_of(name.text, dtype, width, 0).text, dtype, width);
    line(w, "%s = %s;", name.text,
         choice_of(w, dtype, width, snippet_of("mask%d", space).text, name.text, first.text));
}

/* Appends one lane's arguments to the scratch text, in parentheses. */
static void arguments_spell(writer *w, int id, int lane)
{
    const instruction *in = &w->instructions[id];
    const kernel_term *arguments = &kernel_terms(w->k)[in->first_term];
    int width = width_of(w, in);
    text_put(&w->scratch, "(");
    for (int i = 0; i < in->term_count; i++) {
        const instruction *argument = &w->instructions[arguments[i].value];
        snippet name = width > 1 && argument->varying
                           ? lane_of(snippet_of("a%d_%d", id, i).text, argument->dtype, width, lane)
                           : value_name(w, arguments[i].value, 1);
        text_print(&w->scratch, "%s%s", i > 0 ? ", " : "", name.text);
    }
    text_put(&w->scratch, ")");
}

static void plain_call_emit(writer *w, int id, const char *prefix)
{
    const instruction *in = &w->instructions[id];
    int width = width_of(w, in);
    text *out = &w->scratch;
    text_clear(out);
    for (int lane = 0; lane < width; lane++) {
        if (width > 1)
            text_print(out, "%s\n%*s", lane > 0 ? "," : "", 4 * w->indent + 4, "");
        text_print(out, "%s%s%s", in->dtype == LZ_BOOL ? "(uchar)" : "", prefix,
                   w->k->functions[in->slot]->name);
        arguments_spell(w, id, lane);
    }
    const char *type = spell_type(in->dtype, width);
    if (width > 1)
        line(w, "const %s v%d = (%s)(%s);", type, id, type, text_string(out));
    else
        line(w, "const %s v%d = %s;", type, id, text_string(out));
}

static void results_call_emit(writer *w, int id, const char *prefix)
{
    const instruction *in = &w->instructions[id];
    const user_function *function = w->k->functions[in->slot];
    int width = width_of(w, in);
    snippet wrapper = wrapper_name(w, in->slot, prefix), type = results_type(w, in->slot, 1);
    text *out = &w->scratch;
    for (int lane = 0; lane < width; lane++) {
        text_clear(out);
        arguments_spell(w, id, lane);
        line(w, "const %s v%d_%d = %s%s;", type.text, id, lane, wrapper.text, text_string(out));
    }
    text_clear(out);
    for (int i = 0; i < function->result_count; i++) {
        text_print(out, "%s(%s)(", i > 0 ? ", " : "", spell_type(function->results[i], width));
        for (int lane = 0; lane < width; lane++)
            text_print(out, "%sv%d_%d.r%d", lane > 0 ? ", " : "", id, lane, i);
        text_put(out, ")");
    }
    line(w, "const %s v%d = {%s};", value_type(w, id).text, id, text_string(out));
}

void call_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    const kernel_term *arguments = &kernel_terms(w->k)[in->first_term];
    const user_function *function = w->k->functions[in->slot];
    snippet prefix = definition_prefix(w, function->owner);
    for (int i = 0; i < in->term_count; i++)
        if (width_of(w, in) > 1 && w->instructions[arguments[i].value].varying)
            argument_declare(w, id, i, arguments[i].value);
    if (function_is_plain(function))
        plain_call_emit(w, id, prefix.text);
    else
        results_call_emit(w, id, prefix.text);
}
