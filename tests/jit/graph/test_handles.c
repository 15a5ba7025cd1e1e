/* Handles, scopes and their owners, and errors as values. */
#include "tests/helpers/support.h"

#include <stdio.h>

/* A pending array that its length identifies. */
static lz_array sized(int length)
{
    return lz_zeros(cx, LZ_INT32, LZ_SHAPE(length));
}

static void assert_refused_everywhere(lz_array bad, const char *cause)
{
    double value = 0;
    lz_array variable = bad;
    assert_carries(bad, LZ_ERROR_HANDLE, cause);
    assert_carries(lz_sin(bad), LZ_ERROR_HANDLE, cause);
    assert_carries(lz_add(1, bad), LZ_ERROR_HANDLE, cause);
    assert_carries(lz_sum(lz_ravel(bad)), LZ_ERROR_HANDLE, cause);
    assert_carries(lz_expr("bad + 1", bad), LZ_ERROR_HANDLE, cause);
    assert_carries(lz_ref(bad), LZ_ERROR_HANDLE, cause);
    assert_carries(lz_keep(bad), LZ_ERROR_HANDLE, cause);
    assert_fails(lz_eval(bad), LZ_ERROR_HANDLE, cause);
    assert_fails(lz_read(bad, &value, sizeof value), LZ_ERROR_HANDLE, cause);
    assert_fails(lz_item_double(bad, &value), LZ_ERROR_HANDLE, cause);
    assert_fails(lz_drop(bad), LZ_ERROR_HANDLE, cause);
    assert_fails(lz_set(&variable, bad), LZ_ERROR_HANDLE, cause);
    assert_null(lz_context_of(bad));
    assert_int_equal(lz_dtype_of(bad), LZ_NO_DTYPE);
    assert_int_equal(lz_rank(bad), -1);
    assert_int_equal(lz_extent(bad, 0), -1);
    assert_int_equal(lz_size(bad), -1);
}

TEST(a_zeroed_handle_is_an_error)
{
    assert_refused_everywhere((lz_array){0}, "zeroed");
}

TEST(a_handle_stays_stale_when_its_slot_is_reused)
{
    lz_scope scope = lz_enter(cx);
    lz_array old = sized(1);
    assert_ok(lz_leave(scope));
    for (int i = 0; i < 10; i++)
        assert_live(sized(2));
    assert_refused_everywhere(old, "its scope was left");
}

TEST(a_handle_stays_stale_when_its_context_is_replaced)
{
    lz_array old = lz_keep(sized(1));
    lz_close(cx);
    assert_refused_everywhere(old, "closed");
    cx = context_on("none");
    lz_enter(cx);
    assert_live(lz_keep(sized(1)));
    assert_refused_everywhere(old, "closed");
}

TEST(a_handle_of_garbage_is_an_error)
{
    lz_array garbage;
    memset(&garbage, 0xA5, sizeof garbage);
    assert_refused_everywhere(garbage, "stale");
    garbage.context_ = sized(1).context_;
    assert_refused_everywhere(garbage, "stale");
}

TEST(contexts_do_not_mix)
{
    lz_context *other = context_on("none");
    lz_scope theirs = lz_enter(other);
    lz_array foreign = lz_zeros(other, LZ_INT32, LZ_SHAPE(1)), own = sized(1);
    assert_ptr_equal(lz_context_of(foreign), other);
    assert_ptr_equal(lz_context_of(lz_negative(own)), cx);
    assert_carries(lz_add(own, foreign), LZ_ERROR_HANDLE, "different contexts");
    assert_fails(lz_eval(own, foreign), LZ_ERROR_HANDLE, "different contexts");
    assert_carries(lz_escape(lz_enter(cx), foreign), LZ_ERROR_HANDLE, "different contexts");

    lz_scope ours = lz_enter(cx);
    lz_array later = sized(2);
    assert_ok(lz_leave(theirs));
    assert_stale(foreign);
    assert_live(later);
    assert_ok(lz_leave(ours));
    lz_close(other);
}

TEST(a_result_belongs_to_the_innermost_scope)
{
    lz_array outer = sized(1);
    lz_scope middle = lz_enter(cx);
    lz_array between = lz_negative(outer);
    lz_scope inner = lz_enter(cx);
    lz_array same = lz_negative(outer);
    assert_ok(lz_leave(inner));
    assert_stale(same);
    assert_live(between);
    assert_ok(lz_leave(middle));
    assert_stale(between);
    assert_live(outer);
}

TEST(leaving_closes_the_scopes_inside)
{
    lz_scope middle = lz_enter(cx), inner = lz_enter(cx);
    lz_array deep = sized(1);
    assert_ok(lz_leave(middle));
    assert_stale(deep);
    lz_scope fresh = lz_enter(cx);
    assert_fails(lz_leave(inner), LZ_ERROR_SCOPE, "not open");
    assert_fails(lz_leave(middle), LZ_ERROR_SCOPE, "not open");
    assert_int_not_equal(lz_leave((lz_scope){0}), LZ_OK);
    assert_ok(lz_leave(fresh));
}

TEST(having_no_scope_is_an_error)
{
    lz_context *other = context_on("none");
    lz_array failed = lz_zeros(other, LZ_INT32, LZ_SHAPE(1));
    assert_carries(failed, LZ_ERROR_SCOPE, "lz_enter");
    assert_carries(lz_add(sized(1), lz_sin(failed)), LZ_ERROR_SCOPE, "test_handles.c:");
    for (int i = 0; i < 100; i++)
        lz_zeros(other, LZ_INT32, LZ_SHAPE(1));
    assert_carries(failed, LZ_ERROR_SCOPE, "scope");
    lz_close(other);
    lz_close(cx);
    assert_carries(lz_add(1, 2), LZ_ERROR_SCOPE, "lz_enter");
}

TEST(escape_hands_a_result_to_the_parent)
{
    lz_scope parent = lz_enter(cx), child = lz_enter(cx);
    lz_enter(cx);
    lz_array local = sized(7), escaped = lz_escape(child, local);
    lz_array failure = lz_escape(child, lz_add(local, sized(2)));
    assert_live(local);
    assert_ok(lz_leave(child));
    assert_stale(local);
    assert_int_equal(lz_size(escaped), 7);
    assert_carries(failure, LZ_ERROR_SHAPE, "do not broadcast");
    assert_carries(lz_escape(child, escaped), LZ_ERROR_SCOPE, "not open");
    assert_ok(lz_leave(parent));
    assert_stale(escaped);

    lz_context *other = context_on("none");
    lz_scope outermost = lz_enter(other);
    assert_carries(lz_escape(outermost, lz_add(1, 2)), LZ_ERROR_SCOPE, "lz_keep");
    lz_close(other);
}

TEST(kept_handles_are_independent)
{
    lz_scope scope = lz_enter(cx);
    lz_array local = sized(3), first = lz_keep(local), second = lz_keep(first);
    assert_ok(lz_drop(local));
    assert_stale(local);
    assert_ok(lz_leave(scope));
    assert_ok(lz_drop(first));
    assert_fails(lz_drop(first), LZ_ERROR_HANDLE, "stale");
    assert_int_equal(lz_size(second), 3);
    assert_ok(lz_drop(second));
}

TEST(set_releases_only_what_it_made_for_that_variable)
{
    lz_array first = sized(1), second = sized(2), u = first;
    assert_ok(lz_set(&u, second));
    assert_live(first);
    lz_array copy = u, snapshot = lz_ref(u), v = u;
    assert_ok(lz_set(&v, sized(3)));
    assert_int_equal(lz_size(u), 2);
    assert_ok(lz_drop(second));
    assert_ok(lz_set(&u, sized(4)));
    assert_stale(copy);
    assert_int_equal(lz_size(snapshot), 2);
    assert_int_equal(lz_size(v), 3);
    assert_ok(lz_set(&u, u));
    assert_int_equal(lz_size(u), 4);
}

TEST(set_keeps_the_old_owner)
{
    lz_scope owner = lz_enter(cx);
    lz_array scoped = sized(1), kept = lz_keep(scoped);
    lz_scope round = lz_enter(cx);
    lz_array next = sized(2);
    assert_ok(lz_set(&scoped, next));
    assert_ok(lz_set(&kept, next));
    assert_ok(lz_leave(round));
    assert_stale(next);
    assert_int_equal(lz_size(scoped), 2);
    assert_ok(lz_leave(owner));
    assert_stale(scoped);
    assert_int_equal(lz_size(kept), 2);
    assert_ok(lz_drop(kept));
}

TEST(set_carries_an_error_out_of_its_round)
{
    lz_array u = sized(3);
    for (int number = 0; number < 3; number++) {
        lz_scope round = lz_enter(cx);
        assert_fails(lz_set(&u, lz_add(u, sized(4 + number))), LZ_ERROR_SHAPE, "[3] and [4]");
        assert_ok(lz_leave(round));
    }
    assert_carries(u, LZ_ERROR_SHAPE, "[3] and [4]");
    assert_ok(lz_set(&u, sized(5)));
    assert_int_equal(lz_size(u), 5);
    assert_fails(lz_set(NULL, u), LZ_ERROR_ARGUMENT, "NULL");
}

TEST(an_error_names_the_line_that_caused_it)
{
    lz_array matrix = lz_zeros(cx, LZ_INT32, LZ_SHAPE(3, 4));
    int line = __LINE__ + 1;
    lz_array failed = lz_add(matrix, sized(5));
    char want[200];
    snprintf(want, sizeof want, "%s:%d: add: shapes [3, 4] and [5] do not broadcast", __FILE__,
             line);
    assert_string_equal(lz_last_error(), want);
    lz_array later = lz_sum(lz_mul(matrix, lz_transpose(lz_expr("exp(failed)", failed))));
    assert_int_equal(lz_extent(matrix, 2), -1);
    assert_int_equal(lz_eval(matrix, later), LZ_ERROR_SHAPE);
    assert_string_equal(lz_last_error(), want);
    assert_ptr_equal(lz_context_of(failed), cx);
    assert_ok(lz_drop(failed));
}

TEST(the_site_is_copied)
{
    char site[] = "plugin.c:7";
    lz_array failed = lz_zeros_at(site, cx, LZ_INT32, LZ_SHAPE(-1));
    memset(site, 'x', sizeof site - 1);
    assert_carries(failed, LZ_ERROR_SHAPE, "plugin.c:7: zeros: ");
}

TEST(questions_need_no_device)
{
    lz_array x = lz_sum(lz_ones(cx, LZ_FLOAT32, LZ_SHAPE((char)2, 3U, (size_t)4)), 1);
    assert_int_equal(lz_dtype_of(x), LZ_FLOAT32);
    assert_int_equal(lz_rank(x), 2);
    assert_int_equal(lz_extents(x).extents[0], 2);
    assert_int_equal(lz_extent(x, -1), 4);
    assert_int_equal(lz_size(x), 8);
    assert_fails(lz_eval(x), LZ_ERROR_NO_DEVICE, "without a device");
}

TEST(bad_shapes_and_types_are_errors)
{
    const int64_t ones[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1}, large = (int64_t)1 << 40;
    assert_int_equal(lz_size(lz_zeros(cx, LZ_BOOL, lz_shape_of(8, ones))), 1);
    assert_int_equal(lz_rank(lz_zeros(cx, LZ_BOOL, lz_shape_of(0, NULL))), 0);
    assert_carries(lz_zeros(cx, LZ_BOOL, lz_shape_of(9, ones)), LZ_ERROR_SHAPE, "not 9");
    assert_carries(lz_zeros(cx, LZ_BOOL, lz_shape_of(2, NULL)), LZ_ERROR_SHAPE, "axes");
    assert_carries(lz_zeros(cx, LZ_BOOL, LZ_SHAPE(large, large)), LZ_ERROR_LIMIT, "2^56");
    lz_array row = lz_zeros(cx, LZ_BOOL, LZ_SHAPE(large));
    assert_carries(lz_add(row, lz_expand_dims(row, 1)), LZ_ERROR_LIMIT, "2^56");
    assert_carries(lz_zeros(cx, (lz_dtype)99, LZ_SHAPE(1)), LZ_ERROR_TYPE, "99");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITHOUT_DEVICE(a_zeroed_handle_is_an_error),
        WITHOUT_DEVICE(a_handle_stays_stale_when_its_slot_is_reused),
        WITHOUT_DEVICE(a_handle_stays_stale_when_its_context_is_replaced),
        WITHOUT_DEVICE(a_handle_of_garbage_is_an_error),
        WITHOUT_DEVICE(contexts_do_not_mix),
        WITHOUT_DEVICE(a_result_belongs_to_the_innermost_scope),
        WITHOUT_DEVICE(leaving_closes_the_scopes_inside),
        WITHOUT_DEVICE(having_no_scope_is_an_error),
        WITHOUT_DEVICE(escape_hands_a_result_to_the_parent),
        WITHOUT_DEVICE(kept_handles_are_independent),
        WITHOUT_DEVICE(set_releases_only_what_it_made_for_that_variable),
        WITHOUT_DEVICE(set_keeps_the_old_owner),
        WITHOUT_DEVICE(set_carries_an_error_out_of_its_round),
        WITHOUT_DEVICE(an_error_names_the_line_that_caused_it),
        WITHOUT_DEVICE(the_site_is_copied),
        WITHOUT_DEVICE(questions_need_no_device),
        WITHOUT_DEVICE(bad_shapes_and_types_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
