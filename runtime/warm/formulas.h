/* How the sizes of a template follow from a few variables.
 *
 * Holes that were seen with the same values are one *size*. A *formula* gives a size from sizes
 * that are known to vary, and a *reading* is a list of formulas: one answer to what the program
 * would have recorded at other extents. Sizes without a formula stay as they were seen. */
#ifndef RUNTIME_WARM_FORMULAS_H
#define RUNTIME_WARM_FORMULAS_H

#include "runtime/warm/template.h"

#define NO_SIZE UINT32_MAX

enum {
    MOST_FORMULAS = 48,
    MOST_VARIABLES = 8
};

typedef struct seen_size {
    int64_t seen[2]; /* in two runs, or twice in one */
    uint32_t whole;  /* as in a size_mark, or NO_SIZE */
    uint32_t line;   /* of its first hole, or 0 if it has none */
    bool is_declared;
} seen_size;

typedef struct size_table {
    const graph_template *shown;
    LIST(seen_size) sizes;
    LIST(uint32_t) of_holes;
} size_table;

typedef enum formula_kind {
    FORMULA_VARIABLE, /* the variable whose number is `left` */
    FORMULA_LINEAR,   /* (scale * left + offset) / divisor, rounded down */
    FORMULA_SUM,      /* left + scale * right */
    FORMULA_PRODUCT   /* scale * left * right */
} formula_kind;

typedef struct formula {
    formula_kind kind;
    uint32_t size, left, right;
    int64_t scale, offset, divisor;
    bool is_likely; /* even if no shape calls for it */
} formula;

typedef LIST(formula) formula_list;

/* The values that a variable takes, both ends included. */
typedef struct variable_range {
    int64_t least, most;
    uint32_t size;
} variable_range;

typedef struct reading {
    const size_table *table;
    formula formulas[MOST_FORMULAS]; /* each uses only the sizes of earlier ones */
    size_t count;
    variable_range variables[MOST_VARIABLES];
    size_t variable_count;
} reading;

/* `other` is of the same family, or the same template. These fail when memory runs out. */
bool sizes_tabulate(size_table *table, const graph_template *shown, const graph_template *other);
uint32_t size_intern(size_table *table, int64_t first, int64_t second);
void sizes_free(size_table *table);

/* These return false if it has no room. */
bool reading_add(reading *r, formula added);
bool reading_add_variable(reading *r, uint32_t size, int64_t lowest, int64_t highest);

/* NULL if the size stays. */
const formula *reading_find(const reading *r, uint32_t size);

/* Lists the formulas that give a size as it was seen, the likelier first. False without memory. */
bool formulas_propose(const reading *r, uint32_t size, formula_list *proposed);

/* Whether a variable changes any hole. */
bool reading_uses(const reading *r, size_t variable);

/* Gives each hole its size at these values of the variables; false if one overflows. */
bool reading_apply(const reading *r, const int64_t *variables, int64_t *holes);

#endif
