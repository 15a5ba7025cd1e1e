#include "runtime/warm/rig.h"

#include "jit/base/numbers.h"
#include "runtime/evaluation/execute.h"
#include "runtime/evaluation/rounds.h"
#include "runtime/memory/transfer.h"
#include "runtime/system/clock.h"

#include <xxhash.h>

enum {
    LOOP_ROUNDS = 8 /* at most, whatever a condition says */
};

/* ---- Data ---- */

/* Floats are positive and near 1, so that few results are NaN, and have random low bits, so that
 * sums show their order. Integers that may be indices are zeros, which raise no fault. */
static void elements_invent(unsigned char *bytes, size_t size, const rig *r,
                            const ir_instruction *in)
{
    lz_dtype dtype = in->dtype;
    size_t real = lz_dtype_size(dtype) / (dtype_is_complex(dtype) ? 2 : 1);
    bool inexact = dtype_is_inexact(dtype);
    unsigned mask = dtype == LZ_BOOL ? 1 : inexact || r->f->check_count == 0 ? 0xff : 0;
    uint64_t state = in->source;
    for (size_t i = 0; i < size; i++) {
        state = i % 8 == 0 ? hash_step(state, i + 1) : state;
        bytes[i] = (unsigned char)(state >> i % 8 * 8 & mask);
    }
    for (size_t top = real - 1; inexact && top < size; top += real)
        bytes[top] = dtype == LZ_FLOAT16 ? 0x37 : 0x3f;
}

static buffer *array_invent(call *c, const rig *r, const ir_instruction *in)
{
    uint64_t size = shape_bytes(&in->shape, in->dtype);
    buffer *memory = buffer_create(c, size);
    unsigned char *bytes = memory ? malloc(size) : NULL;
    if (bytes) {
        elements_invent(bytes, size, r, in);
        transfer_run(c, TO_DEVICE, memory->memory, bytes, size, NULL);
    } else if (memory) {
        call_fail_with(c, error_out_of_memory());
    }
    free(bytes);
    return memory;
}

void rig_open(call *c, rig *r)
{
    const ir_function *f = r->f;
    r->site = error_new(LZ_ERROR_INDEX, "on made-up data");
    for (size_t i = 0; i < f->instructions.count && !c->failure; i++) {
        const ir_instruction *in = ir_at(f, i);
        while (r->arguments.count <= in->source && !c->failure)
            if (!list_push(&r->arguments, (ir_argument){0}))
                call_fail_with(c, error_out_of_memory());
        if (c->failure)
            return;
        ir_argument *given = r->arguments.items;
        if (in->kind == IR_ARRAY)
            given[in->source].array = array_invent(c, r, in);
        else if (in->kind == IR_SCALAR)
            given[in->source].value = scalar_from_number(lz_operand_int(1), in->dtype);
        else
            given[in->source].site = r->site;
        if (in->kind == IR_COUNTER && in->operand_count > 0)
            given[in->operands[0]->source].value =
                scalar_from_number(lz_operand_int(LOOP_ROUNDS), LZ_INT64);
    }
}

void rig_close(runtime *cx, rig *r)
{
    for (size_t i = 0; i < r->f->instructions.count; i++) {
        const ir_instruction *in = ir_at(r->f, i);
        if (in->kind == IR_ARRAY && in->source < r->arguments.count)
            buffer_release(cx, r->arguments.items[in->source].array);
    }
    list_free(&r->arguments);
    error_release(r->site);
    r->site = NULL;
    pool_trim(cx, 0);
}

/* ---- Running ---- */

ready_plan *rig_plan(call *c, const rig *r, tuning *t)
{
    if (c->failure)
        return NULL;
    error *failure = NULL;
    plan *made = plan_create(r->f, &(ir_target){call_limits(c), r->math, t}, &failure);
    ready_plan *ready = made ? calloc(1, sizeof *ready) : NULL;
    if (ready) {
        *ready = (ready_plan){.made = made, .references = 1};
        return ready;
    }
    call_fail_for(c, made ? error_out_of_memory() : failure);
    plan_destroy(made);
    return NULL;
}

typedef struct held_result {
    const ir_instruction *value;
    buffer *memory;
} held_result;

typedef struct rig_run {
    execution e; /* first, so that it leads to the run */
    LIST(held_result) results;
} rig_run;

static void result_hold(execution *e, const ir_instruction *value, buffer *memory, bool for_good)
{
    (void)for_good;
    if (list_push(&((rig_run *)e)->results, (held_result){value, memory}))
        memory->references++;
    else
        call_fail_with(e->c, error_out_of_memory());
}

/* A driver's refusal of a group lowers the context's limits, which a mere rival must not. */
static rig_run plan_run(call *c, const rig *r, const ready_plan *ready)
{
    static const plan_caller caller = {.take = result_hold};
    runtime *cx = runtime_of(c->graph);
    device_limits limits = cx->graph.limits;
    rig_run run = {
        .e = {c, cx, ready->made, r->arguments.items, &caller, .interrupts = interrupts_count()}};
    if (!c->failure && execution_begin(&run.e)) {
        execution_run(&run.e);
        execution_finish(&run.e);
    }
    cx->graph.limits = limits;
    if (run.e.interrupted)
        call_fail(c, LZ_ERROR_LIMIT, "the driver refused the size of a work-group");
    return run;
}

static void run_free(rig_run run)
{
    for (size_t i = 0; i < run.results.count; i++)
        buffer_release(run.e.cx, run.results.items[i].memory);
    list_free(&run.results);
}

double rig_time(call *c, const rig *r, const ready_plan *ready, int runs)
{
    uint64_t start = clock_now();
    for (int i = 0; i < runs; i++)
        run_free(plan_run(c, r, ready));
    if (!c->failure)
        call_await_queue(c);
    return (double)(clock_now() - start) / runs;
}

/* ---- Checking ---- */

/* Most of them will lose, and so none is saved. */
static void programs_build(call *c, ready_plan *ready)
{
    plan_request_programs(c, ready, false);
    for (size_t i = 0; i < ready->made->steps.count && !c->failure; i++) {
        program *made = ready->made->steps.items[i].program;
        if (!made)
            continue;
        program_await(c, made);
        entry_release(made->unsaved);
        made->unsaved = NULL;
    }
}

/* A kernel that left elements unwritten would otherwise find the right ones there. */
static void pool_spoil(call *c)
{
    static const unsigned char junk = 0x5a;
    runtime *cx = runtime_of(c->graph);
    for (const buffer *next = cx->pool.newest; next && !c->failure; next = next->next)
        call_check_opencl(c,
                          clEnqueueFillBuffer(cx->queue, next->memory, &junk, 1, 0, next->capacity,
                                              0, NULL, NULL),
                          "fill a buffer");
}

static uint64_t result_hash(call *c, held_result result)
{
    uint64_t size = shape_bytes(&result.value->shape, result.value->dtype), hash = 0;
    if (c->failure || size == 0 || !buffer_check_contents(c, result.memory))
        return 0;
    void *bytes = malloc(size);
    if (!bytes)
        call_fail_with(c, error_out_of_memory());
    else if (transfer_run(c, TO_HOST, result.memory->memory, bytes, size, NULL))
        hash = XXH3_64bits_withSeed(bytes, size, result.value->source);
    free(bytes);
    return hash;
}

uint64_t rig_check(call *c, const rig *r, ready_plan *ready)
{
    if (c->failure)
        return 0;
    programs_build(c, ready);
    run_free(plan_run(c, r, ready));
    pool_spoil(c);
    rig_run run = plan_run(c, r, ready);
    uint64_t hash = 0;
    for (size_t i = 0; i < run.results.count; i++)
        hash += result_hash(c, run.results.items[i]);
    run_free(run);
    return hash;
}
