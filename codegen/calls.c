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

/* ---- Calls ---- */

/* Lanes past the end hold junk, on which a user's loop might never end: they repeat lane 0. */
static void argument_declare(writer *w, int id, int place, int value)
{
    lz_dtype dtype = w->instructions[value].dtype;
    int width = w->k->width, space = vector_space_of(w->k, w->instructions[id].space);
    snippet name = snippet_of("a%d_%d", id, place);
    line(w, "%s %s = %s;", spell_type(dtype, width), name.text, value_name(w, value, width).text);
    if (w->k->spaces[space].exact || w->lanes == FULL)
        return;
    snippet first = splat_of(lane_of(name.text, dtype, width, 0).text, dtype, width);
    line(w, "%s = %s;", name.text,
         choice_of(w, dtype, width, snippet_of("mask%d", space).text, name.text, first.text));
}

void call_emit(writer *w, int id)
{
    const instruction *in = &w->instructions[id];
    const kernel_term *arguments = &kernel_terms(w->k)[in->first_term];
    const user_function *function = w->k->functions[in->slot];
    snippet prefix = definition_prefix(w, function->owner);
    int width = width_of(w, in);
    for (int i = 0; i < in->term_count; i++)
        if (width > 1 && w->instructions[arguments[i].value].varying)
            argument_declare(w, id, i, arguments[i].value);
    text *out = &w->scratch;
    text_clear(out);
    for (int lane = 0; lane < width; lane++) {
        if (width > 1)
            text_print(out, "%s\n%*s", lane > 0 ? "," : "", 4 * w->indent + 4, "");
        text_print(out, "%s%s%s(", in->dtype == LZ_BOOL ? "(uchar)" : "", prefix.text,
                   function->name);
        for (int i = 0; i < in->term_count; i++) {
            const instruction *argument = &w->instructions[arguments[i].value];
            snippet name =
                width > 1 && argument->varying
                    ? lane_of(snippet_of("a%d_%d", id, i).text, argument->dtype, width, lane)
                    : value_name(w, arguments[i].value, 1);
            text_print(out, "%s%s", i > 0 ? ", " : "", name.text);
        }
        text_put(out, ")");
    }
    const char *type = spell_type(in->dtype, width);
    if (width > 1)
        line(w, "const %s v%d = (%s)(%s);", type, id, type, text_string(out));
    else
        line(w, "const %s v%d = %s;", type, id, text_string(out));
}
