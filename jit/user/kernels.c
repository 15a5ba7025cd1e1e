/* Whole kernels as nodes. */
#include "jit/base/numbers.h"
#include "jit/ir/work_range.h"
#include "jit/user/launch.h"
#include "jit/user/signature.h"

#include <inttypes.h>
#include <string.h>

#define PARAMETER_NAME(parameter) (int)(parameter)->name_length, (parameter)->name

static const user_kernel *kernel_intern(call *c, const lz_kernel *given)
{
    routines *all = given->name && given->source ? routines_of(c) : NULL;
    if (!all) {
        call_fail(c, LZ_ERROR_ARGUMENT, "the kernel's name or source is NULL");
        return NULL;
    }
    const char *parts[] = {given->name, given->preamble ? given->preamble : "", given->source};
    text_clear(&all->key);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_append(&all->key, parts[i], strlen(parts[i]) + 1);
    size_t size = all->key.length;
    user_kernel *whole = NULL;
    if (!all->key.failed &&
        (whole = (user_kernel *)table_find(&all->kernels, all->key.bytes, size)))
        return whole;
    if (all->key.failed || !(whole = calloc(1, sizeof *whole + size))) {
        text_free(&all->key);
        call_fail_with(c, error_out_of_memory());
        return NULL;
    }
    whole->name = memcpy(whole + 1, all->key.bytes, size);
    whole->preamble = whole->name + strlen(parts[0]) + 1;
    whole->source = whole->preamble + strlen(parts[1]) + 1;
    if (!signature_read(c, whole)) {
        free(whole);
        return NULL;
    }
    table_add(&all->kernels, &whole->link, whole->name, size);
    return whole;
}

/* ---- Work sizes ---- */

static void work_check(call *c, const lz_work *work)
{
    lz_shape items = {.rank = 3};
    for (int i = 0; i < 3; i++) {
        if (work->size[i] < 0 || work->group[i] < 0 || work->group[i] > INT16_MAX)
            call_fail(c, LZ_ERROR_ARGUMENT,
                      "dimension %d cannot have %" PRId64 " work-items in groups of %" PRId64, i,
                      work->size[i], work->group[i]);
        items.extents[i] = greatest(work->size[i], 1);
    }
    if (shape_size(&items) < 0)
        call_fail(c, LZ_ERROR_LIMIT, "there are more than 2^56 work-items");
}

static void group_check(call *c, const user_launch *launch)
{
    const device_limits *limits = call_limits(c);
    int64_t items = work_group_items(launch_work(launch, launch_takes_gpu_form(launch, limits)));
    int most = (int)greatest(limits->max_local_size, limits->stated_local_size);
    if (items > most && kernel_sees_groups(launch->kernel))
        call_fail(c, LZ_ERROR_LIMIT,
                  "a work-group of %" PRId64 " items is more than the device's limit, %d", items,
                  most);
}

/* ---- Arguments ---- */

/* The types of the kernel's arrays, as the macros number them. */
typedef struct array_types {
    int input_count, output_count;
    lz_dtype inputs[LZ_MAX_LAUNCH_OPERANDS], outputs[LZ_MAX_LAUNCH_OPERANDS];
} array_types;

/* Integers of one size may stand for each other, and for the bits of a bool or a short float. */
static void pointer_check(call *c, const user_kernel *whole, const user_parameter *parameter,
                          lz_dtype dtype)
{
    lz_dtype lane = dtype_real(dtype), pointee = parameter->dtype;
    bool same_bits = dtype_is_integer(pointee) && lz_dtype_size(pointee) == lz_dtype_size(lane) &&
                     !dtype_is_inexact(dtype_stored(lane));
    if (pointee != LZ_NO_DTYPE && pointee != lane && !same_bits)
        call_fail(
            c, LZ_ERROR_TYPE, "the parameter '%.*s' of '%s' points to %s, but its array is %s",
            PARAMETER_NAME(parameter), whole->name, lz_dtype_name(pointee), lz_dtype_name(dtype));
}

static void arrays_take(call *c, launch_cluster *d, const lz_operand *arguments, array_types *types)
{
    const user_kernel *whole = d->launch->kernel;
    for (int i = 0; i < whole->parameter_count && !c->failure; i++) {
        const user_parameter *parameter = &whole->parameters[i];
        if (parameter->passing == PASS_OUTPUT) {
            lz_dtype dtype = (lz_dtype)d->launch->outputs[types->output_count].dtype;
            pointer_check(c, whole, parameter, types->outputs[types->output_count++] = dtype);
            continue;
        }
        int place = d->operand_count++;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): launch_start has checked the list */
        bool is_array = arguments[place].kind == LZ_OPERAND_ARRAY;
        node *array = d->operands[place] =
            is_array ? call_node(c, arguments[place].as.array) : NULL;
        if (is_array != (parameter->passing == PASS_INPUT))
            call_fail(c, LZ_ERROR_TYPE, "the parameter '%.*s' of '%s' takes %s",
                      PARAMETER_NAME(parameter), whole->name,
                      is_array ? "a number, not an array" : "an array, not a number");
        else if (array)
            pointer_check(c, whole, parameter, types->inputs[types->input_count++] = array->dtype);
    }
}

static lz_dtype number_type(call *c, const user_kernel *whole, const user_parameter *parameter,
                            const array_types *types)
{
    if (parameter->dtype != LZ_NO_DTYPE)
        return parameter->dtype;
    if (parameter->like < (parameter->like_output ? types->output_count : types->input_count))
        return dtype_computed(
            (parameter->like_output ? types->outputs : types->inputs)[parameter->like]);
    call_fail(c, LZ_ERROR_PROGRAM, "the type of the parameter '%.*s' of '%s' names no array",
              PARAMETER_NAME(parameter), whole->name);
    return LZ_NO_DTYPE;
}

static void arguments_take(call *c, launch_cluster *d, const lz_operand *arguments)
{
    user_launch *launch = d->launch;
    const user_kernel *whole = launch->kernel;
    int wanted = whole->parameter_count - whole->output_count;
    if (launch->output_count != (size_t)whole->output_count ||
        launch->argument_count != (size_t)wanted)
        call_fail(c, LZ_ERROR_ARGUMENT,
                  "the outputs and arguments of '%s' number %d and %d, not %zu and %zu; every "
                  "pointer that is not const is an output",
                  whole->name, whole->output_count, wanted, launch->output_count,
                  launch->argument_count);
    array_types types;
    types.input_count = types.output_count = 0;
    arrays_take(c, d, arguments, &types);
    for (int i = 0, place = 0; i < whole->parameter_count && !c->failure; i++) {
        const user_parameter *parameter = &whole->parameters[i];
        if (parameter->passing == PASS_NUMBER) {
            d->operands[place] =
                node_of_argument(c, arguments[place], number_type(c, whole, parameter, &types),
                                 parameter->name, parameter->name_length, whole->name);
            launch->numbers |= (uint64_t)1 << place;
        }
        place += parameter->passing != PASS_OUTPUT;
    }
}

/* ---- The calls ---- */

static lz_status kernel_launch(call *c, const lz_kernel *given, size_t argument_count,
                               const lz_operand *arguments, size_t output_count,
                               const lz_output *outputs, lz_array *results)
{
    lz_kernel own = LZ_KERNEL_INIT;
    launch_cluster d;
    d.foreign = NULL;
    if (launch_start(c, &d, argument_count, arguments, output_count, outputs, 0) &&
        call_take_struct(c, &own, sizeof own, given, "LZ_KERNEL_INIT")) {
        work_check(c, &own.work);
        work_check(c, &own.cpu_work);
        d.launch->work = own.work;
        d.launch->cpu_work = own.cpu_work;
        d.launch->flags = own.flags;
        d.launch->kernel = kernel_intern(c, &own);
        if (d.launch->kernel) {
            group_check(c, d.launch);
            arguments_take(c, &d, arguments);
        }
    }
    return launch_finish(c, &d, output_count, outputs, results);
}

lz_array lz_launch_at(lz_site site, const lz_kernel *kernel, lz_dtype dtype, lz_shape shape,
                      size_t count, const lz_operand *arguments)
{
    call c;
    lz_array result;
    call_begin_among(&c, site, "launch", arguments ? count : 0, arguments);
    kernel_launch(&c, kernel, count, arguments, 1, &(lz_output){dtype, shape, NULL}, &result);
    return result;
}

lz_status lz_launch_all_at(lz_site site, lz_context *context, const lz_kernel *kernel,
                           size_t argument_count, const lz_operand *arguments, size_t output_count,
                           const lz_output *outputs, lz_array *results)
{
    call c;
    call_begin(&c, site, "launch", context);
    return kernel_launch(&c, kernel, argument_count, arguments, output_count, outputs, results);
}
