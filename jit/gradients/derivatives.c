/* The calls that take derivatives. */
#include "jit/gradients/arrays.h"
#include "jit/gradients/tape.h"
#include "jit/graph/graph.h"
#include "jit/user/routines.h"

/* ---- Never silently zero ---- */

static bool entry_is_forgotten(const tape_entry *entry)
{
    return !node_form(entry->value) && entry->value->ancestry.newest != 0;
}

/* Fails if the way from x may go through a value that has forgotten how it was made. */
static void way_check_whole(const tape *t, const node *x)
{
    for (size_t i = 0; x->ancestry.first_read != 0 && i < t->entries.count; i++) {
        const node *n = t->entries.items[i].value;
        if (!node_form(n) && dtype_is_inexact(n->dtype) && n != x && node_may_come_from(n, x))
            call_fail(
                t->c, LZ_ERROR_ARGUMENT,
                "the way from the %s%s may lead through a %s%s that has been evaluated, and has "
                "forgotten how it was made; call lz_keep_history before evaluating it, or pass it "
                "through stop_gradient if it is a constant",
                lz_dtype_name(x->dtype), shape_spell(x->shape).text, lz_dtype_name(n->dtype),
                shape_spell(n->shape).text);
    }
}

/* Whether the walk may have missed an input for a good reason. */
static bool tape_hides_values(const tape *t)
{
    bool hides = false;
    for (size_t i = 0; i < t->entries.count; i++) {
        const tape_entry *entry = &t->entries.items[i];
        const node *n = entry->value, *form = node_form(n);
        const given_derivative *given = form && !entry->is_input ? node_given(form) : NULL;
        hides |= n->is_derivative || shape_size(&n->shape) == 0 || (given && given->count == 0) ||
                 (entry_is_forgotten(entry) && n->ancestry.oldest == 0);
    }
    return hides;
}

static void ways_check(const tape *t, size_t count, node *const *x)
{
    for (size_t i = 0; i < count && !t->c->failure; i++) {
        if (x[i]->is_compacted)
            call_fail(
                t->c, LZ_ERROR_ARGUMENT,
                "array %zu is what a mask selects, which operations may use without making it; "
                "pass it through stop_gradient before its first use, or take the derivative by "
                "the array that it is selected from",
                i + 1);
        way_check_whole(t, x[i]);
        if (!tape_find(t, x[i]) && shape_size(&x[i]->shape) > 0 && !tape_hides_values(t))
            call_fail(
                t->c, LZ_ERROR_ARGUMENT,
                "the result was not made from array %zu, a %s%s; pass the very array that it was "
                "computed from, and not one from before a read to the host or from after a change; "
                "leave out one that plays no part",
                i + 1, lz_dtype_name(x[i]->dtype), shape_spell(x[i]->shape).text);
    }
}

/* ---- Products with the Jacobian ---- */

/* Replaces each input with the cotangent that those of the outputs give it. */
static void cotangents_pull(call *c, size_t output_count, node *const *outputs, node *const *seeds,
                            size_t count, node **x, bool checks)
{
    tape t = {.c = c};
    if (tape_record(&t, output_count, outputs, count, x)) {
        if (checks)
            ways_check(&t, count, x);
        for (size_t i = 0; i < output_count; i++)
            tape_add(&t, outputs[i], (tape_sum){seeds[i], false});
        c->graph->nodes.history.sweeps++;
        tape_sweep(&t);
        c->graph->nodes.history.sweeps--;
    }
    for (size_t i = 0; i < count && !c->failure; i++) {
        node *sum = tape_cotangent(&t, x[i]).value;
        x[i] = node_alias(c, sum ? sum : node_zeros_like(c, x[i]));
        if (x[i])
            x[i]->is_derivative = true;
    }
    tape_free(&t);
}

static node *inexact_check(call *c, node *n, const char *what)
{
    if (n && !dtype_is_inexact(n->dtype))
        return call_fail(c, LZ_ERROR_TYPE, "%s must have a float or complex type, not %s", what,
                         lz_dtype_name(n->dtype));
    return n;
}

/* A list to free, with `room` places for each. From here on the call keeps the history, so that
 * nothing on the way can be lost under it. */
static node **inputs_gather(call *c, size_t count, const lz_array *x, size_t room)
{
    if (count == 0 || !x)
        call_fail(c, LZ_ERROR_ARGUMENT, "there is no array to take the derivative by");
    node **found =
        x && count > 0 && node_history_keeper(c) ? calloc(count, room * sizeof(node *)) : NULL;
    if (!found)
        call_fail_with(c, error_out_of_memory());
    for (size_t i = 0; found && i < count; i++)
        found[i] = inexact_check(c, call_node(c, x[i]), "an array to take a derivative by");
    return found;
}

static node *direction_of(call *c, lz_operand given, const node *model)
{
    if (c->failure)
        return NULL;
    return node_broadcast(c, node_of_operand(c, given, model->dtype), &model->shape);
}

/* Without a cotangent, y is a loss. */
static lz_status vjps_call(lz_site site, lz_array y, size_t count, const lz_array *x,
                           const lz_operand *direction, lz_array *gradients)
{
    call c;
    node *output = call_begin_on(&c, site, direction ? "vjp" : "grad", y);
    if (!gradients)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the list of results is NULL");
    inexact_check(&c, output, direction ? "the result" : "the loss");
    if (!direction && !c.failure &&
        (shape_size(&output->shape) != 1 || dtype_is_complex(output->dtype)))
        call_fail(&c, dtype_is_complex(output->dtype) ? LZ_ERROR_TYPE : LZ_ERROR_SHAPE,
                  "the loss must be one real number, not %s%s; reduce it, or use vjp",
                  lz_dtype_name(output->dtype), shape_spell(output->shape).text);
    node **inputs = inputs_gather(&c, count, x, 1);
    if (inputs && !c.failure) {
        node *seed = direction
                         ? direction_of(&c, *direction, output)
                         : node_broadcast(&c, node_constant(&c, output->dtype, 1), &output->shape);
        cotangents_pull(&c, 1, &output, &seed, count, inputs, true);
    }
    lz_status status = call_finish_several(&c, count, inputs, gradients);
    free(inputs);
    return status;
}

lz_status lz_grads_at(lz_site site, lz_array loss, size_t count, const lz_array *x,
                      lz_array *gradients)
{
    return vjps_call(site, loss, count, x, NULL, gradients);
}

lz_status lz_vjps_at(lz_site site, lz_array y, size_t count, const lz_array *x,
                     lz_operand cotangent, lz_array *gradients)
{
    return vjps_call(site, y, count, x, &cotangent, gradients);
}

lz_array lz_grad_at(lz_site site, lz_array loss, lz_array x)
{
    lz_array gradient;
    vjps_call(site, loss, 1, &x, NULL, &gradient);
    return gradient;
}

lz_array lz_vjp_at(lz_site site, lz_array y, lz_array x, lz_operand cotangent)
{
    lz_array gradient;
    vjps_call(site, y, 1, &x, &cotangent, &gradient);
    return gradient;
}

/* A vjp is linear in its cotangent, so its own vjp by that is the jvp, and needs no rules of its
 * own. The cotangent's value plays no part, and the first vjp is never computed. */
lz_array lz_jvps_at(lz_site site, lz_array y, size_t count, const lz_array *x,
                    const lz_operand *tangents)
{
    call c;
    node *output = inexact_check(&c, call_begin_on(&c, site, "jvp", y), "the result");
    if (!tangents)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the list of tangents is NULL");
    node **inputs = inputs_gather(&c, count, x, 2), *change = NULL;
    for (size_t i = 0; inputs && tangents && i < count; i++)
        inputs[count + i] = direction_of(&c, tangents[i], inputs[i]);
    if (inputs && !c.failure) {
        change =
            node_alias(&c, node_broadcast(&c, node_constant(&c, output->dtype, 1), &output->shape));
        cotangents_pull(&c, 1, &output, &change, count, inputs, true);
        cotangents_pull(&c, count, inputs, inputs + count, 1, &change, false);
    }
    free(inputs);
    return call_finish(&c, change);
}

lz_array lz_jvp_at(lz_site site, lz_array y, lz_array x, lz_operand tangent)
{
    return lz_jvps_at(site, y, 1, &x, &tangent);
}

lz_status lz_depends_on_at(lz_site site, lz_array y, size_t count, const lz_array *x, bool *depends)
{
    call c;
    node *output = call_begin_on(&c, site, "depends_on", y);
    node **inputs = inputs_gather(&c, count, x, 1);
    tape t = {.c = &c};
    if (!depends)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the place for the answer is NULL");
    else
        *depends = inputs && !c.failure && tape_record(&t, 1, &output, count, inputs) &&
                   tape_find(&t, output)->active;
    tape_free(&t);
    free(inputs);
    return call_finish_status(&c);
}

lz_array lz_keep_history_at(lz_site site, lz_context *context)
{
    call c;
    return call_finish(&c, call_begin(&c, site, "keep_history", context) ? node_history_keeper(&c)
                                                                         : NULL);
}
