/* A schedule says how a kernel's work is laid on the device, as a short list of choices. Each is a
 * row of choices.h, with a target and up to three amounts. What is not chosen is not done.
 *
 *     schedule s = {0};
 *     schedule_set(&s, (choice){CHOICE_TILE, .on = ON_ROWS, .amounts = {128, 64, 8}});
 *     schedule_set(&s, (choice){CHOICE_STAGE, .on = ON_LEFT});
 *
 * That prints as "tile rows by 128, 64 for a warp, 8 in registers; stage left". A schedule is part
 * of a program's key, so it holds no size of an array. It is compared as bytes. */
#ifndef JIT_IR_SCHEDULE_H
#define JIT_IR_SCHEDULE_H

#include "jit/base/limits.h"
#include "jit/base/text.h"
#include "jit/ir/choices.h"

#define CHOICE_ENUMERATOR(id, ...) CHOICE_##id,
typedef enum choice_kind {
    CHOICES(CHOICE_ENUMERATOR) CHOICE_KIND_COUNT
} choice_kind;

typedef enum choice_style {
    SPLIT_RANGES = 0, /* each part has a run of the steps */
    SPLIT_TURNS = 1,  /* the parts take turns, so that neighbouring steps run at the same time */
    UNROLL_BY = 0,
    UNROLL_FULLY = 1 /* the loop's length is written into the kernel */
} choice_style;

typedef enum choice_target {
    ON_KERNEL,
    ON_BATCH, /* the axes of a frame */
    ON_ROWS,
    ON_COLUMNS,
    ON_DEPTH,
    ON_LEFT, /* its operands */
    ON_RIGHT,
    ON_RESULT,
    ON_SPACE = 32, /* plus the number of a generated kernel's space */
    ON_LOAD = 64   /* plus the number of one of its instructions */
} choice_target;

typedef struct choice {
    uint8_t kind, style;
    uint16_t on;
    uint16_t amounts[3];
} choice;

enum {
    SCHEDULE_MAX_CHOICES = 80 /* enough for every choice on every space */
};

/* Zero is the empty one. The choices are in order of target and then kind, with one at most of each
 * pair, and the rest of the array is zeros. */
typedef struct schedule {
    uint32_t kinds; /* a bit for each that it has, since most questions are answered with no */
    uint16_t count;
    bool is_tuned; /* it was picked by measurement: see tuning.h */
    uint8_t unused;
    choice choices[SCHEDULE_MAX_CHOICES];
} schedule;

/* Replaces any choice of that kind on that target. */
void schedule_set(schedule *s, choice made);
void schedule_drop(schedule *s, choice_kind kind, int on);

/* On any target. */
static inline bool schedule_has(const schedule *s, choice_kind kind)
{
    return (s->kinds >> kind & 1) != 0;
}

/* NULL if it was not chosen. */
static inline const choice *schedule_find(const schedule *s, choice_kind kind, int on)
{
    if (!schedule_has(s, kind))
        return NULL;
    for (const choice *c = s->choices; c < s->choices + s->count; c++)
        if (c->kind == kind && c->on == on)
            return c;
    return NULL;
}

/* One of a choice's amounts; 1 if it was not chosen, or has none there. */
static inline int schedule_amount(const schedule *s, choice_kind kind, int on, int which)
{
    const choice *c = schedule_find(s, kind, on);
    return c && c->amounts[which] > 0 ? c->amounts[which] : 1;
}

/* The choices, between semicolons. */
void schedule_print(text *out, const schedule *s);

/* The same, with a name for each space in place of "outer" and "loop N". */
void schedule_print_named(text *out, const schedule *s, const char *const *spaces);

/* A macro for each amount of the choices on a frame's own targets. For the example above those are
 * TILE_ROWS, TILE_ROWS_WARP, TILE_ROWS_ITEM and STAGE_LEFT. A choice without an amount is 1. */
void schedule_define(text *out, const schedule *s);

/* What a condition knows of the space that is its target. All zeros for any other target. */
typedef struct loop_facts {
    int depth, axes;
    bool nests;         /* it has loops inside */
    bool within_vector; /* one around it is vectorised */
    bool one_trip;      /* its team covers it at once */
} loop_facts;

/* The first choice whose condition does not hold, or NULL. `spaces` has the facts of so many. */
const choice *schedule_illegal(const schedule *s, const device_limits *device,
                               const loop_facts *spaces, int space_count);

void choice_print(text *out, const choice *c);

#endif
