/* The language's functions, as a binding lists and calls them. */
#include "lazuli/extend.h"
#include "tests/helpers/support.h"

typedef struct search {
    const char *name;
    bool wants_method;
    lz_builtin found;
    char parameters[128];
} search;

static void builtin_consider(const lz_builtin *function, const char *parameters, void *data)
{
    search *s = data;
    if (strcmp(function->name, s->name) != 0 || function->is_method != s->wants_method)
        return;
    s->found = *function;
    (void)snprintf(s->parameters, sizeof s->parameters, "%s", parameters ? parameters : "none");
}

static search builtin_search(lz_context *context, const char *name, bool wants_method)
{
    search s = {.name = name, .wants_method = wants_method};
    lz_visit_builtins(context, builtin_consider, &s);
    assert_string_equal(s.found.name, name);
    return s;
}

#define OPERAND(keyword, x) ((lz_value){LZ_VALUE_OPERAND, keyword, {LZ_OPERAND(x)}})

static void first(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_argument_array(call, 0));
}

static void the_list_tells_how_each_is_called(void **state)
{
    (void)state;
    assert_int_equal(builtin_search(NULL, "arctan2", false).found.arity, 2);
    assert_string_equal(builtin_search(NULL, "sin", false).parameters, "none");
    assert_string_equal(builtin_search(NULL, "flipud", false).parameters, "(m)");
    assert_true(builtin_search(NULL, "add.at", false).found.updates);
    assert_true(builtin_search(NULL, "T", false).found.is_property);
    assert_ok(lz_register_function(cx, "mine.first(a, b=1)", first, NULL));
    search added = builtin_search(cx, "mine.first", false);
    assert_true(added.found.is_added);
    lz_value *result = lz_invoke(cx, &added.found, 1, &OPERAND(NULL, 2.5));
    assert_int_equal(lz_dtype_of(result->as.operand.as.array), LZ_FLOAT64);
    lz_value_free(result);
}

static void calls_take_keywords_and_give_tuples(void **state)
{
    (void)state;
    lz_array x = lz_placeholder(cx, LZ_FLOAT32, LZ_SHAPE(2, 6));
    lz_builtin top_k = builtin_search(cx, "top_k", false).found;
    lz_value arguments[] = {
        OPERAND(NULL, x), OPERAND("k", 4), {LZ_VALUE_STRING, "mode", {.string = "smallest"}}};
    lz_value *pair = lz_invoke(cx, &top_k, 3, arguments);
    assert_int_equal(pair->kind, LZ_VALUE_TUPLE);
    assert_int_equal(pair->as.sequence.count, 2);
    assert_int_equal(lz_extent(pair->as.sequence.items[1].as.operand.as.array, 1), 4);
    lz_value_free(pair);

    lz_builtin reshape = builtin_search(cx, "reshape", true).found;
    lz_value spread[] = {OPERAND(NULL, x), OPERAND(NULL, 3), OPERAND(NULL, -1)};
    lz_value *reshaped = lz_invoke(cx, &reshape, 3, spread);
    assert_int_equal(lz_extent(reshaped->as.operand.as.array, 1), 4);
    lz_value_free(reshaped);
}

static void operators_keep_numpys_rules(void **state)
{
    (void)state;
    lz_array x = lz_placeholder(cx, LZ_INT8, LZ_SHAPE(3));
    lz_builtin add = builtin_search(NULL, "add", false).found;
    lz_array wide = lz_operate(&add, ((lz_operand[]){LZ_OPERAND(x), LZ_OPERAND(0.5)}));
    assert_int_equal(lz_dtype_of(wide), LZ_FLOAT64);
    assert_int_equal(lz_dtype_of(lz_augment(&add, x, lz_astype(x, LZ_INT32))), LZ_INT8);
    assert_fails(lz_status_of(lz_augment(&add, x, wide)), LZ_ERROR_TYPE, "in place");
}

static void mistakes_are_errors(void **state)
{
    (void)state;
    lz_builtin sum = builtin_search(cx, "sum", false).found;
    lz_value cycle = {LZ_VALUE_LIST, NULL, {.sequence = {&cycle, 1}}};
    assert_null(lz_invoke(cx, &sum, 1, &cycle));
    assert_fails(lz_last_status(), LZ_ERROR_LIMIT, "nest");
    assert_null(lz_invoke(cx, &sum, 2, (lz_value[]){OPERAND("axis", 0), OPERAND(NULL, 1)}));
    assert_fails(lz_last_status(), LZ_ERROR_ARGUMENT, "keyword");
    assert_null(lz_invoke(cx, &sum, 1, &(lz_value){.kind = LZ_VALUE_STRING}));
    assert_null(lz_invoke(cx, NULL, 0, NULL));
    assert_null(lz_invoke(NULL, &sum, 0, NULL));
    assert_fails(lz_status_of(lz_operate(&sum, NULL)), LZ_ERROR_ARGUMENT, "elementwise");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(the_list_tells_how_each_is_called),
        WITHOUT_DEVICE(calls_take_keywords_and_give_tuples),
        WITHOUT_DEVICE(operators_keep_numpys_rules),
        WITHOUT_DEVICE(mistakes_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
