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
    return member->team > 1;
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
    text_print(out, "__attribute__((always_inline)) static inline void member%d(\n", number);
    buffers_declare(k, true, out);
    text_print(out, "%s    const parameters%d p, %s)\n",
               member_exchanges(k) ? "    local uint16 *exchange,\n" : "", number,
               k->gpu_form ? "const int group" : "const int first, const int last");
    function_open(k, out);
    text_print(out, "%s}\n\n", text_string(&w->body));
    out->failed |= w->body.failed;
    text_clear(&w->body);
    return written;
}

/* A member's own amount, as the composite sees it. */
static snippet member_amount(const writer *w, int number, amount own)
{
    const kernel *k = member_description(w->k, number);
    return snippet_of("p.member%d.%s", number, parameter_name(k, own.parameter - 1U).text);
}

/* `share` is its last arguments. */
static void member_call(writer *w, int number, const char *share)
{
    const kernel *k = member_description(w->k, number);
    text *buffers = &w->scratch;
    text_clear(buffers);
    for (int i = 0; i < k->buffer_count; i++)
        text_print(buffers, "%s, ",
                   buffer_named(w->k, kernel_members(w->k)[number].buffers[i]).text);
    const char *exchange = w->exchange_bytes > 0 ? "exchange, " : "0, ";
    line(w, "member%d(%s%s%sp.member%d, %s);", member_function(w->k, number), text_string(buffers),
         k->checks ? "faults, " : "", member_exchanges(k) ? exchange : "", number, share);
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
        if (member_function(w->k, i) == i && !member_define(w, i))
            return false;
    sides_emit(w);
    return true;
}
