/* Finds counterparts. A longest path through the function, a *spine*, passes through every round,
 * so the looks of its instructions have the loop's period. From one pair of them that is a period
 * apart, the matching spreads to their operands and their consumers.
 *
 * Of two nested loops only one is rolled: the inner one if it is long, or if the outer cannot be.
 */
#include "jit/base/numbers.h"
#include "jit/passes/repeats.h"

enum {
    LEAST_RUN = 12,     /* of a spine, that repeats */
    SHORT_PERIOD = 160, /* a loop within a longer one is taken by itself, */
    LONG_RUN = 128,     /* if it is this long */
    INNER_RUN = 24,     /* or this long, if the longer one cannot be rolled */
    LONGEST_PERIOD = 4096,
    MOST_CANDIDATES = 64, /* periods that are tried at one place */
    MOST_MULTIPLES = 4,   /* of a period, for rounds that only look alike */
    MOST_USERS = 32,      /* of a value that is no invariant */
    WORK_EACH = 24        /* for each instruction, so that the pass stays linear */
};

typedef struct finder {
    matching *m;
    repeat_list *found;
    uint32_t *depth, *look;
    bool *walked;
    LIST(uint32_t) spine, recurs; /* positions; and how far on the same look comes again, or 0 */
    int64_t budget;
} finder;

/* What an instruction does, whatever its extents and offsets. */
static uint64_t likeness(const ir_instruction *in)
{
    return (uint64_t)in->kind | (uint64_t)in->dtype << 8 | (uint64_t)in->op << 16 |
           (uint64_t)in->axes << 24 | (uint64_t)in->component << 32 |
           (uint64_t)in->operand_count << 40 | (uint64_t)in->shape.rank << 48;
}

/* ---- Matching ---- */

static bool pair_is_open(const matching *m, const ir_instruction *a, const ir_instruction *b)
{
    return a != b && likeness(a) == likeness(b) && !m->is_fenced[a->position] &&
           !m->is_fenced[b->position] && m->earlier[a->position] == 0 &&
           m->later[b->position] == 0 && m->repeat[a->position] == 0 && m->repeat[b->position] == 0;
}

static void pair_match(matching *m, const ir_instruction *a, const ir_instruction *b)
{
    if (!pair_is_open(m, a, b))
        return;
    if (!list_push(&m->matched, a->position)) {
        m->failed = true;
        return;
    }
    m->earlier[a->position] = b->position + 1;
    m->later[b->position] = a->position + 1;
}

/* Matches the operands of the pairs from `next` on, and returns their new number. */
static size_t operands_match(matching *m, size_t next)
{
    for (; next < m->matched.count; next++) {
        const ir_instruction *a = ir_at(m->f, m->matched.items[next]),
                             *b = counterpart_before(m, a);
        for (int i = 0; i < a->operand_count; i++)
            pair_match(m, a->operands[i], b->operands[i]);
    }
    return next;
}

static bool operands_agree(const matching *m, const ir_instruction *a, const ir_instruction *b,
                           const ir_instruction *through)
{
    for (int i = 0; i < a->operand_count; i++) {
        const ir_instruction *own = a->operands[i], *known = counterpart_before(m, own);
        if (own == through ? known != b->operands[i]
                           : known && known != b->operands[i] && own != b->operands[i])
            return false;
    }
    return true;
}

static void users_match(matching *m, const ir_instruction *value, size_t *settled)
{
    uint32_t own = value->position, other = m->earlier[own] - 1;
    if (m->first_use[own + 1] - m->first_use[own] > MOST_USERS ||
        m->first_use[other + 1] - m->first_use[other] > MOST_USERS)
        return;
    for (uint32_t i = m->first_use[own]; i < m->first_use[own + 1]; i++) {
        const ir_instruction *a = ir_at(m->f, m->users[i]);
        for (uint32_t k = m->first_use[other]; k < m->first_use[other + 1]; k++) {
            const ir_instruction *b = ir_at(m->f, m->users[k]);
            if (pair_is_open(m, a, b) && operands_agree(m, a, b, value)) {
                pair_match(m, a, b);
                *settled = operands_match(m, *settled);
            }
        }
    }
}

static void matching_undo(matching *m)
{
    while (m->matched.count > 0) {
        uint32_t position = m->matched.items[--m->matched.count];
        m->later[m->earlier[position] - 1] = 0;
        m->earlier[position] = 0;
    }
}

/* What no repeat has claimed may belong to another loop, which only looks the same in part. */
static void matching_trim(matching *m)
{
    size_t kept = 0;
    for (size_t i = 0; i < m->matched.count; i++) {
        uint32_t position = m->matched.items[i], before = m->earlier[position] - 1;
        if (m->repeat[position] != 0)
            m->matched.items[kept++] = position;
        else
            m->earlier[position] = 0;
        if (m->repeat[position] == 0 || m->repeat[before] == 0)
            m->later[before] = 0;
    }
    m->matched.count = kept;
}

/* Returns the number of rounds in the role of `a`. */
static uint32_t matching_grow(finder *s, const ir_instruction *a, const ir_instruction *b)
{
    matching *m = s->m;
    m->matched.count = 0;
    pair_match(m, a, b);
    size_t settled = operands_match(m, 0);
    for (size_t i = 0; i < m->matched.count; i++)
        users_match(m, ir_at(m->f, m->matched.items[i]), &settled);
    s->budget -= (int64_t)m->matched.count;
    uint32_t length = 1;
    for (uint32_t at = m->earlier[a->position]; at != 0 && at != a->position + 1;
         at = m->earlier[at - 1])
        length++;
    for (uint32_t at = m->later[a->position]; at != 0 && at != a->position + 1;
         at = m->later[at - 1])
        length++;
    return length;
}

/* ---- Periods ---- */

typedef struct period {
    uint32_t length, run; /* in steps along the spine; the run includes the first period */
} period;

static uint32_t look_at(const finder *s, size_t place)
{
    return s->look[s->spine.items[place]];
}

static bool places_match(const finder *s, size_t a, size_t b, bool by_shape)
{
    if (look_at(s, a) != look_at(s, b))
        return false;
    const ir_instruction *p = ir_at(s->m->f, s->spine.items[a]),
                         *q = ir_at(s->m->f, s->spine.items[b]);
    for (int i = 0; by_shape && i < p->operand_count && i < q->operand_count; i++)
        if (!shape_equal(&p->operands[i]->shape, &q->operands[i]->shape))
            return false;
    return true;
}

static period period_at(finder *s, size_t place, uint32_t longest, bool by_shape)
{
    period best = {0, 0};
    uint32_t length = s->recurs.items[place];
    for (int tried = 0; length > 0 && length <= longest && tried < MOST_CANDIDATES; tried++) {
        if (length > SHORT_PERIOD && best.run >= LONG_RUN)
            break;
        uint32_t run = length, further = s->recurs.items[place + length];
        bool is_multiple = best.length > 0 && length % best.length == 0 && length < best.run;
        while (!is_multiple && place + run < s->spine.count &&
               places_match(s, place + run, place + run - length, by_shape))
            run++;
        s->budget -= (run - length) / 4;
        if (run > best.run && run >= LEAST_RUN && run >= 3 * length)
            best = (period){length, run};
        length = further > 0 ? length + further : 0;
    }
    return best;
}

static uint32_t matching_from(finder *s, size_t place, uint32_t length)
{
    const ir_function *f = s->m->f;
    return matching_grow(s, ir_at(f, s->spine.items[place]),
                         ir_at(f, s->spine.items[place + length]));
}

static bool matching_take(finder *s, uint32_t rounds, bool cuts)
{
    return !s->m->failed &&
           (cuts ? repeats_cut(s->m, rounds) : repeats_take(s->m, rounds, s->found));
}

/* Operands match without doubt, so it starts from the top, unless that only looks like a round. The
 * last of conjugate gradients does: its `alpha * p` stands where the others have `alpha * q`. */
static bool period_try(finder *s, size_t place, period tried, bool cuts)
{
    matching *m = s->m;
    uint32_t rounds = matching_from(s, place, tried.length);
    bool taken = rounds + 1 >= tried.run / tried.length && matching_take(s, rounds, cuts);
    if (!taken) {
        matching_undo(m);
        taken = matching_take(s, matching_from(s, place + tried.length, tried.length), cuts);
    }
    if (taken && !cuts)
        matching_trim(m);
    for (size_t i = 0; taken && i < m->matched.count; i++)
        s->walked[m->matched.items[i]] = true;
    if (!taken)
        matching_undo(m);
    return taken;
}

/* Beside an inner loop lie its other runs, into which the matching would spread. */
static void run_fence(finder *s, size_t place, period inside, bool is_fenced)
{
    size_t end = place + inside.run;
    for (size_t i = 0; i < 2 * (size_t)inside.length; i++) {
        if (i < place)
            s->m->is_fenced[s->spine.items[place - 1 - i]] = is_fenced;
        if (end + i < s->spine.count)
            s->m->is_fenced[s->spine.items[end + i]] = is_fenced;
    }
}

static bool period_roll(finder *s, size_t place, period found)
{
    bool taken = false;
    for (uint32_t times = 1;
         !taken && times <= MOST_MULTIPLES && 3 * times * found.length <= found.run; times++)
        taken = period_try(s, place, (period){times * found.length, found.run}, false);
    return taken;
}

static bool period_roll_fenced(finder *s, size_t place, period found)
{
    run_fence(s, place, found, true);
    bool taken = period_try(s, place, found, false);
    run_fence(s, place, found, false);
    return taken;
}

/* Takes the loops inside a run, whose rounds have equal shapes. It gives up after a stretch without
 * any. */
static bool inner_loops_roll(finder *s, size_t place, period outer, uint32_t longest,
                             uint32_t least_run)
{
    size_t end = place + outer.run, patience = 2 * (size_t)greatest(outer.length, INNER_RUN);
    bool any = false;
    for (size_t limit = place + patience; place < end && place < limit && s->budget > 0;) {
        period found = period_at(s, place, longest, true);
        if (found.run >= least_run && found.run < outer.run &&
            period_roll_fenced(s, place, found)) {
            any = true;
            limit = place + found.run + patience;
        }
        place += found.length > 0 ? found.run - found.length : 1;
    }
    return any;
}

static void period_take(finder *s, size_t place, period found)
{
    bool is_inside = place + found.run + LEAST_RUN <= s->spine.count || place >= LEAST_RUN;
    if ((found.length > SHORT_PERIOD &&
         inner_loops_roll(s, place, found, SHORT_PERIOD, LONG_RUN)) ||
        period_roll(s, place, found) || (is_inside && period_roll_fenced(s, place, found)) ||
        inner_loops_roll(s, place, found, SHORT_PERIOD, INNER_RUN))
        return;
    period_try(s, place, found, true);
}

static void spine_search(finder *s)
{
    for (size_t place = 0; place + LEAST_RUN <= s->spine.count && s->budget > 0 && !s->m->failed;) {
        period found = s->m->earlier[s->spine.items[place]]
                           ? (period){0, 0}
                           : period_at(s, place, LONGEST_PERIOD, false);
        if (found.length > 0)
            period_take(s, place, found);
        place += found.length > 0 ? found.run - found.length : 1;
    }
}

/* ---- Spines ---- */

static void recurrences_note(finder *s)
{
    size_t count = s->spine.count, cells = (size_t)power_above(2 * (int64_t)count);
    uint32_t *latest = calloc(cells, sizeof *latest);
    s->m->failed |= !latest || !list_reserve(&s->recurs, count);
    for (size_t place = count; latest && !s->m->failed && place-- > 0;) {
        size_t cell = look_at(s, place) & (cells - 1);
        while (latest[cell] != 0 && look_at(s, latest[cell] - 1) != look_at(s, place))
            cell = (cell + 1) & (cells - 1);
        s->recurs.items[place] = latest[cell] > 0 ? latest[cell] - 1 - (uint32_t)place : 0;
        latest[cell] = (uint32_t)place + 1;
    }
    free(latest);
}

static void spine_walk(finder *s, const ir_instruction *in)
{
    s->spine.count = 0;
    while (in && !s->walked[in->position] && !s->m->failed) {
        s->walked[in->position] = true;
        s->m->failed = !list_push(&s->spine, in->position);
        const ir_instruction *deepest = NULL;
        for (int i = 0; i < in->operand_count; i++)
            if (!deepest || s->depth[in->operands[i]->position] > s->depth[deepest->position])
                deepest = in->operands[i];
        in = deepest;
    }
    if (s->spine.count < LEAST_RUN)
        return;
    recurrences_note(s);
    spine_search(s);
}

static void function_study(finder *s)
{
    matching *m = s->m;
    size_t count = m->f->instructions.count;
    for (size_t position = 0; position < count; position++) {
        const ir_instruction *in = ir_at(m->f, position);
        uint64_t look = likeness(in);
        for (int i = 0; i < in->operand_count; i++) {
            uint32_t operand = in->operands[i]->position;
            s->depth[position] = (uint32_t)greatest(s->depth[position], s->depth[operand] + 1);
            m->first_use[operand + 2]++;
            /* An operand that is state is an array in the first round, so only leaves count. */
            if (in->operands[i]->kind == IR_SCALAR || in->operands[i]->kind == IR_CONSTANT)
                look = hash_step(look, (uint64_t)i);
        }
        s->look[position] = (uint32_t)hash_step(0, look);
    }
    for (size_t position = 0; position < count; position++)
        m->first_use[position + 2] += m->first_use[position + 1];
    m->users = malloc((m->first_use[count + 1] + 1U) * sizeof *m->users);
    m->failed = !m->users;
    for (size_t position = 0; m->users && position < count; position++)
        for (int i = 0; i < ir_at(m->f, position)->operand_count; i++)
            m->users[m->first_use[ir_at(m->f, position)->operands[i]->position + 1]++] =
                (uint32_t)position;
}

void repeats_find(matching *m, repeat_list *found)
{
    size_t count = m->f->instructions.count;
    m->earlier = calloc(7 * count + 2, sizeof(uint32_t));
    m->is_cut = calloc(3 * count, sizeof(bool));
    m->failed = !m->earlier || !m->is_cut;
    if (!m->earlier || !m->is_cut)
        return;
    m->is_fenced = m->is_cut + 2 * count;
    m->later = m->earlier + count;
    m->repeat = m->later + count;
    m->role = m->repeat + count;
    finder s = {m,
                found,
                m->role + count,
                m->role + 2 * count,
                m->is_cut + count,
                .budget = WORK_EACH * (int64_t)count};
    m->first_use = s.look + count;
    function_study(&s);
    for (size_t position = count; position-- > 0 && !m->failed;)
        if (s.depth[position] + 1 >= LEAST_RUN)
            spine_walk(&s, ir_at(m->f, position));
    list_free(&s.spine);
    list_free(&s.recurs);
}

void matching_free(matching *m)
{
    free(m->earlier);
    free(m->is_cut);
    free(m->users);
    list_free(&m->matched);
}
