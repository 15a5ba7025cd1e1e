#include "tests/fuzz/planning.h"

#include "jit/ir/listing.h"
#include "runtime/caching/recipe.h"
#include "runtime/context/context.h"

enum {
    MOST_STEPS = 64 /* to emit and record: a short list can ask for thousands, all alike */
};

static const device_limits devices[] = {
    [WIDE_CPU] = {.doubles = true,
                  .long_atomics = true,
                  .vector_bytes = 64,
                  .compute_units = 8,
                  .max_local_size = 1024,
                  .local_bytes = 1 << 20,
                  .parameter_bytes = 1024,
                  .cache_bytes = 1 << 25},
    [NVIDIA_GPU] = {.gpu_form = true,
                    .doubles = true,
                    .long_atomics = true,
                    .inline_ptx = true,
                    .vector_bytes = 16,
                    .compute_units = 132,
                    .max_local_size = 1024,
                    .local_bytes = 49152,
                    .parameter_bytes = 4352,
                    .cache_bytes = 1 << 22},
    [SMALL_GPU] = {.gpu_form = true,
                   .doubles = true,
                   .vector_bytes = 16,
                   .compute_units = 3,
                   .max_local_size = 64,
                   .local_bytes = 16384,
                   .parameter_bytes = 256},
};

static void graph_keep(text *recording, const capture *t)
{
    error *failure = NULL;
    const ir_function *f = capture_function(t, &failure);
    REQUIRE(f && !ir_verify(f));
    text_clear(recording);
    ir_print(recording, f);
    ir_release(f);
}

static void plan_emit(plan_observer *listener, call *c, const capture *t, const plan *made)
{
    planning *p = (planning *)listener;
    REQUIRE(!ir_verify(made->function));
    for (size_t i = 0; i < made->steps.count && i < MOST_STEPS; i++) {
        const kernel *description = made->steps.items[i].description;
        if (!description)
            continue;
        cache_entry *recipe = recipe_of(runtime_of(c->graph), description);
        REQUIRE(recipe && strlen(recipe->is.source) == recipe->is.source_size);
        entry_release(recipe);
    }
    if (p->recording && made->steps.count <= MOST_STEPS)
        graph_keep(p->recording, t);
}

void planning_begin(planning *p, made_up_device kind, lz_math math, text *recording)
{
    lz_context *context = p->context ? p->context : context_that_plans();
    *p = (planning){{plan_emit}, context, lz_enter(context), recording};
    graph *g = graph_lock(token_of(context));
    g->limits = devices[kind];
    g->math = math;
    g->guesses = (guesses){.is_brief = true};
    runtime_of(g)->observer = &p->listener;
    graph_unlock(g);
}

void planning_end(planning *p)
{
    REQUIRE(lz_leave(p->scope) == LZ_OK);
}

void planning_close(planning *p)
{
    lz_close(p->context);
    p->context = NULL;
}
