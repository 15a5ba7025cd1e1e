#include "runtime/caching/recipe.h"

#include "codegen/emit.h"
#include "jit/ir/routine.h"
#include "jit/plan/composite.h"

#include <stdio.h>
#include <string.h>

/* Warnings are off because PoCL prints their count on the host's stderr. */
static const char *options_of(const runtime *cx, uint64_t math)
{
    if (math == LZ_MATH_FAST)
        return "-w -cl-std=CL1.2 -cl-mad-enable";
    return cx->device.rounds_correctly ? "-w -cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt"
                                       : "-w -cl-std=CL1.2";
}

target_name target_of(const runtime *cx)
{
    const device_limits *limits = &cx->graph.limits;
    /* As the device has it: the planner's may be turned off meanwhile, by groups_narrow. */
    bool ptx = limits->gpu_form && cx->device.limits.inline_ptx;
    char tensor[16] = "";
    if (limits->tensor_cores > 0)
        snprintf(tensor, sizeof tensor, " mma%d", limits->tensor_cores);
    target_name name;
    snprintf(name.text, sizeof name.text, "%s vector%d%s%s%s%s, units%d",
             limits->gpu_form ? "gpu" : "cpu", 8 * limits->vector_bytes, ptx ? " ptx" : "", tensor,
             limits->doubles ? " float64" : "", limits->long_atomics ? " atomic64" : "",
             limits->compute_units);
    return name;
}

bool targets_are_alike(const char *a, const char *b)
{
    size_t length = strcspn(a, ",");
    return length == strcspn(b, ",") && memcmp(a, b, length) == 0;
}

static void whole_launch_describe(const kernel *k, text *launch)
{
    const kernel_parameter *number = kernel_parameters(k);
    for (int axis = 0; axis < 3; axis++)
        text_print(launch, "%s%u", axis > 0 ? "," : "", k->group[axis] > 0 ? k->group[axis] : 1);
    for (int i = 0; i < k->whole->parameter_count; i++)
        if (k->whole->parameters[i].passing == PASS_NUMBER)
            text_print(launch, " %zu", lz_dtype_size(number++->dtype));
        else
            text_put(launch, " *");
}

/* How to launch the kernel on no elements, as in "1,1,1 * * 24": its local size, then * for each
 * buffer and the size of each other argument. All are passed as zeros, on which a generated kernel
 * in the CPU form has no steps, and any other returns at its first line. The GPU form makes no such
 * promise, since a team's idle members repeat loads, and so its text is empty; as is that of a
 * whole kernel which leaves its local size to the driver. */
static void launch_describe(const kernel *k, text *launch)
{
    if (k->gpu_form || (k->whole && k->group[0] == 0))
        return;
    if (k->whole) {
        whole_launch_describe(k, launch);
        return;
    }
    text_print(launch, "%d,1,1", k->local_size);
    for (int i = 0; i < k->buffer_count + k->checks; i++)
        text_put(launch, " *");
    if (!k->fixed_name)
        text_print(launch, " %zu", parameters_layout(k).bytes);
    for (int i = 0; k->fixed_name && i < k->parameter_count; i++)
        text_print(launch, " %zu", sizeof(cl_long));
}

void fields_name_device(const runtime *cx, entry_fields *is)
{
    is->platform = cx->device.platform_name;
    is->device = cx->device.name;
    is->driver = cx->device.driver;
}

static cache_entry *recipe_create(const runtime *cx, entry_fields is)
{
    fields_name_device(cx, &is);
    is.options = cx->queue ? options_of(cx, is.math) : NULL;
    is.warmed = is.binary_size = 0;
    return entry_create(&is);
}

cache_entry *recipe_of(const runtime *cx, const kernel *description)
{
    text source = {0}, launch = {0};
    target_name target = target_of(cx);
    kernel_emit(description, &source);
    launch_describe(description, &launch);
    entry_fields is = {.kind = ENTRY_KERNEL,
                       .math = description->math,
                       .name = kernel_name(description),
                       .launch = text_string(&launch),
                       .source = text_string(&source),
                       .source_size = source.length,
                       .target = target.text,
                       .version = lz_version()};
    cache_entry *recipe = source.failed || launch.failed ? NULL : recipe_create(cx, is);
    text_free(&source);
    text_free(&launch);
    return recipe;
}

cache_entry *recipe_for_device(const runtime *cx, const cache_entry *recipe)
{
    return recipe_create(cx, recipe->is);
}

bool recipe_suits(const runtime *cx, const cache_entry *recipe)
{
    return targets_are_alike(recipe->is.target, target_of(cx).text);
}

bool bundle_add_kernel(lz_bundle *bundle, const runtime *cx, const kernel *description)
{
    cache_entry *recipe = recipe_of(cx, description);
    bool added = recipe && bundle_put(bundle, recipe);
    entry_release(recipe);
    return added;
}
