/* Reads a text for lz_define: what it declares, what its functions cost, and whether they depend on
 * anything but their arguments. */
#include "jit/base/c_tokens.h"
#include "jit/base/numbers.h"
#include "jit/clang/examiner.h"
#include "jit/clang/nesting.h"
#include "jit/lang/lexer.h"

#include <string.h>

enum {
    MOST_FUNCTIONS = 1024,
    COSTLY_BUILT_IN = 20,
    ASSUMED_TRIPS = 32,
    HIGHEST_COST = 1 << 14
};

/* ---- Tokens ---- */

/* Any other could change the meaning of the kernel that the text is put in. */
static bool pragma_is_harmless(c_token pragma)
{
    c_token first = c_token_after(pragma), second = c_token_after(first);
    c_token extension = c_token_after(second);
    return c_token_among(first, "unroll nounroll once") ||
           (c_token_is(first, "OPENCL") && c_token_is(second, "EXTENSION") &&
            c_token_is(extension, "cl_khr_fp64") &&
            c_token_is(c_token_after(c_token_after(extension)), "enable"));
}

static const char *token_complaint(c_token t)
{
    if (t.directive_place == 2 && c_token_among(t, "include include_next import embed"))
        return "a definition cannot include files, since its text is the key of its kernels";
    if (t.directive_place == 2 && c_token_is(t, "pragma") && !pragma_is_harmless(t))
        return "a definition may only have pragmas that unroll a loop or enable cl_khr_fp64";
    if (c_token_is(t, "_Pragma") &&
        strncmp(c_token_after(c_token_after(t)).start, "\"unroll", 7) != 0)
        return "a definition may only use _Pragma to unroll a loop";
    if (c_token_among(t, "kernel __kernel"))
        return "a kernel is not a scalar function: give it to lz_launch";
    if (c_token_among(t, "asm __asm __asm__"))
        return "a pure function cannot hold assembly";
    if (c_token_among(t, "__DATE__ __TIME__ __TIMESTAMP__ __COUNTER__"))
        return "a pure function cannot depend on when or where it is compiled";
    return NULL;
}

/* Whatever is beyond ASCII counts as part of a word, though clang takes some of it for spaces. An
 * escape character comes as a token of its own. */
static bool word_check(reporter *report, c_token word)
{
    text message = {0};
    for (size_t at = 0, length = 0; at < word.length; at += length)
        if (lookalike_describe(utf8_decode(word.start + at, &length), &message))
            return report_taking(
                report, place_at(report->source, (size_t)(word.start + at - report->source->bytes)),
                &message);
    return true;
}

bool purity_check_tokens(reporter *report)
{
    const char *bytes = report->source->bytes;
    nesting depth = {0};
    for (c_token t = c_token_first(bytes); t.kind != C_END; t = c_token_after(t)) {
        if ((t.kind == C_WORD || *t.start == '\x1b') && !word_check(report, t))
            return false;
        const char *too_deep = nesting_step(&depth, t);
        const char *complaint = too_deep ? too_deep : token_complaint(t);
        if (complaint)
            return report_at(report, LZ_ERROR_PROGRAM,
                             place_at(report->source, (size_t)(t.start - bytes)), "%s", complaint);
    }
    return true;
}

/* ---- Declarations ---- */

/* What has no name gets a description from some versions of libclang. */
static void word_add(examiner *x, word_role role, clang_cursor cursor)
{
    const char *name = cursor_name(x->clang, cursor, &x->name);
    c_token word = c_token_first(name);
    if (word.kind != C_WORD || word.length != strlen(name) || words_have(&x->words, role, word))
        return;
    if (role != WORD_PROTOTYPE)
        text_print(role == WORD_NAME    ? &x->names
                   : role == WORD_MACRO ? &x->macros
                                        : &x->fields,
                   " %s", name);
    if (!words_add(&x->words, role, word))
        report_memory(x->unit.report);
}

static bool examiner_is_fine(const examiner *x)
{
    return !x->unit.report->failure;
}

static enum visit_result declaration_note(clang_cursor cursor, clang_cursor parent, void *data)
{
    (void)parent;
    examiner *x = data;
    if (!opencl_has(&x->unit, x->clang->location(cursor)))
        return VISIT_NEXT;
    if (cursor.kind == CURSOR_INCLUSION)
        examiner_refuse(x, cursor, "a definition cannot include files");
    else if (cursor.kind == CURSOR_MACRO)
        word_add(x, WORD_MACRO, cursor);
    else if (cursor.kind <= CURSOR_TYPEDEF)
        word_add(x, WORD_NAME, cursor);
    if (cursor.kind == CURSOR_FUNCTION && !x->clang->is_definition(cursor))
        word_add(x, WORD_PROTOTYPE, cursor);
    else if (cursor.kind == CURSOR_FUNCTION && x->functions.count == MOST_FUNCTIONS)
        examiner_refuse(x, cursor, "a text may define %d functions at most", MOST_FUNCTIONS);
    else if (cursor.kind == CURSOR_FUNCTION &&
             !list_push(&x->functions, (examined_function){.cursor = cursor}))
        report_memory(x->unit.report);
    return examiner_is_fine(x) ? VISIT_NEXT : VISIT_STOP;
}

/* ---- Bodies ---- */

static size_t function_number(const examiner *x, clang_cursor definition)
{
    for (size_t i = 0; i < x->functions.count; i++)
        if (x->clang->same(x->functions.items[i].cursor, definition))
            return i;
    return SIZE_MAX;
}

static void cost_add(examiner *x, int cost)
{
    if (x->current != SIZE_MAX)
        x->functions.items[x->current].cost += cost;
}

static bool starts_with_any(const char *name, const char *starts)
{
    for (c_token t = c_token_first(starts); t.kind != C_END; t = c_token_after(t))
        if (strncmp(name, t.start, t.length) == 0)
            return true;
    return false;
}

static const char *built_in_complaint(const char *name)
{
    if (starts_with_any(name, "get_"))
        return "depends on the work-item: pass positions as arguments";
    if (starts_with_any(name, "barrier mem_fence read_mem_fence write_mem_fence work_group_ "
                              "sub_group_ intel_sub_group async_work_group wait_group_events"))
        return "involves other work-items";
    if (starts_with_any(name, "printf atomic_ atom_ prefetch read_image write_image"))
        return "reaches outside the function";
    return starts_with_any(name, "__") ? "is not part of OpenCL C" : NULL;
}

static void call_note(examiner *x, clang_cursor cursor, clang_cursor function)
{
    size_t callee = function_number(x, x->clang->definition(function));
    const char *name = cursor_name(x->clang, function, &x->name);
    if (callee != SIZE_MAX) {
        x->functions.items[callee].called = true;
        if (x->current != SIZE_MAX &&
            !list_push(&x->calls, (examined_call){x->current, callee, cursor}))
            report_memory(x->unit.report);
    } else if (words_have(&x->words, WORD_PROTOTYPE, c_token_first(name))) {
        examiner_refuse(x, cursor, "'%s' is declared, but this text does not define it", name);
    } else if (built_in_complaint(name)) {
        examiner_refuse(x, cursor, "a pure function cannot call '%s', which %s", name,
                        built_in_complaint(name));
    }
    if (callee == SIZE_MAX)
        cost_add(x,
                 starts_with_any(name, "abs fabs min max fmin fmax clamp mad fma mix select step "
                                       "floor ceil trunc rint copysign is convert_ mul rotate")
                     ? 1
                     : COSTLY_BUILT_IN);
}

static void type_note(examiner *x, clang_cursor cursor)
{
    const libclang *clang = x->clang;
    clang_type type =
        cursor.kind == CURSOR_FUNCTION ? clang->result_type(cursor) : clang->type(cursor);
    text_clear(&x->name);
    clang_string_move(clang, clang->type_spelling(clang->canonical(type)), &x->name);
    for (c_token t = c_token_first(text_string(&x->name)); t.kind != C_END; t = c_token_after(t)) {
        x->doubles |= c_token_is(t, "double");
        if (c_token_among(t, "__global __local"))
            examiner_refuse(x, cursor,
                            "a pure scalar function cannot use pointers to %.*s memory: "
                            "pass elements as numbers",
                            (int)t.length - 2, t.start + 2);
    }
}

static void part_note(examiner *x, clang_cursor cursor)
{
    const libclang *clang = x->clang;
    switch (cursor.kind) {
    case CURSOR_REFERENCE:
        if (clang->referenced(cursor).kind == CURSOR_FUNCTION)
            call_note(x, cursor, clang->referenced(cursor));
        break;
    case CURSOR_STRUCT:
    case CURSOR_UNION:
    case CURSOR_ENUM:
    case CURSOR_ENUM_CONSTANT:
        word_add(x, WORD_NAME, cursor);
        break;
    case CURSOR_FIELD:
        word_add(x, WORD_FIELD, cursor);
        type_note(x, cursor);
        break;
    case CURSOR_FUNCTION:
        if (!clang->is_definition(cursor))
            word_add(x, WORD_PROTOTYPE, cursor);
        type_note(x, cursor);
        break;
    case CURSOR_VARIABLE:
        if (!clang->is_definition(clang->definition(cursor)))
            examiner_refuse(x, cursor, "a pure function cannot use a variable from outside");
        type_note(x, cursor);
        break;
    case CURSOR_PARAMETER:
    case CURSOR_CAST:
        type_note(x, cursor);
        break;
    case CURSOR_WHILE:
    case CURSOR_DO:
    case CURSOR_FOR:
    case CURSOR_GOTO:
        if (x->current != SIZE_MAX)
            x->functions.items[x->current].loops = true;
        break;
    case CURSOR_ASSEMBLY:
        examiner_refuse(x, cursor, "a pure function cannot hold assembly");
        break;
    default:
        cost_add(x, cursor.kind >= CURSOR_UNARY && cursor.kind <= CURSOR_CONDITIONAL);
    }
}

static enum visit_result part_visit(clang_cursor cursor, clang_cursor parent, void *x)
{
    (void)parent;
    part_note(x, cursor);
    return examiner_is_fine(x) ? VISIT_INSIDE : VISIT_STOP;
}

static enum visit_result declaration_visit(clang_cursor cursor, clang_cursor parent, void *data)
{
    (void)parent;
    examiner *x = data;
    if (cursor.kind > CURSOR_TYPEDEF || !opencl_has(&x->unit, x->clang->location(cursor)))
        return VISIT_NEXT;
    x->current = function_number(x, cursor);
    part_note(x, cursor);
    x->clang->visit(cursor, part_visit, x);
    return examiner_is_fine(x) ? VISIT_NEXT : VISIT_STOP;
}

/* ---- Who calls whom ---- */

/* Settles a function whose callees are all settled. Otherwise returns a call of one that is not. */
static const examined_call *function_settle(examiner *x, size_t number)
{
    examined_function *functions = x->functions.items;
    int64_t cost = functions[number].cost;
    for (size_t i = 0; i < x->calls.count; i++) {
        const examined_call *next = &x->calls.items[i];
        if (next->caller == number && !functions[next->callee].settled)
            return next;
        cost += next->caller == number ? functions[next->callee].cost : 0;
    }
    cost *= functions[number].loops ? ASSUMED_TRIPS : 1;
    functions[number].cost = greatest(1, least(cost, HIGHEST_COST));
    functions[number].settled = true;
    return NULL;
}

/* Follows calls down from each function; a path longer than there are functions goes round. */
static bool costs_settle(examiner *x)
{
    for (size_t first = 0; first < x->functions.count; first++) {
        size_t number = first, length = 0;
        while (!x->functions.items[first].settled) {
            const examined_call *open = function_settle(x, number);
            number = open ? open->callee : first;
            length = open ? length + 1 : 0;
            if (open && length > x->functions.count)
                return examiner_refuse(x, open->cursor, "'%s' is recursive, which OpenCL C forbids",
                                       cursor_name(x->clang, open->cursor, &x->name));
        }
    }
    return true;
}

bool purity_check(examiner *x)
{
    clang_cursor whole = x->clang->unit_cursor(x->unit.parsed);
    x->clang->visit(whole, declaration_note, x);
    if (examiner_is_fine(x))
        x->clang->visit(whole, declaration_visit, x);
    return examiner_is_fine(x) && costs_settle(x);
}
