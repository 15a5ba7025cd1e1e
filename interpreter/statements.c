/* Statements. Each gives back the registers of its temporaries when it ends. */
#include "interpreter/translator.h"

static const c_value no_condition;

static void condition_translate(translator *t, jump_list *jumps, opcode code)
{
    scope_mark temporaries = scope_enter(t);
    jump_add(t, jumps, code, expression_translate(t));
    scope_leave(t, temporaries);
}

static void bracketed_condition_translate(translator *t, jump_list *jumps)
{
    next_expect(t, "(");
    condition_translate(t, jumps, DO_JUMP_UNLESS);
    next_expect(t, ")");
}

static void if_translate(translator *t)
{
    jump_list to_end = {0};
    do {
        jump_list to_else = {0};
        bracketed_condition_translate(t, &to_else);
        statement_translate(t);
        bool has_else = next_accept(t, "else");
        if (has_else)
            jump_add(t, &to_end, DO_JUMP, no_condition);
        jumps_land(t, &to_else);
        if (!has_else) {
            jumps_land(t, &to_end);
            return;
        }
    } while (next_accept(t, "if"));
    statement_translate(t);
    jumps_land(t, &to_end);
}

/* ---- Loops ---- */

static void body_translate(translator *t, jump_list *breaks)
{
    jump_list continues = {0}, *outer_breaks = t->breaks, *outer_continues = t->continues;
    t->breaks = breaks;
    t->continues = &continues;
    statement_translate(t);
    jumps_land(t, &continues);
    t->breaks = outer_breaks;
    t->continues = outer_continues;
}

static void loop_close(translator *t, int start, jump_list *breaks)
{
    jump_back(t, start);
    jumps_land(t, breaks);
}

static void while_translate(translator *t)
{
    jump_list breaks = {0};
    int start = code_position(t);
    bracketed_condition_translate(t, &breaks);
    body_translate(t, &breaks);
    loop_close(t, start, &breaks);
}

static void do_translate(translator *t)
{
    jump_list breaks = {0};
    int start = code_position(t);
    body_translate(t, &breaks);
    next_expect(t, "while");
    bracketed_condition_translate(t, &breaks);
    next_expect(t, ";");
    loop_close(t, start, &breaks);
}

/* The step is read out of its order, after the body. */
static void for_translate(translator *t)
{
    jump_list breaks = {0};
    symbol *const *body = group_skip(t, t->next);
    next_expect(t, "(");
    statement_translate(t);
    int start = code_position(t);
    if (!next_is(t, ";"))
        condition_translate(t, &breaks, DO_JUMP_UNLESS);
    next_expect(t, ";");
    symbol *const *step = t->next;
    t->next = body;
    body_translate(t, &breaks);
    symbol *const *end = t->next;
    t->next = step;
    if (!next_is(t, ")"))
        expression_translate(t);
    next_expect(t, ")");
    t->next = end;
    loop_close(t, start, &breaks);
}

/* ---- Switches ---- */

/* The tests come after the body, once its cases are known. */
static void switch_translate(translator *t)
{
    case_list cases = {0}, *outer_cases = t->cases;
    jump_list to_tests = {0}, breaks = {0}, *outer_breaks = t->breaks;
    next_expect(t, "(");
    c_value chosen = value_promote(t, expression_translate(t));
    next_expect(t, ")");
    jump_add(t, &to_tests, DO_JUMP, no_condition);
    t->cases = &cases;
    t->breaks = &breaks;
    statement_translate(t);
    t->cases = outer_cases;
    t->breaks = outer_breaks;
    jump_add(t, &breaks, DO_JUMP, no_condition);
    jumps_land(t, &to_tests);
    int otherwise = -1;
    for (size_t i = 0; i < cases.count; i++) {
        switch_case next = cases.items[i];
        c_value label = constant_of(chosen.type, integer_wrap(chosen.type->lane, next.value));
        if (next.is_default)
            otherwise = next.target;
        else
            operation_emit(
                t, (operation){.code = DO_JUMP_IF,
                               .detail = next.target,
                               .a = operand_of(t, binary_apply(t, DO_EQUAL, chosen, label))});
    }
    if (otherwise >= 0)
        jump_back(t, otherwise);
    jumps_land(t, &breaks);
}

static void labels_translate(translator *t)
{
    while (t->cases && (next_is(t, "case") || next_is(t, "default"))) {
        switch_case found = {.is_default = symbol_is(*t->next++, "default")};
        found.value = found.is_default ? 0 : constant_translate(t);
        found.target = code_position(t);
        next_expect(t, ":");
        append(t, t->cases, found);
    }
}

/* ---- The rest ---- */

static void return_translate(translator *t)
{
    const c_function *f = t->function;
    if (!next_is(t, ";"))
        place_write(t, f->returned, value_convert(t, expression_translate(t), f->result));
    operation_emit(t, (operation){.code = DO_RETURN, .a = operand_of(t, f->link)});
}

static void simple_translate(translator *t)
{
    if (next_accept(t, "return"))
        return_translate(t);
    else if (t->breaks && next_accept(t, "break"))
        jump_add(t, t->breaks, DO_JUMP, no_condition);
    else if (t->continues && next_accept(t, "continue"))
        jump_add(t, t->continues, DO_JUMP, no_condition);
    else if (next_accept(t, "asm") || next_accept(t, "__asm__"))
        asm_translate(t);
    else if (!next_is(t, ";"))
        expression_translate(t);
    next_expect(t, ";");
}

void statement_translate(translator *t)
{
    labels_translate(t);
    if (starts_type(*t->next)) {
        declaration_translate(t);
        return;
    }
    scope_mark mark = scope_enter(t);
    nesting_enter(t);
    if (next_accept(t, "{"))
        while (!next_accept(t, "}"))
            statement_translate(t);
    else if (next_accept(t, "if"))
        if_translate(t);
    else if (next_accept(t, "for"))
        for_translate(t);
    else if (next_accept(t, "while"))
        while_translate(t);
    else if (next_accept(t, "do"))
        do_translate(t);
    else if (next_accept(t, "switch"))
        switch_translate(t);
    else
        simple_translate(t);
    nesting_leave(t);
    scope_leave(t, mark);
}
