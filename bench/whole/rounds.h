/* One way to write a loop, so that a program is written once and runs in either form:
 *
 *     rounds r = rounds_over(form, &x, &v);
 *     while (rounds_next(&r, 500)) {
 *         v = lz_sub(v, lz_sin(x));
 *         x = lz_add(x, v);
 *     }
 */
#ifndef BENCH_WHOLE_ROUNDS_H
#define BENCH_WHOLE_ROUNDS_H

#include <lazuli.h>

enum {
    MOST_STATE = 4
};

typedef enum loop_form {
    FORM_PLAIN, /* a host loop: each round has a scope, and ends with lz_set on the state */
    FORM_GRAPH  /* lz_for */
} loop_form;

typedef struct rounds {
    lz_subscript index; /* in the body: the counter */

    loop_form form;
    lz_loop loop;

    /* Of a host loop. */
    size_t count;
    lz_array *variables[MOST_STATE], carried[MOST_STATE];
    bool open;
    int64_t counter;
    lz_scope scope;
} rounds;

rounds rounds_over_all(loop_form form, size_t count, lz_array *const *variables);
#define rounds_over(form, ...)                                                      \
    rounds_over_all(form, sizeof((lz_array *[]){__VA_ARGS__}) / sizeof(lz_array *), \
                    (lz_array *[]){__VA_ARGS__})

/* Counts as Python's range does. */
bool rounds_range(rounds *r, int64_t start, int64_t stop, int64_t step);
#define rounds_next(r, stop) rounds_range(r, 0, stop, 1)

#endif
