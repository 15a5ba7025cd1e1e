#include "runtime/warm/formulas.h"

#include "jit/base/numbers.h"

enum {
    NEAR = 4,         /* n - 4 to n + 4 are likely to follow n */
    SMALL_FACTOR = 8, /* as are its multiples up to this */
    SMALL_DIVISOR = 4,
    LARGEST_SIZE_BITS = 48 /* a size past that follows nothing, so that no test here overflows */
};

/* ---- Sizes ---- */

uint32_t size_intern(size_table *table, int64_t first, int64_t second)
{
    for (uint32_t i = 0; i < table->sizes.count; i++)
        if (table->sizes.items[i].seen[0] == first && table->sizes.items[i].seen[1] == second)
            return i;
    return list_push(&table->sizes, (seen_size){.seen = {first, second}, .whole = NO_SIZE})
               ? (uint32_t)table->sizes.count - 1
               : NO_SIZE;
}

bool sizes_tabulate(size_table *table, const graph_template *shown, const graph_template *other)
{
    *table = (size_table){.shown = shown};
    for (size_t i = 0; i < shown->holes.count; i++) {
        const template_hole *own = &shown->holes.items[i], *twin = &other->holes.items[i];
        uint32_t size = size_intern(table, own->mark.size, twin->mark.size);
        bool has_whole = own->mark.whole > 0 && shown == other;
        uint32_t whole = has_whole ? size_intern(table, own->mark.whole, own->mark.whole) : size;
        if (size == NO_SIZE || whole == NO_SIZE || !list_push(&table->of_holes, size))
            return false;
        seen_size *known = &table->sizes.items[size];
        known->whole = whole == size ? known->whole : whole;
        known->line = known->line == 0 ? own->line : known->line;
        known->is_declared |= own->is_declared;
    }
    return true;
}

void sizes_free(size_table *table)
{
    list_free(&table->sizes);
    list_free(&table->of_holes);
}

/* ---- Readings ---- */

bool reading_add(reading *r, formula added)
{
    if (r->count == MOST_FORMULAS)
        return false;
    r->formulas[r->count++] = added;
    return true;
}

bool reading_add_variable(reading *r, uint32_t size, int64_t lowest, int64_t highest)
{
    formula own = {FORMULA_VARIABLE, size, .left = (uint32_t)r->variable_count};
    if (r->variable_count == MOST_VARIABLES || !reading_add(r, own))
        return false;
    r->variables[r->variable_count++] = (variable_range){lowest, highest, size};
    return true;
}

const formula *reading_find(const reading *r, uint32_t size)
{
    for (size_t i = 0; i < r->count; i++)
        if (r->formulas[i].size == size)
            return &r->formulas[i];
    return NULL;
}

static size_t place_of(const reading *r, uint32_t size)
{
    return (size_t)(reading_find(r, size) - r->formulas);
}

bool reading_uses(const reading *r, size_t variable)
{
    bool follows[MOST_FORMULAS];
    for (size_t i = 0; i < r->count; i++) {
        const formula *f = &r->formulas[i];
        follows[i] = f->kind == FORMULA_VARIABLE
                         ? f->left == variable
                         : follows[place_of(r, f->left)] || follows[place_of(r, f->right)];
        if (follows[i] && r->table->sizes.items[f->size].line > 0)
            return true;
    }
    return false;
}

static bool formula_apply(const formula *f, int64_t left, int64_t right, int64_t *result)
{
    int64_t scaled = 0;
    if (__builtin_mul_overflow(f->scale, right, &scaled))
        return false;
    if (f->kind == FORMULA_PRODUCT)
        return !__builtin_mul_overflow(scaled, left, result);
    if (__builtin_add_overflow(scaled, f->kind == FORMULA_SUM ? left : f->offset, result))
        return false;
    *result = divide_down(*result, f->divisor);
    return true;
}

bool reading_apply(const reading *r, const int64_t *variables, int64_t *holes)
{
    int64_t values[MOST_FORMULAS] = {0};
    for (size_t i = 0; i < r->count; i++) {
        const formula *f = &r->formulas[i];
        if (f->kind == FORMULA_VARIABLE)
            values[i] = variables[f->left];
        else if (!formula_apply(f, values[place_of(r, f->left)], values[place_of(r, f->right)],
                                &values[i]))
            return false;
    }
    for (size_t i = 0; i < r->table->of_holes.count; i++) {
        uint32_t size = r->table->of_holes.items[i];
        const formula *f = reading_find(r, size);
        holes[i] = f ? values[f - r->formulas] : r->table->sizes.items[size].seen[0];
    }
    return true;
}

/* ---- Proposals ---- */

typedef struct proposer {
    const size_table *table;
    const seen_size *wanted;
    formula_list *proposed;
    bool failed;
} proposer;

static const int64_t *seen_of(const proposer *p, uint32_t size)
{
    return p->table->sizes.items[size].seen;
}

static void formula_offer(proposer *p, formula f, bool is_likely)
{
    f.size = (uint32_t)(p->wanted - p->table->sizes.items);
    f.is_likely = is_likely;
    for (int run = 0; run < 2; run++) {
        int64_t result = 0;
        if (!formula_apply(&f, seen_of(p, f.left)[run], seen_of(p, f.right)[run], &result) ||
            result != p->wanted->seen[run])
            return;
    }
    p->failed |= f.scale != 0 && !list_push(p->proposed, f);
}

static bool size_is_shown(const proposer *p, int64_t value)
{
    for (size_t i = 0; i < p->table->sizes.count; i++)
        if (p->table->sizes.items[i].seen[0] == value)
            return true;
    return false;
}

/* One run alone makes many a size look like a multiple, as 100 classes beside 20 samples. */
static bool line_is_likely(const proposer *p, const formula *of, int64_t scale, int64_t offset)
{
    const int64_t *base = seen_of(p, of->size);
    if (base[0] != base[1])
        return llabs(offset) <= NEAR * llabs(scale);
    bool is_variable = of->kind == FORMULA_VARIABLE;
    if (scale == 1)
        return p->wanted->whole == of->size ||
               (is_variable && llabs(offset) <= NEAR && 2 * llabs(offset) < base[0]);
    if (offset != 0)
        return is_variable && scale == 2 && llabs(offset) == 1;
    return scale > 0 && ((scale <= SMALL_FACTOR && (is_variable || of->scale == 1)) ||
                         size_is_shown(p, scale) || p->table->of_holes.count == 1);
}

static void line_offer(proposer *p, const formula *of, int64_t scale)
{
    int64_t scaled = 0;
    if (__builtin_mul_overflow(scale, seen_of(p, of->size)[0], &scaled) ||
        llabs(scaled) >> LARGEST_SIZE_BITS)
        return;
    int64_t offset = p->wanted->seen[0] - scaled;
    formula_offer(p, (formula){FORMULA_LINEAR, 0, of->size, of->size, scale, offset, 1, false},
                  line_is_likely(p, of, scale, offset));
}

static void lines_offer(proposer *p, const formula *of)
{
    const int64_t *base = seen_of(p, of->size), *wanted = p->wanted->seen;
    if (base[0] != base[1]) {
        line_offer(p, of, (wanted[1] - wanted[0]) / (base[1] - base[0]));
        return;
    }
    int64_t multiple = base[0] > 0 && wanted[0] % base[0] == 0 ? wanted[0] / base[0] : 1;
    line_offer(p, of, multiple);
    for (int64_t scale = -1; scale <= SMALL_DIVISOR; scale++)
        if (scale != multiple)
            line_offer(p, of, scale);
}

/* Rounded down, rounded up, or one more or less, as a real transform or a strided window has. */
static void quotient_offer(proposer *p, uint32_t base, int64_t divisor)
{
    const int64_t offsets[] = {0, divisor - 1, divisor, -1};
    bool is_paired = seen_of(p, base)[0] != seen_of(p, base)[1];
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        formula_offer(p, (formula){FORMULA_LINEAR, 0, base, base, 1, offsets[i], divisor, false},
                      divisor == 2 && (is_paired || offsets[i] == 2));
}

static void quotients_offer(proposer *p, uint32_t base)
{
    for (int64_t divisor = 2; divisor <= SMALL_DIVISOR; divisor++)
        quotient_offer(p, base, divisor);
    int64_t ratio = p->wanted->seen[0] > 0 ? seen_of(p, base)[0] / p->wanted->seen[0] : 0;
    if (ratio > SMALL_DIVISOR)
        quotient_offer(p, base, ratio);
}

static void pairs_offer(proposer *p, uint32_t left, uint32_t right)
{
    bool is_paired = seen_of(p, left)[0] != seen_of(p, left)[1];
    int64_t product = 0;
    if (left <= right &&
        !__builtin_mul_overflow(seen_of(p, left)[0], seen_of(p, right)[0], &product) &&
        product > 0) {
        int64_t scale = p->wanted->seen[0] / product;
        formula_offer(p, (formula){FORMULA_PRODUCT, 0, left, right, scale, 0, 1, false},
                      is_paired || scale == 1);
    }
    if (left < right)
        formula_offer(p, (formula){FORMULA_SUM, 0, left, right, 1, 0, 1, false}, is_paired);
    formula_offer(p, (formula){FORMULA_SUM, 0, left, right, -1, 0, 1, false}, is_paired);
}

static int formula_rank(const formula *f)
{
    return f->is_likely ? f->kind != FORMULA_PRODUCT : 2;
}

/* It keeps the order among equals, which qsort need not. */
static void formulas_rank(formula_list *list)
{
    for (size_t i = 1; i < list->count; i++) {
        formula moved = list->items[i];
        size_t at = i;
        for (; at > 0 && formula_rank(&list->items[at - 1]) > formula_rank(&moved); at--)
            list->items[at] = list->items[at - 1];
        list->items[at] = moved;
    }
}

static bool size_is_moderate(const int64_t *seen)
{
    int64_t bound = (int64_t)1 << LARGEST_SIZE_BITS;
    return seen[0] > -bound && seen[0] < bound && seen[1] > -bound && seen[1] < bound;
}

bool formulas_propose(const reading *r, uint32_t size, formula_list *proposed)
{
    proposer p = {r->table, &r->table->sizes.items[size], proposed, false};
    proposed->count = 0;
    for (size_t i = 0; i < r->count && size_is_moderate(p.wanted->seen); i++) {
        const formula *of = &r->formulas[i];
        if (!size_is_moderate(seen_of(&p, of->size)))
            continue;
        lines_offer(&p, of);
        quotients_offer(&p, of->size);
        for (size_t k = 0; k < r->count; k++)
            pairs_offer(&p, of->size, r->formulas[k].size);
    }
    formulas_rank(proposed);
    return !p.failed;
}
