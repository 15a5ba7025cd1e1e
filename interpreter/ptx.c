/* The inline PTX of Lazuli's kernels, each as OpenCL C with the same effect. */
#include "interpreter/translator.h"

enum {
    MOST_OPERANDS = 10
};

#define DOT(type)                                                                   \
    "{ int4 terms = convert_int4(as_" type "($1)) * convert_int4(as_" type "($2));" \
    "  $0 += terms.x + terms.y + terms.z + terms.w; }"
#define EVICTING(real, form, address) \
    "{ .reg .pred q; setp.gt.s32 q, %" real ", 0; @q ld.global.cs." form ", [%" address "]; }"

static const struct {
    const char *ptx, *spelling;
} equivalents[] = {
    {"shfl.sync.idx.b32 %0, %0, %1, 31, -1;", "$0 = $shuffle($0, $1)"},
    {"bar.warp.sync -1;", "$ballot(0)"},
    {"{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }", "$0 = $ballot($1)"},
    {"{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
     " vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }",
     "{ uint votes = $ballot($1 & $2); $0 = $1 & $2 ? votes : ~votes; }"},
    {"rcp.approx.ftz.f32 %0, %1;", "$0 = $ptx_rcp($1)"},
    {"rsqrt.approx.ftz.f32 %0, %1;", "$0 = $ptx_rsqrt($1)"},
    {"ex2.approx.ftz.f32 %0, %1;", "$0 = $ptx_ex2($1)"},
    {"dp4a.s32.s32 %0, %1, %2, %0;", DOT("char4")},
    {"dp4a.u32.u32 %0, %1, %2, %0;", DOT("uchar4")},
    {"prefetch.global.L2 [%0];", "0"},
    {"red.global.add.f32 [%0], %1;", "atomic_add((float *)$0, $1)"},
    {"red.global.add.f64 [%0], %1;", "atomic_add((double *)$0, $1)"},
    {EVICTING("2", "u32 %0", "1"), "{ if ($2 > 0) $0 = *(uint *)$1; }"},
    {EVICTING("3", "v2.u32 {%0, %1}", "2"),
     "{ uint *at = $2; if ($3 > 0) $0 = at[0], $1 = at[1]; }"},
    {EVICTING("5", "v4.u32 {%0, %1, %2, %3}", "4"),
     "{ uint *at = $4; if ($5 > 0) $0 = at[0], $1 = at[1], $2 = at[2], $3 = at[3]; }"}};

/* Of adjacent string literals. */
static const char *strings_join(translator *t)
{
    LIST(char) joined = {0};
    for (; (*t->next)->text[0] == '"'; t->next++)
        for (size_t i = 1; i + 1 < (*t->next)->length; i++)
            append(t, &joined, (*t->next)->text[i]);
    append(t, &joined, '\0');
    return joined.items;
}

void asm_translate(translator *t)
{
    next_accept(t, "volatile");
    next_expect(t, "(");
    const char *ptx = strings_join(t), *spelling = NULL;
    for (size_t i = 0; i < COUNT_OF(equivalents); i++)
        if (strcmp(equivalents[i].ptx, ptx) == 0)
            spelling = equivalents[i].spelling;
    if (!spelling)
        refuse(t, "the PTX \"%.60s\"", ptx);
    c_value operands[MOST_OPERANDS];
    size_t count = 0;
    while (next_accept(t, ":") || next_accept(t, ",")) {
        strings_join(t);
        if (count < MOST_OPERANDS && next_accept(t, "(")) {
            operands[count++] = expression_translate(t);
            next_expect(t, ")");
        }
    }
    next_expect(t, ")");
    spelling_translate(t, spelling, count, operands);
}
