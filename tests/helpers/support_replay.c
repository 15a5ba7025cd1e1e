#include "tests/helpers/support_replay.h"

#include "codegen/emit.h"
#include "jit/base/hash_set.h"
#include "jit/ir/routine.h"
#include "runtime/context/context.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>

/* ---- Files ---- */

static char folder[256];

static void folder_remove(void)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *found = NULL; listing && (found = readdir(listing));)
        unlinkat(dirfd(listing), found->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(folder);
}

const char *scratch_path(const char *name)
{
    static char path[512];
    if (!folder[0]) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/lazuli-recording-XXXXXX", parent ? parent : "/tmp");
        assert_non_null(mkdtemp(folder));
        assert_int_equal(atexit(folder_remove), 0);
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    unlink(path);
    return path;
}

const char *file_text(const char *path)
{
    static text contents;
    char block[4096];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    text_clear(&contents);
    for (size_t got = 0; (got = fread(block, 1, sizeof block, file)) > 0;)
        text_append(&contents, block, got);
    fclose(file);
    return text_string(&contents);
}

void file_put(const char *path, const char *contents)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(contents, file);
    assert_int_equal(fclose(file), 0);
}

/* ---- Rehearsals ---- */

const device_limits model_cpu = {.doubles = true,
                                 .long_atomics = true,
                                 .vector_bytes = 32,
                                 .compute_units = 8,
                                 .max_local_size = 4096,
                                 .local_bytes = 1 << 20,
                                 .parameter_bytes = 1024,
                                 .cache_bytes = 16 << 20};
const device_limits model_gpu = {.gpu_form = true,
                                 .doubles = true,
                                 .long_atomics = true,
                                 .inline_ptx = true,
                                 .tensor_cores = 9,
                                 .vector_bytes = 16,
                                 .compute_units = 132,
                                 .max_local_size = 1024,
                                 .local_bytes = 48 << 10,
                                 .parameter_bytes = 4352,
                                 .cache_bytes = 50 << 20};

static const device_limits small_gpu = {.gpu_form = true,
                                        .doubles = true,
                                        .vector_bytes = 16,
                                        .compute_units = 4,
                                        .max_local_size = 64,
                                        .local_bytes = 16 << 10,
                                        .parameter_bytes = 1024,
                                        .cache_bytes = 1 << 20};
static const device_limits *const devices[] = {&model_cpu, &model_gpu, &small_gpu};

/* Hashes of the launches that a context has planned. */
typedef struct launch_log {
    plan_observer base;
    hash_set launches;
} launch_log;

static void plan_observe(plan_observer *self, call *c, const capture *t, const plan *made)
{
    (void)c;
    (void)t;
    assert_ok(ir_status(made->function));
    for (size_t i = 0; i < made->steps.count; i++) {
        const plan_step *step = &made->steps.items[i];
        text launch = {0};
        if (step->description)
            kernel_emit(step->description, &launch);
        if (step->launch) {
            text_put(&launch, launch_name(step->launch));
            text_append(&launch, (const char *)&step->launch->work,
                        step->launch->size - offsetof(user_launch, work));
        }
        text_append(&launch, (const char *)step->parameters, step->parameter_bytes);
        text_print(&launch, "%zu %d", step->groups, step->base != PLAN_NONE);
        assert_true(hash_set_add(&((launch_log *)self)->launches,
                                 XXH3_64bits(launch.bytes, launch.length)));
        text_free(&launch);
    }
}

lz_context *recording_context(const char *path, lz_math math)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.device = "none";
    options.plan_only = true;
    options.math = math;
    options.record = path;
    return lz_open(&options);
}

static hash_set launches_of(activity *act, const void *data, lz_math math, size_t number,
                            const char *record)
{
    launch_log watching = {.base = {plan_observe}};
    cx = recording_context(record, math);
    assert_non_null(cx);
    graph *g = graph_lock(token_of(cx));
    g->limits = *devices[number];
    runtime_of(g)->observer = &watching.base;
    graph_unlock(g);
    if (replay_prepare)
        replay_prepare();
    lz_enter(cx);
    act(data);
    lz_close(cx);
    return watching.launches;
}

void (*replay_prepare)(void);

lz_status graph_try(const lz_program *program)
{
    size_t count = lz_program_input_count(program);
    lz_binding *inputs = calloc(count + 1, sizeof *inputs);
    assert_non_null(inputs);
    lz_scope scope = lz_enter(cx);
    for (size_t i = 0; i < count; i++) {
        inputs[i].name = lz_program_input_name(program, i);
        inputs[i].value =
            lz_program_input_is_number(program, i)
                ? lz_operand_bool(true)
                : lz_operand_array(lz_placeholder(cx, lz_program_input_dtype(program, i),
                                                  lz_program_input_shape(program, i)));
    }
    lz_array last;
    size_t wanted = !lz_program_evaluates(program);
    lz_status status = lz_apply(cx, program, count, inputs, wanted, NULL, &last, NULL);
    status = status == LZ_OK ? lz_eval_all(wanted, &last) : status;
    assert_ok(lz_leave(scope));
    free(inputs);
    return status;
}

void graph_rehearse(const void *program)
{
    assert_ok(graph_try(program));
}

static void recording_rehearse(const void *recording)
{
    for (size_t i = 0; i < lz_program_graph_count(recording); i++)
        graph_rehearse(lz_program_graph(recording, i));
}

static size_t count_missing(const hash_set *wanted, const hash_set *found)
{
    size_t missing = 0;
    for (size_t i = 0; i < wanted->capacity; i++)
        missing += wanted->cells[i] != 0 && !hash_set_has(found, wanted->cells[i]);
    return missing;
}

const char *round_trip(activity *act, const void *data, lz_math math)
{
    static text first;
    lz_math meant = math == LZ_MATH_STRICT ? LZ_MATH_DEFAULT : math;
    for (size_t number = 0; number < COUNT_OF(devices); number++) {
        const char *path = scratch_path("trip.lz");
        hash_set direct = launches_of(act, data, math, number, path);
        if (number == 0) {
            text_clear(&first);
            text_put(&first, file_text(path));
        }
        assert_string_equal(file_text(path), text_string(&first));
        lz_program *recording = lz_parse(text_string(&first), NULL);
        if (!recording)
            fail_msg("%s", lz_last_error());
        for (size_t i = 0; i < lz_program_graph_count(recording); i++)
            assert_int_equal(lz_program_math(lz_program_graph(recording, i), (lz_math)-1), meant);
        hash_set replayed = launches_of(recording_rehearse, recording, math, number, NULL);
        size_t missing = count_missing(&direct, &replayed),
               extra = count_missing(&replayed, &direct);
        if (missing + extra > 0) {
            fputs(text_string(&first), stderr);
            fail_msg("on device %zu the replay lacks %zu launches, and adds %zu", number, missing,
                     extra);
        }
        lz_program_free(recording);
        hash_set_free(&direct);
        hash_set_free(&replayed);
    }
    return text_string(&first);
}

const char *round_trip_of(const char *program)
{
    lz_program *parsed = lz_parse(program, NULL);
    if (!parsed)
        fail_msg("%s", lz_last_error());
    const char *recording =
        round_trip(graph_rehearse, parsed, lz_program_math(parsed, LZ_MATH_DEFAULT));
    lz_program_free(parsed);
    return recording;
}
