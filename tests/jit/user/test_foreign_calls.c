/* Callbacks as nodes. The one here copies buffers, so nothing needs to be compiled for it. */
#include "lazuli/extend.h"
#include "runtime/evaluation/foreign.h"
#include "tests/helpers/support.h"

#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>

typedef struct diary {
    int runs, preparations, releases;
    bool refuses;
    void (*meanwhile)(void);
} diary;

static diary seen;

/* Output 0 is the input rotated left by the parameter, and any other is a copy of the input. */
static lz_status rotate_run(lz_foreign_job *job)
{
    diary *notes = job->data;
    notes->runs++;
    if (notes->refuses) {
        (void)snprintf(job->message, sizeof job->message, "not today");
        return LZ_ERROR_UNSUPPORTED;
    }
    void (*meanwhile)(void) = notes->meanwhile;
    notes->meanwhile = NULL;
    if (meanwhile)
        meanwhile();
    cl_mem from = job->inputs[0].memory, to = job->outputs[0].memory;
    size_t bytes = 4 * (size_t)job->inputs[0].shape.extents[0];
    size_t cut = 4 * (size_t) * (const int32_t *)job->parameters;
    cl_int code = clEnqueueCopyBuffer(job->queue, from, to, cut, 0, bytes - cut, 0, NULL, NULL) |
                  clEnqueueCopyBuffer(job->queue, from, to, 0, bytes - cut, cut, 0, NULL, NULL);
    for (size_t i = 1; i < job->output_count; i++)
        code |= clEnqueueCopyBuffer(job->queue, from, job->outputs[i].memory, 0, 0, bytes, 0, NULL,
                                    NULL);
    return code == CL_SUCCESS ? LZ_OK : LZ_ERROR_DEVICE;
}

static lz_status rotate_prepare(lz_foreign_job *job)
{
    ((diary *)job->data)->preparations +=
        !job->inputs[0].memory && job->inputs[0].shape.extents[0] == 3 && job->device;
    return LZ_OK;
}

static void rotate_release(void *data)
{
    ((diary *)data)->releases++;
}

static lz_status rotate_register(lz_context *context)
{
    lz_foreign rotate = {sizeof rotate, "rotate",       rotate_run, rotate_prepare,
                         &seen,         rotate_release, 0,          NULL};
    return lz_register_foreign(context, &rotate);
}

static lz_array rotated_and(lz_array x, int32_t by, lz_array *copy)
{
    lz_array results[2];
    lz_output outputs[] = {{LZ_INT32, lz_extents(x), NULL}, {LZ_INT32, lz_extents(x), NULL}};
    lz_call_foreign(cx, "rotate", &by, sizeof by, 1, &x, copy ? 2 : 1, outputs, results);
    if (copy)
        *copy = results[1];
    return results[0];
}
#define rotated(x, by) rotated_and(x, by, NULL)

static int setup_rotate(void **state)
{
    seen = (diary){0};
    return setup_device(state) || rotate_register(cx) != LZ_OK;
}
#define WITH_ROTATE(test) cmocka_unit_test_setup_teardown(test, setup_rotate, teardown_context)

TEST(a_call_is_lazy_and_runs_in_order_with_kernels)
{
    lz_array copy, middle = rotated_and(lz_add(ints(1, 2, 3), 10), 1, &copy);
    lz_array last = rotated(lz_add(middle, 100), 1);
    assert_int_equal(seen.runs, 0);
    assert_holds(last, 113, 111, 112);
    assert_holds(copy, 11, 12, 13);
    assert_holds(middle, 12, 13, 11);
    assert_int_equal(seen.runs, 2);
    assert_holds(rotated(copy, 1), 12, 13, 11);
    assert_holds(rotated(copy, 2), 13, 11, 12);
}

TEST(a_failure_leaves_the_graph_intact)
{
    lz_array y = lz_add(rotated(ints(1, 2, 3), 1), 10);
    seen.refuses = true;
    assert_fails(lz_eval(y), LZ_ERROR_UNSUPPORTED, "rotate: not today");
    seen.refuses = false;
    assert_holds(y, 12, 13, 11);
}

static lz_array shared_array;

static void *shared_evaluate(void *unused)
{
    lz_eval(shared_array);
    return unused;
}

/* If a lock were held during the callback, this would never return. */
static void evaluate_on_another_thread(void)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, shared_evaluate, NULL), 0);
    pthread_join(thread, NULL);
}

static void shared_drop(void)
{
    lz_drop(shared_array);
}

TEST(other_threads_may_use_the_graph_during_a_call)
{
    lz_array x = ints(1, 2, 3);
    shared_array = lz_add(x, 5);
    seen.meanwhile = evaluate_on_another_thread;
    assert_holds(lz_add(rotated(rotated(x, 1), 1), 10), 13, 11, 12);
    assert_int_equal(seen.runs, 2);
    assert_holds(shared_array, 6, 7, 8);

    shared_array = lz_add(rotated(x, 1), 10);
    seen.meanwhile = evaluate_on_another_thread;
    assert_holds(shared_array, 12, 13, 11);

    lz_array y = rotated_and(rotated(x, 1), 1, &shared_array);
    seen.meanwhile = shared_drop;
    assert_holds(y, 3, 1, 2);
}

TEST(a_fault_survives_an_interruption)
{
    int32_t got[3];
    lz_array y = rotated(rotated(lz_take(ints(1, 2, 3), ints(0, 7, 1), 0), 1), 1);
    shared_array = lz_add(ints(1, 2, 3), 5);
    seen.meanwhile = evaluate_on_another_thread;
    assert_fails(lz_read(y, got, sizeof got), LZ_ERROR_INDEX, "index 7");
    assert_holds(shared_array, 6, 7, 8);
}

TEST(preparing_does_not_run)
{
    plan *made = plan_of(rotated(placeholder(LZ_INT32, LZ_SHAPE(3)), 1));
    call c;
    call_begin(&c, NULL, "warm", cx);
    foreign_prepare(&c, made->steps.items[0].launch, false);
    assert_ok(call_finish_status(&c));
    plan_destroy(made);
    assert_int_equal(seen.preparations, 1);
    assert_int_equal(seen.runs, 0);
}

TEST(data_is_released_once_for_each_registration)
{
    seen = (diary){0};
    assert_false(lz_has_foreign(cx, "rotate"));
    assert_carries(rotated(placeholder(LZ_INT32, LZ_SHAPE(3)), 1), LZ_ERROR_ARGUMENT,
                   "no foreign call named 'rotate'");
    lz_context *other = context_on("none");
    assert_ok(rotate_register(other));
    assert_ok(rotate_register(other));
    assert_true(lz_has_foreign(other, "rotate"));
    assert_int_equal(seen.releases, 1);
    lz_close(other);
    assert_int_equal(seen.releases, 2);
    assert_fails(rotate_register(other), LZ_ERROR_HANDLE, "closed");
    assert_int_equal(seen.releases, 3);
    lz_foreign blank = LZ_FOREIGN_INIT;
    assert_fails(lz_register_foreign(cx, &blank), LZ_ERROR_ARGUMENT, "needs a name");
}

TEST(a_library_can_ask_what_the_context_allows)
{
    assert_null(lz_foreign_data(cx, "nothing"));
    assert_ok(lz_permit_allocation(cx, 1000));
    assert_fails(lz_permit_allocation(cx, UINT64_MAX), LZ_ERROR_MEMORY, "largest buffer");
    assert_false(lz_needs_warmable_code(cx));
    lz_options options = LZ_OPTIONS_INIT;
    options.device = "none";
    options.no_compile = true;
    lz_context *sealed = lz_open(&options);
    assert_true(lz_needs_warmable_code(sealed));
    lz_close(sealed);
}

TEST(a_library_can_make_an_error_of_its_own)
{
    lz_array failed = lz_failure(cx, "resize", LZ_ERROR_SHAPE, "too flat");
    assert_carries(lz_add(failed, 1), LZ_ERROR_SHAPE, "resize: too flat");
    assert_carries(lz_failure(NULL, "open", LZ_ERROR_FILE, "lost"), LZ_ERROR_FILE, "open: lost");
    assert_carries(lz_failure(cx, NULL, LZ_OK, NULL), LZ_ERROR_ARGUMENT, "failed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_ROTATE(a_call_is_lazy_and_runs_in_order_with_kernels),
        WITH_ROTATE(a_failure_leaves_the_graph_intact),
        WITH_ROTATE(other_threads_may_use_the_graph_during_a_call),
        WITH_ROTATE(a_fault_survives_an_interruption),
        WITH_ROTATE(preparing_does_not_run),
        WITHOUT_DEVICE(data_is_released_once_for_each_registration),
        ON_DEVICE(a_library_can_ask_what_the_context_allows),
        WITHOUT_DEVICE(a_library_can_make_an_error_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
