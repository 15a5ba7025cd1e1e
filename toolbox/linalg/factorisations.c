/* The factorisations that only LAPACK does. */
#include "toolbox/linalg/host.h"

/* Returns the routine's first output, and stores its second and third where there is a place. */
static lz_array factors_of(lz_site site, const char *name, lz_array a, const routine *chosen,
                           lz_array *second, lz_array *third)
{
    task t[1];
    if (task_begin(t, site, name, a))
        matrix_check(t, a);
    lz_array parts[2] = {{0}}, first = routine_parts(t, chosen, 0, a, &parts[0], &parts[1]);
    part_hand_over(t, parts[0], second);
    part_hand_over(t, parts[1], third);
    return task_finish(t, first);
}

lz_array lz_qr_at(lz_site site, lz_array a, lz_array *q, bool full)
{
    return factors_of(site, "qr", a, full ? &qr_full_routine : &qr_routine, NULL, q);
}

lz_array lz_qr_factor_at(lz_site site, lz_array a, lz_array *tau)
{
    return factors_of(site, "qr_factor", a, &qr_factor_routine, tau, NULL);
}

lz_array lz_svd_at(lz_site site, lz_array a, lz_array *u, lz_array *vh, bool full)
{
    const routine *with_vectors = full ? &svd_full_routine : &svd_routine;
    return factors_of(site, "svd", a, u || vh ? with_vectors : &svd_values_routine, u, vh);
}

static lz_array spectrum_of(lz_site site, const char *name, lz_array a, const routine *chosen,
                            int option, lz_array *vectors)
{
    task t[1];
    if (task_begin(t, site, name, a))
        square_check(t, a);
    lz_array columns = {0}, values = routine_parts(t, chosen, option, a, &columns, NULL);
    part_hand_over(t, columns, vectors);
    return task_finish(t, values);
}

lz_array lz_eigh_at(lz_site site, lz_array a, lz_array *vectors, bool upper)
{
    return spectrum_of(site, "eigh", a, vectors ? &eigh_routine : &eigh_values_routine, upper,
                       vectors);
}

lz_array lz_eig_at(lz_site site, lz_array a, lz_array *vectors)
{
    return spectrum_of(site, "eig", a, vectors ? &eig_routine : &eig_values_routine, 0, vectors);
}
