#include "runtime/warm/inference.h"

#include "jit/base/hash_set.h"
#include "runtime/warm/unknowns.h"

#include <xxhash.h>

#define FITS UINT32_MAX

enum {
    MOST_TRIES = 5000,       /* of building the program, for all the readings of a template */
    MOST_GUESSES = 6,        /* each doubles the readings to try */
    MOST_FOUND_VARIABLES = 3 /* past which none is added unasked: each multiplies the kernels */
};

/* The two sizes at which a reading is tried. Smaller ones come first, since those pass no
 * capacity, and multiples last, for the programs that need one. */
typedef struct trial {
    int64_t factors[2], steps[2];
} trial;

static const trial trials[] = {{{1, 1}, {-1, -2}}, {{1, 1}, {1, 2}}, {{2, 3}, {0, 0}}};

typedef struct judge {
    lz_context *context;
    const trial *tried;
    int64_t *holes;
    LIST(uint32_t) order; /* the sizes that have holes, from the least */
    uint32_t stays[MOST_GUESSES];
    size_t stay_count;
    formula_list proposed;
    size_t tries;
    bool failed;
} judge;

static const seen_size *size_at(const reading *r, uint32_t size)
{
    return &r->table->sizes.items[size];
}

static bool judge_open(judge *j, lz_context *context, const reading *r)
{
    size_t count = r->table->sizes.count;
    *j = (judge){context, .holes = calloc(r->table->of_holes.count + 1, sizeof *j->holes)};
    j->failed = !j->holes || !list_reserve(&j->order, count);
    for (uint32_t size = 0; size < count && !j->failed; size++) {
        if (size_at(r, size)->line == 0)
            continue;
        size_t at = j->order.count++;
        for (; at > 0 && size_at(r, j->order.items[at - 1])->seen[0] > size_at(r, size)->seen[0];
             at--)
            j->order.items[at] = j->order.items[at - 1];
        j->order.items[at] = size;
    }
    return !j->failed;
}

static bool judge_close(judge *j)
{
    free(j->holes);
    list_free(&j->order);
    list_free(&j->proposed);
    return !j->failed;
}

/* ---- Judging ---- */

/* The first line up to `last_line` that cannot be built, or FITS. */
static uint32_t point_misfit(judge *j, const reading *r, const int64_t *point, uint32_t last_line)
{
    if (++j->tries > MOST_TRIES || !reading_apply(r, point, j->holes))
        return 0;
    lz_program *start = template_parse_start(r->table->shown, j->holes, last_line);
    lz_diagnostic where = LZ_DIAGNOSTIC_INIT;
    lz_status status = start ? program_build(j->context, start, &where) : lz_last_status();
    lz_program_free(start);
    j->failed |= status == LZ_ERROR_MEMORY;
    return status == LZ_OK ? FITS : (uint32_t)where.line;
}

/* Each variable moves by another amount, so that none can stand for another. */
static void point_of_trial(const judge *j, const reading *r, size_t side, int64_t *point)
{
    for (size_t i = 0; i < r->variable_count; i++) {
        size_t turn = (side + i) % 2;
        point[i] = size_at(r, r->variables[i].size)->seen[0] * j->tried->factors[turn] +
                   j->tried->steps[turn] * (1 + (int64_t)i / 2);
    }
}

/* Many formulas are one in effect, as n + n and 2 * n are. */
static bool reading_is_new(judge *j, const reading *r, hash_set *known)
{
    uint64_t hash = 0;
    for (size_t side = 0; side < 2; side++) {
        int64_t point[MOST_VARIABLES];
        point_of_trial(j, r, side, point);
        if (!reading_apply(r, point, j->holes))
            return false;
        hash = XXH3_64bits_withSeed(j->holes, r->table->of_holes.count * sizeof *j->holes, hash);
    }
    bool is_new = !hash_set_has(known, hash);
    j->failed |= is_new && !hash_set_add(known, hash);
    return is_new;
}

static uint32_t reading_misfit(judge *j, const reading *r, uint32_t last_line)
{
    uint32_t first = FITS;
    for (size_t side = 0; side < 2 && first > 0; side++) {
        int64_t point[MOST_VARIABLES];
        point_of_trial(j, r, side, point);
        uint32_t line = point_misfit(j, r, point, first < last_line ? first : last_line);
        first = line < first ? line : first;
    }
    return first;
}

/* An extent of 1 fits where no other would. */
static bool trial_suits(const trial *t, const reading *r)
{
    for (size_t i = 0; i < r->variable_count; i++)
        if (t->steps[1] < 0 && size_at(r, r->variables[i].size)->seen[0] < 8)
            return false;
    return true;
}

/* ---- From one run ---- */

static bool size_is_open(const judge *j, const reading *r, uint32_t size)
{
    for (size_t i = 0; i < j->stay_count; i++)
        if (j->stays[i] == size)
            return false;
    return !reading_find(r, size) && llabs(size_at(r, size)->seen[0]) > 1;
}

/* Adds the formula that takes the program furthest past a line, and returns where it then fails.
 * Of equals, that is one for the size that the program mentions last. */
static uint32_t reading_mend(judge *j, reading *r, uint32_t line)
{
    uint32_t furthest = line;
    formula best = {0};
    hash_set known = {0};
    for (uint32_t size = (uint32_t)r->table->sizes.count; size-- > 0 && furthest != FITS;) {
        if (!size_is_open(j, r, size) || size_at(r, size)->line - 1 >= line)
            continue;
        j->failed |= !formulas_propose(r, size, &j->proposed);
        for (size_t i = 0; i < j->proposed.count && furthest != FITS && !j->failed; i++) {
            if (!reading_add(r, j->proposed.items[i]))
                break;
            if (reading_is_new(j, r, &known) && reading_misfit(j, r, furthest) == FITS) {
                furthest = reading_misfit(j, r, FITS);
                best = j->proposed.items[i];
            }
            r->count--;
        }
    }
    hash_set_free(&known);
    if (furthest > line)
        reading_add(r, best);
    return furthest;
}

static bool reading_complete(judge *j, reading *r)
{
    uint32_t line = reading_misfit(j, r, FITS);
    for (uint32_t before = 0; line > before && line != FITS && !j->failed;) {
        before = line;
        line = reading_mend(j, r, line);
    }
    return line == FITS;
}

/* Lets each size that is likely to follow do so, but for those with a bit in `refusals`. Returns
 * how many there were. */
static unsigned guesses_make(judge *j, reading *r, unsigned refusals)
{
    unsigned count = 0;
    j->stay_count = 0;
    for (size_t i = 0; i < j->order.count && count < MOST_GUESSES; i++) {
        uint32_t size = j->order.items[i];
        if (!size_is_open(j, r, size))
            continue;
        j->failed |= !formulas_propose(r, size, &j->proposed);
        if (j->proposed.count == 0 || !j->proposed.items[0].is_likely)
            continue;
        if (refusals >> count++ & 1 || !reading_add(r, j->proposed.items[0]))
            j->stays[j->stay_count++] = size;
    }
    return count;
}

static bool reading_varies(const reading *r)
{
    for (size_t i = 0; i < r->variable_count; i++)
        if (reading_uses(r, i))
            return true;
    return false;
}

bool readings_guess(lz_context *context, const reading *asked, reading_list *found)
{
    judge j;
    judge_open(&j, context, asked);
    for (j.tried = trials; j.tried < trials + COUNT_OF(trials) && found->count == 0; j.tried++) {
        /* A guess can be refused only once fewer refusals have led to it. */
        for (unsigned refusals = 0, most = 0;
             refusals >> most == 0 && !j.failed && j.tries < MOST_TRIES; refusals++) {
            reading r = *asked;
            unsigned guesses = guesses_make(&j, &r, refusals);
            most = guesses > most ? guesses : most;
            bool is_new = refusals >> guesses == 0;
            if (is_new && trial_suits(j.tried, &r) && reading_varies(&r) &&
                reading_complete(&j, &r))
                j.failed |= !list_push(found, r);
        }
    }
    return judge_close(&j);
}

/* ---- From two ---- */

static bool size_differs(const reading *r, uint32_t size)
{
    return size_at(r, size)->seen[0] != size_at(r, size)->seen[1];
}

static bool reading_fits(judge *j, const reading *r)
{
    for (j->tried = trials; j->tried < trials + COUNT_OF(trials); j->tried++)
        if (trial_suits(j->tried, r) && reading_misfit(j, r, FITS) == FITS)
            return true;
    return false;
}

/* Gives each size that differs a formula, or else a variable; as it does to those in `freed`. */
static bool formulas_deduce(judge *j, reading *r, uint64_t freed)
{
    for (size_t i = 0; i < j->order.count && !j->failed; i++) {
        uint32_t size = j->order.items[i];
        if (!size_differs(r, size) || reading_find(r, size))
            continue;
        j->failed |= !formulas_propose(r, size, &j->proposed);
        bool is_free = j->proposed.count == 0 || freed >> r->count & 1;
        if (is_free ? r->variable_count >= MOST_FOUND_VARIABLES ||
                          !reading_add_variable(r, size, 0, LARGEST_EXTENT)
                    : !reading_add(r, j->proposed.items[0]))
            return false;
    }
    return true;
}

/* A line goes through any two points. So an input's extent with an unlikely formula varies by
 * itself, unless some shape ties it to the others. */
static bool reading_deduce(judge *j, reading *r)
{
    const reading start = *r;
    if (!formulas_deduce(j, r, 0))
        return false;
    uint64_t freed = 0;
    for (size_t i = 0; i < r->count; i++) {
        const formula *f = &r->formulas[i];
        if (f->kind == FORMULA_VARIABLE || f->is_likely || !size_at(r, f->size)->is_declared)
            continue;
        reading looser = start;
        if (formulas_deduce(j, &looser, freed | (uint64_t)1 << i) && reading_fits(j, &looser)) {
            freed |= (uint64_t)1 << i;
            *r = looser;
        }
    }
    return freed != 0 || reading_fits(j, r);
}

/* The least size that differs is the usual variable, but a rounded half gives no whole. So others
 * get their turn, and the fewest variables win. */
bool readings_deduce(lz_context *context, const reading *asked, reading_list *found)
{
    judge j;
    judge_open(&j, context, asked);
    reading best = *asked;
    bool fits = reading_deduce(&j, &best);
    for (size_t i = 0; i < j.order.count && !(fits && best.variable_count <= 1); i++) {
        uint32_t size = j.order.items[i];
        reading other = *asked;
        if (size_differs(asked, size) && !reading_find(asked, size) &&
            reading_add_variable(&other, size, 0, LARGEST_EXTENT) && reading_deduce(&j, &other) &&
            (!fits || other.variable_count < best.variable_count)) {
            best = other;
            fits = true;
        }
    }
    j.failed |= fits && !list_push(found, best);
    return judge_close(&j);
}
