/* Composite kernels: a function for each member, and the statements that call them. */
#include "codegen/writer.h"

int member_function(const kernel *k, int member)
{
    int first = 0;
    while (kernel_members(k)[first].description != kernel_members(k)[member].description)
        first++;
    return first;
}

static bool member_exchanges(const kernel *member)
{
    return kernel_team(member) > 1;
}

/* PoCL 3.1 aborts on some of the ways in which LLVM mixes a member's branches with the barriers
 * around it. */
static const char *member_qualifiers(writer *w)
{
    if (!w->k->gpu_form || w->k->composition == SIDE_BY_SIDE)
        return "__attribute__((always_inline)) static inline";
    if (helper_is_new(w, "K_MEMBER"))
        text_put(&w->helpers, "#ifdef POCL_DEVICE_ADDRESS_BITS\n"
                              "#define K_MEMBER __attribute__((noinline))\n#else\n"
                              "#define K_MEMBER __attribute__((always_inline)) static inline\n"
                              "#endif\n\n");
    return "K_MEMBER";
}

static bool member_define(writer *w, int number)
{
    const kernel *composite = w->k, *k = member_description(composite, number);
    w->k = k;
    w->instructions = kernel_instructions(k);
    bool written = loops_emit(w);
    w->k = composite;
    text *out = &w->helpers;
    parameters_declare(k, snippet_of("parameters%d", number).text, out);
    bool repeats = composite->composition != SIDE_BY_SIDE;
    text_print(out, "%s void member%d(\n", member_qualifiers(w), number);
    /* Whether they are restricted is the kernel's to say: in a loop they change places. */
    buffers_declare(k, false, out);
    text_print(out, "%s    parameters%d p, %s%s)\n",
               member_exchanges(k) ? "    local uint16 *exchange,\n" : "", number,
               repeats ? "const int turn_number, " : "",
               k->gpu_form ? "const int group" : "const int first, const int last");
    function_open(k, out);
    for (size_t i = 0; i < k->parameter_count; i++)
        if (kernel_parameters(k)[i].role == ROLE_OWN_ROUND)
            text_print(out, "    p.%s += turn_number;\n", parameter_name(k, i).text);
    text_put(out, text_string(&w->body));
    /* Without this, PoCL 3.1 has all work-items take the first one's branches after the last
     * barrier, since that is under the choice of a member. */
    if (!repeats && member_exchanges(k))
        text_put(out,
                 "#ifdef POCL_DEVICE_ADDRESS_BITS\n    barrier(CLK_LOCAL_MEM_FENCE);\n#endif\n");
    text_put(out, "}\n\n");
    out->failed |= w->body.failed;
    text_clear(&w->body);
    return written;
}

snippet member_amount(const writer *w, int number, amount own)
{
    const kernel *k = member_description(w->k, number);
    return snippet_of("p.member%d.%s", number, parameter_name(k, own.parameter - 1U).text);
}

void member_call(writer *w, int number, const char *share)
{
    const kernel *k = member_description(w->k, number);
    text *buffers = &w->scratch;
    text_clear(buffers);
    for (int i = 0; i < k->buffer_count; i++)
        text_print(buffers, "%s, ",
                   buffer_named(w->k, kernel_members(w->k)[number].buffers[i]).text);
    const char *exchange = w->exchange_bytes > 0 ? "exchange, " : "0, ";
    line(w, "member%d(%s%s%sp.member%d, %s%s);", member_function(w->k, number),
         text_string(buffers), k->checks ? "faults, " : "", member_exchanges(k) ? exchange : "",
         number, w->k->composition != SIDE_BY_SIDE ? "turn, " : "", share);
}

/* The arguments that give a member the work of one of its groups. */
static snippet group_share(const writer *w, int number)
{
    const kernel_space *outer = &member_description(w->k, number)->spaces[0];
    if (w->k->gpu_form)
        return snippet_of("group");
    snippet span = member_amount(w, number, outer->span);
    return snippet_of("group * %s, min((group + 1) * %s, %s)", span.text, span.text,
                      member_amount(w, number, outer->steps).text);
}

static void sides_emit(writer *w)
{
    const kernel_member *members = kernel_members(w->k);
    line(w, "int group = get_group_id(0);");
    line(w, "if (group < %s) {", amount_name(w, members[0].groups).text);
    member_call(w, 0, group_share(w, 0).text);
    for (int i = 1; i < w->k->member_count; i++) {
        line(w, "} else if ((group -= %s) < %s) {", amount_name(w, members[i - 1].groups).text,
             amount_name(w, members[i].groups).text);
        member_call(w, i, group_share(w, i).text);
    }
    line(w, "}");
}

bool members_emit(writer *w)
{
    w->member = true;
    for (int i = 0; i < w->k->member_count; i++)
        if (!member_copies(w->k, i) && member_function(w->k, i) == i && !member_define(w, i))
            return false;
    (w->k->composition == SIDE_BY_SIDE ? sides_emit
     : w->k->composition == IN_TURN    ? in_turn_emit
                                       : skew_emit)(w);
    return true;
}
