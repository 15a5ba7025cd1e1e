#include "jit/record/phrase.h"

#include "jit/ops/view.h"

#include <inttypes.h>

void say_tight(narrator *s, const node *value, int tightness)
{
    s->words.failed |= !list_push(&s->gaps, (gap){value, s->words.length, tightness});
}

void say_value(narrator *s, const char *before, const node *value)
{
    text_put(&s->words, before);
    say_tight(s, value, TIGHT_LOOSEST);
}

void say_call(narrator *s, const char *name, int count, const node *const *operands)
{
    say(s, "%s(", name);
    for (int i = 0; i < count; i++)
        say_value(s, i > 0 ? ", " : "", operands[i]);
}

void say_integers(narrator *s, const char *before, int count, const int64_t *integers)
{
    say(s, "%s(", before);
    for (int i = 0; i < count; i++)
        say(s, "%s%" PRId64, i > 0 ? ", " : "", integers[i]);
    text_put(&s->words, count == 1 ? ",)" : ")");
}

const node *inner_of(const narrator *s, const node *n, int operand, node_kind kind)
{
    const node *inner = n ? n->operands[operand] : NULL;
    if (!inner || inner->kind != kind)
        return NULL;
    return s->is_brief && s->name_of && s->name_of(s->state, inner->position - 1) ? NULL : inner;
}

static void say_operands(narrator *s, const char *name, const node *n)
{
    say_call(s, name, n->operand_count, (const node *const *)n->operands);
    say(s, ")");
}

static void say_operator(narrator *s, const node *n, const operator_row *row)
{
    if (n->operand_count == 1) {
        s->current.tightness = TIGHT_SIGN;
        say(s, "%s", row->symbol);
        say_tight(s, n->operands[0], TIGHT_SIGN + 1);
        return;
    }
    int own = s->current.tightness = 2 * (int)row->precedence;
    bool chains = row->precedence != PRECEDENCE_COMPARISON && row->precedence != PRECEDENCE_POWER;
    say_tight(s, n->operands[0], chains ? own : own + 1);
    say(s, " %s ", row->symbol);
    say_tight(s, n->operands[1], own + 1);
}

/* The operands are arrays of the type that the row computes in, so promotion adds nothing. */
static void say_apply(narrator *s, const node *n)
{
    const operator_row *row = operator_for((op_id)n->op);
    if (row) {
        say_operator(s, n, row);
    } else if (n->op == OP_CAST) {
        say_operands(s, lz_dtype_name((lz_dtype)n->dtype), n);
    } else {
        text_put(&s->words, op_table[n->op].internal ? "lz." : "");
        say_operands(s, op_table[n->op].name, n);
    }
}

/* The indices that the positions are the checked form of, for an axis of this extent; or NULL. */
static const node *indices_of(const node *check, int64_t extent)
{
    return check && check->as.check.extent == extent ? check->operands[0] : NULL;
}

/* The 1-D indices that take() lines up with the axis to make these positions; or NULL. */
static const node *taken_indices(const narrator *s, const node *gather, int axis)
{
    const node *aligned = inner_of(s, gather, 1, NODE_VIEW);
    const node *check = inner_of(s, aligned, 0, NODE_CHECK);
    if (!check || check->shape.rank != 1)
        return NULL;
    view wanted = {0};
    for (int k = 0; k < gather->shape.rank; k++)
        view_append(&wanted, k == axis ? check->shape.extents[0] : 1, k == axis, 1);
    int64_t extent = gather->operands[0]->shape.extents[axis];
    return view_matches(&wanted, aligned) ? indices_of(check, extent) : NULL;
}

static void say_gather(narrator *s, const node *n)
{
    int axis = __builtin_ctz(n->axes);
    const node *source = n->operands[0], *taken = taken_indices(s, n, axis);
    const node *along = indices_of(inner_of(s, n, 1, NODE_CHECK), source->shape.extents[axis]);
    if (along && n->shape.rank == 1) {
        say_tight(s, source, TIGHT_ATOM);
        say_value(s, "[", along);
        say(s, "]");
        return;
    }
    const char *name = taken ? "take" : along ? "take_along_axis" : "lz.gather";
    say_call(s, name, 2, (const node *[]){source, taken ? taken : along ? along : n->operands[1]});
    say(s, ", axis=%d)", axis);
}

static void say_leaf(narrator *s, const node *n)
{
    if (n->kind == NODE_CONSTANT && s->is_brief) {
        s->current.tightness = n->as.constant < 0 ? TIGHT_SIGN : TIGHT_ATOM;
        say(s, "%" PRId64, n->as.constant);
        return;
    }
    if (n->kind == NODE_CONSTANT)
        say(s, "lz.constant(%" PRId64, n->as.constant);
    else if (n->kind == NODE_IOTA)
        say(s, "lz.iota(%" PRId64, n->shape.extents[0]);
    else
        say_integers(s, "lz.empty(", n->shape.rank, n->shape.extents);
    say(s, ", %s)", lz_dtype_name((lz_dtype)n->dtype));
}

static void say_node(narrator *s, const node *n)
{
    switch (n->kind) {
    case NODE_APPLY:
        say_apply(s, n);
        break;
    case NODE_VIEW:
        say_view(s, n);
        break;
    case NODE_RESHAPE:
        say_reshape(s, n);
        break;
    case NODE_CHECK:
        say_value(s, "lz.check(", n->operands[0]);
        say(s, ", %" PRId64 ")", n->as.check.extent);
        break;
    case NODE_GATHER:
        say_gather(s, n);
        break;
    case NODE_SCAN:
        say_scan(s, n);
        break;
    case NODE_UPDATE:
        say_update(s, n);
        break;
    case NODE_KERNEL:
        say_operands(s, n->as.detail->launch.name, n);
        break;
    case NODE_LIST:
        say_operands(s, "", n);
        break;
    case NODE_CALL:
        say_user_call(s, n);
        break;
    case NODE_LAUNCH:
        say_launch(s, n);
        break;
    case NODE_OUTPUT:
        say_tight(s, n->operands[0], TIGHT_ATOM);
        say(s, "[%d]", n->component);
        break;
    default:
        say_leaf(s, n);
    }
}

phrase node_phrase(narrator *s, const node *n)
{
    s->current =
        (phrase){.start = s->words.length, .first_gap = s->gaps.count, .tightness = TIGHT_ATOM};
    if ((s->is_brief || !say_fixed(s, n)) && !say_reduction(s, n))
        say_node(s, n);
    s->current.end = s->words.length;
    s->current.end_gap = s->gaps.count;
    return s->current;
}

void phrase_drop(narrator *s, phrase dropped)
{
    s->words.length = dropped.start;
    s->gaps.count = dropped.first_gap;
}

void narrator_free(narrator *s)
{
    text_free(&s->words);
    list_free(&s->gaps);
    list_free(&s->codes);
}
