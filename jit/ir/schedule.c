#include "jit/ir/schedule.h"

#include <ctype.h>
#include <string.h>

typedef enum target_class {
    TAKES_KERNEL = 1,
    TAKES_AXIS = 2,
    TAKES_OPERAND = 4,
    TAKES_SPACE = 8,
    TAKES_ANY = 15
} target_class;

typedef struct choice_row {
    const char *name, *suffixes[3], *form;
    target_class targets;
} choice_row;

#define CHOICE_ROW(id, targets, second, third, form, condition) \
    {#id, {"", second, third}, form, TAKES_##targets},
static const choice_row rows[] = {CHOICES(CHOICE_ROW)};

static const char *const target_names[ON_SPACE] = {
    [ON_KERNEL] = "",     [ON_BATCH] = "batch", [ON_ROWS] = "rows",   [ON_COLUMNS] = "columns",
    [ON_DEPTH] = "depth", [ON_LEFT] = "left",   [ON_RIGHT] = "right", [ON_RESULT] = "result"};

/* ---- The list ---- */

_Static_assert(CHOICE_KIND_COUNT <= 32, "a schedule has a bit for each kind");

static bool choice_precedes(const choice *a, const choice *b)
{
    return a->on != b->on ? a->on < b->on : a->kind < b->kind;
}

void schedule_set(schedule *s, choice made)
{
    choice *at = s->choices, *end = at + s->count;
    while (at < end && choice_precedes(at, &made))
        at++;
    if (at == end || choice_precedes(&made, at)) {
        memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
        s->count++;
    }
    *at = made;
    s->kinds |= 1U << made.kind;
}

void schedule_drop(schedule *s, choice_kind kind, int on)
{
    const choice *found = schedule_find(s, kind, on);
    if (!found)
        return;
    size_t at = (size_t)(found - s->choices);
    s->count--;
    memmove(s->choices + at, found + 1, (s->count - at) * sizeof *found);
    s->choices[s->count] = (choice){0};
    s->kinds = 0;
    for (int i = 0; i < s->count; i++)
        s->kinds |= 1U << s->choices[i].kind;
}

/* ---- Printing ---- */

static void field_print(text *out, const choice *c, char field, const char *const *spaces)
{
    if (field != 't')
        text_print(out, "%d", c->amounts[field - 'a']);
    else if (c->on >= ON_LOAD)
        text_print(out, "v%d", c->on - ON_LOAD);
    else if (c->on >= ON_SPACE && spaces)
        text_put(out, spaces[c->on - ON_SPACE]);
    else if (c->on > ON_SPACE)
        text_print(out, "loop %d", c->on - ON_SPACE);
    else
        text_put(out, c->on == ON_SPACE ? "outer" : target_names[c->on]);
}

static void form_print(text *out, const choice *c, const char *const *spaces)
{
    for (const char *at = rows[c->kind].form; *at; at++) {
        if (*at == '$')
            field_print(out, c, *++at, spaces);
        else if (*at == '[' && c->amounts[strchr(at, '$')[1] - 'a'] <= 1)
            at = strchr(at, ']');
        else if (*at == '{' && c->style > 0)
            at = strchr(at, '|');
        else if (*at == '|')
            at = strchr(at, '}');
        else if (!strchr("[]{}", *at))
            text_append(out, at, 1);
    }
}

void choice_print(text *out, const choice *c)
{
    form_print(out, c, NULL);
}

void schedule_print_named(text *out, const schedule *s, const char *const *spaces)
{
    for (int i = 0; i < s->count; i++) {
        text_put(out, i > 0 ? "; " : "");
        form_print(out, &s->choices[i], spaces);
    }
}

void schedule_print(text *out, const schedule *s)
{
    schedule_print_named(out, s, NULL);
}

static void suffix_put(text *out, const char *word)
{
    text_put(out, *word ? "_" : "");
    for (; *word; word++)
        text_print(out, "%c", toupper((unsigned char)*word));
}

void schedule_define(text *out, const schedule *s)
{
    for (const choice *c = s->choices; c < s->choices + s->count && c->on < ON_SPACE; c++) {
        for (int i = 0; i < 3; i++) {
            if (i > 0 && c->amounts[i] == 0)
                continue;
            text_print(out, "#define %s", rows[c->kind].name);
            suffix_put(out, target_names[c->on]);
            suffix_put(out, rows[c->kind].suffixes[i]);
            text_print(out, " %d\n", c->amounts[i] > 0 ? c->amounts[i] : 1);
        }
    }
}

/* ---- Conditions ---- */

static bool is_power(int n)
{
    return n > 0 && (n & (n - 1)) == 0;
}

/* The first amount of a kind's first choice, whatever its target; or 1. */
static int first_amount(const schedule *s, choice_kind kind)
{
    for (const choice *c = s->choices; c < s->choices + s->count; c++)
        if (c->kind == kind)
            return c->amounts[0] > 0 ? c->amounts[0] : 1;
    return 1;
}

#define CHOSEN(kind) schedule_has(s, CHOICE_##kind)
#define CHOSEN_HERE(kind) (schedule_find(s, CHOICE_##kind, on) != NULL)
#define AMOUNT(kind) first_amount(s, CHOICE_##kind)

static bool condition_holds(const schedule *s, const choice *made, const device_limits *device,
                            const loop_facts *loop)
{
    int a = made->amounts[0], b = made->amounts[1], c = made->amounts[2];
    int style = made->style, on = made->on;
#define CHOICE_CONDITION(id, targets, second, third, form, condition) \
    case CHOICE_##id:                                                 \
        return condition;
    switch (made->kind) {
        CHOICES(CHOICE_CONDITION) /* NOLINT(bugprone-branch-clone): rows may share a condition */
    default:
        return false;
    }
}

static target_class class_of(int on)
{
    return on == ON_KERNEL                  ? TAKES_KERNEL
           : on < ON_LEFT                   ? TAKES_AXIS
           : on < ON_SPACE || on >= ON_LOAD ? TAKES_OPERAND
                                            : TAKES_SPACE;
}

const choice *schedule_illegal(const schedule *s, const device_limits *device,
                               const loop_facts *spaces, int space_count)
{
    static const loop_facts none;
    for (const choice *c = s->choices; c < s->choices + s->count; c++) {
        bool is_space = class_of(c->on) == TAKES_SPACE;
        if (!(rows[c->kind].targets & class_of(c->on)) ||
            (is_space && c->on - ON_SPACE >= space_count) ||
            !condition_holds(s, c, device, is_space ? &spaces[c->on - ON_SPACE] : &none))
            return c;
    }
    return NULL;
}
