/* Functions. Only those that the kernel may reach are translated, each after all that it calls, so
 * that its registers and private memory can follow theirs. */
#include "interpreter/translator.h"
#include "jit/base/numbers.h"

void function_note(translator *t, const declarator *declared)
{
    c_function *f = translator_allocate(t, 1, sizeof *f);
    *f = (c_function){
        .result = declared->type, .parameters = t->next + 1, .body = group_skip(t, t->next)};
    t->next = group_skip(t, f->body);
    if (symbol_is(*f->body, ";"))
        return;
    if (!symbol_is(*f->body, "{"))
        refuse(t, "code with '%s' where it expects a function's body", (*f->body)->text);
    meaning_add(t, &declared->name->meaning, (meaning){.kind = MEANS_FUNCTION, .function = f});
}

static c_function *function_named(const symbol *token)
{
    return token->meaning && token->meaning->kind == MEANS_FUNCTION ? token->meaning->function
                                                                    : NULL;
}

/* Whether the & at this token may be the unary one. After a bracket, that is only so in a cast. */
static bool takes_address(symbol *const *token)
{
    const symbol *before = token[-1];
    if (symbol_is(before, ")"))
        return symbol_is(token[-2], "*");
    return before->kind == C_MARK ? !symbol_is(before, "]") : symbol_is(before, "return");
}

/* It is settled beforehand which variables live in memory. */
static void addresses_find(const c_function *f, symbol *const *end)
{
    for (symbol *const *token = f->body; token < end; token++) {
        if (!symbol_is(*token, "&") || !takes_address(token))
            continue;
        symbol *const *name = token + 1;
        while (symbol_is(*name, "("))
            name++;
        if (!symbol_is(name[1], "[") && !symbol_is(name[1], "->"))
            (*name)->addressed_in = f;
    }
}

static void parameter_translate(translator *t, c_function *f)
{
    specifiers given = specifiers_parse(t);
    declarator declared = declarator_parse(t, &given);
    if (declared.type == t->void_type)
        return;
    if (declared.type->kind == TYPE_ARRAY)
        declared.type =
            pointer_type(t, declared.type->target, given.is_volatile && given.is_global);
    c_value place = variable_needs_memory(t, &declared) ? private_take(t, declared.type)
                                                        : registers_take(t, declared.type);
    append(t, &f->arguments, place);
    if (declared.name)
        name_bind(t, declared.name, place);
}

static void definition_translate(translator *t, c_function *f)
{
    t->function = f;
    t->most_registers = t->registers = f->registers_end;
    t->most_private_bytes = t->private_bytes = f->private_end;
    f->entry = code_position(t);
    f->link = registers_take(t, number_type(t, LANE_ULONG, 1));
    f->returned = registers_take(t, f->result);
    for (t->next = f->parameters; !next_accept(t, ")"); next_accept(t, ","))
        parameter_translate(t, f);
    statement_translate(t);
    operation_emit(t, (operation){.code = DO_RETURN, .a = operand_of(t, f->link)});
    f->registers_end = t->most_registers;
    f->private_end = t->most_private_bytes;
}

void function_translate(translator *t, c_function *f)
{
    scope_mark outside = scope_enter(t);
    symbol *const *end = group_skip(t, f->body);
    f->is_open = true;
    f->registers_end = outside.registers;
    f->private_end = outside.private_bytes;
    nesting_enter(t);
    for (symbol *const *token = f->body; token < end; token++) {
        c_function *called = symbol_is(token[1], "(") ? function_named(*token) : NULL;
        if (!called)
            continue;
        if (called->is_open)
            refuse(t, "the function '%s', which calls itself", (*token)->text);
        if (called->entry == 0)
            function_translate(t, called);
        f->registers_end = (uint32_t)greatest(f->registers_end, called->registers_end);
        f->private_end = (uint32_t)greatest(f->private_end, called->private_end);
    }
    nesting_leave(t);
    addresses_find(f, end);
    definition_translate(t, f);
    f->is_open = false;
    scope_leave(t, outside);
}

c_value function_call(translator *t, const c_function *f, size_t count, const c_value *arguments)
{
    if (f->entry == 0 || count != f->arguments.count)
        refuse(t, "a call with the wrong number of arguments, or outside a function");
    for (size_t i = 0; i < count; i++)
        place_write(t, f->arguments.items[i],
                    value_convert(t, arguments[i], f->arguments.items[i].type));
    operation_emit(t,
                   (operation){.code = DO_CALL, .to = operand_of(t, f->link), .detail = f->entry});
    return f->result->kind == TYPE_VOID ? constant_of(f->result, 0)
                                        : value_duplicate(t, f->returned);
}
