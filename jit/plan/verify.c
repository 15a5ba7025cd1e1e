#include "jit/plan/verify.h"

void spaces_facts(const schedule *s, const kernel_space *spaces, int count, loop_facts *facts)
{
    for (int space = 0; space < count; space++) {
        facts[space] =
            (loop_facts){.axes = spaces[space].axis_count, .one_trip = spaces[space].one_trip};
        if (space == 0)
            continue;
        int parent = spaces[space].parent;
        facts[parent].nests = true;
        facts[space].depth = facts[parent].depth + 1;
        facts[space].within_vector =
            facts[parent].within_vector || schedule_find(s, CHOICE_VECTORISE, ON_SPACE + parent);
    }
}

/* Whether the rest of the description is as the choice has it. */
static bool kernel_follows(const kernel *k, const choice *c)
{
    if (c->on >= ON_LOAD)
        return c->on - ON_LOAD < k->instruction_count &&
               kernel_instructions(k)[c->on - ON_LOAD].kind == INSTRUCTION_LOAD;
    if (c->kind == CHOICE_GROUP)
        return c->amounts[0] == k->local_size;
    /* Each function of a tiled frame has its own width. */
    return c->kind != CHOICE_VECTORISE || c->on < ON_SPACE || kernel_is_tiled(k) ||
           c->amounts[0] == k->width;
}

static error *schedule_verify(const kernel *k, const device_limits *limits)
{
    const schedule *s = &k->schedule;
    loop_facts facts[KERNEL_MAX_SPACES];
    spaces_facts(s, k->spaces, k->space_count, facts);
    const choice *illegal = schedule_illegal(s, limits, facts, k->space_count);
    for (int i = 0; i < s->count && !illegal; i++)
        illegal = kernel_follows(k, &s->choices[i]) ? NULL : &s->choices[i];
    if (!illegal)
        return NULL;
    text words = {0};
    choice_print(&words, illegal);
    text_put(&words, "' is not legal in the schedule '");
    schedule_print(&words, s);
    error *failure = error_new(LZ_ERROR_PROGRAM, "the choice '%s'", text_string(&words));
    text_free(&words);
    return failure;
}

error *kernel_verify(const kernel *k, const device_limits *limits)
{
    error *failure = schedule_verify(k, limits);
    for (int i = 0; i < k->member_count && !failure; i++)
        if (!member_copies(k, i))
            failure = schedule_verify(member_description(k, i), limits);
    return failure;
}
