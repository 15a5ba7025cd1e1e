/* The foreign call behind each routine: it reads the stacks from the device, hands the routine one
 * matrix after another, and writes the results back. */
#include "toolbox/linalg/host.h"

#include "toolbox/driver.h"
#include "toolbox/linalg/foreigns.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const routine *const routines[] = {
    &solve_routine,     &lu_solve_routine,    &lu_routine,       &lu_factor_routine,
    &det_routine,       &cholesky_routine,    &qr_routine,       &qr_full_routine,
    &qr_factor_routine, &svd_routine,         &svd_full_routine, &svd_values_routine,
    &eigh_routine,      &eigh_values_routine, &eig_routine,      &eig_values_routine};

/* The type and the last extents of one of a routine's arrays. */
typedef struct form {
    lz_dtype dtype;
    lz_shape core;
} form;

/* `first` and `last` are the shapes of the routine's first and last inputs. */
static form form_of(const char *letters, lz_dtype dtype, const lz_shape *first,
                    const lz_shape *last)
{
    int64_t m = first->extents[first->rank - 2], n = first->extents[first->rank - 1];
    const int64_t extents[] = {m, n, m < n ? m : n, last->extents[last->rank - 1]};
    static const char names[] = "mnks";
    form made = {*letters == 'T'   ? dtype
                 : *letters == 'R' ? dtype_real(dtype)
                 : *letters == 'C' ? lz_promote_types(dtype, LZ_COMPLEX64)
                                   : LZ_INT32,
                 {0}};
    while (*++letters)
        made.core.extents[made.core.rank++] = extents[strchr(names, *letters) - names];
    return made;
}

static int forms_count(const char *const *letters)
{
    int count = 0;
    while (count < ROUTINE_ARRAYS && letters[count])
        count++;
    return count;
}

/* ---- Arrays on the host ---- */

/* A whole array, by rows. */
typedef struct stack {
    char *data;
    size_t count, member_bytes;
} stack;

typedef struct visit {
    lz_foreign_job *job;
    const routine *chosen;
    sitting one;
    stack in[ROUTINE_ARRAYS], out[ROUTINE_ARRAYS];
} visit;

static bool visit_fail(visit *v, lz_status status, const char *message)
{
    (void)snprintf(v->job->message, sizeof v->job->message, "%s", message);
    v->one.status = status;
    return false;
}

static bool transfer_check(visit *v, cl_int code, const char *action)
{
    if (code != CL_SUCCESS)
        v->one.status = driver_fail(v->job, code, action);
    return code == CL_SUCCESS;
}

/* Makes room for an array, and for one of its matrices, if it is what the letters say. */
static bool array_admit(visit *v, const lz_foreign_array *array, const char *letters, stack *all,
                        matrix *one)
{
    const lz_foreign_job *job = v->job;
    form wanted = form_of(letters, job->inputs->dtype, &job->inputs->shape,
                          &job->inputs[job->input_count - 1].shape);
    int before = array->shape.rank - wanted.core.rank;
    bool fits = array->dtype == wanted.dtype && before >= 0;
    for (int k = 0; fits && k < wanted.core.rank; k++)
        fits = array->shape.extents[before + k] == wanted.core.extents[k] &&
               wanted.core.extents[k] <= INT32_MAX;
    if (!fits)
        return visit_fail(v, LZ_ERROR_ARGUMENT, "the arrays do not suit the routine");
    *one = (matrix){NULL, wanted.core.rank > 0 ? (int)wanted.core.extents[0] : 1,
                    wanted.core.rank > 1 ? (int)wanted.core.extents[1] : 1, wanted.dtype};
    all->count = (size_t)stack_size(lz_shape_of(before, array->shape.extents));
    all->member_bytes = (size_t)stack_size(wanted.core) * lz_dtype_size(wanted.dtype);
    all->data = malloc(all->count * all->member_bytes + 1);
    one->data = malloc(all->member_bytes + 1);
    return (all->data && one->data) || visit_fail(v, LZ_ERROR_MEMORY, "out of host memory");
}

static bool visit_begin(visit *v)
{
    const lz_foreign_job *job = v->job;
    const routine *chosen = v->chosen;
    if (job->parameter_bytes != 1 || *(const uint8_t *)job->parameters > chosen->last_option ||
        (int)job->input_count != forms_count(chosen->inputs) ||
        (int)job->output_count != forms_count(chosen->outputs) || job->inputs->shape.rank < 2 ||
        job->inputs[job->input_count - 1].shape.rank < 2)
        return visit_fail(v, LZ_ERROR_ARGUMENT, "the call does not suit the routine");
    v->one.option = *(const uint8_t *)job->parameters;
    v->one.lapack = lapack_for(job->inputs->dtype);
    if (!v->one.lapack)
        return visit_fail(v, LZ_ERROR_UNSUPPORTED, LAPACK_ADVICE);
    for (size_t i = 0; i < job->output_count; i++)
        if (!array_admit(v, &job->outputs[i], chosen->outputs[i], &v->out[i], &v->one.out[i]))
            return false;
    for (size_t i = 0; i < job->input_count; i++)
        if (!array_admit(v, &job->inputs[i], chosen->inputs[i], &v->in[i], &v->one.in[i]))
            return false;
    for (size_t i = 0; i < ROUTINE_ARRAYS; i++)
        if ((v->in[i].data && v->in[i].count != 1 && v->in[i].count != v->out->count) ||
            (v->out[i].data && v->out[i].count != v->out->count))
            return visit_fail(v, LZ_ERROR_ARGUMENT, "the stacks differ in size");
    v->one.pivots = calloc((size_t)v->one.in->rows + 1, sizeof(int));
    return (v->one.pivots && sitting_reserve(&v->one, sizeof(double _Complex))) ||
           visit_fail(v, LZ_ERROR_MEMORY, "out of host memory");
}

static void visit_end(visit *v)
{
    for (int i = 0; i < ROUTINE_ARRAYS; i++) {
        free(v->in[i].data);
        free(v->out[i].data);
        free(v->one.in[i].data);
        free(v->one.out[i].data);
    }
    free(v->one.pivots);
    free(v->one.work);
}

static bool inputs_read(visit *v)
{
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; i < v->job->input_count && code == CL_SUCCESS; i++)
        if (v->job->inputs[i].memory)
            code = clEnqueueReadBuffer(v->job->queue, v->job->inputs[i].memory, CL_TRUE, 0,
                                       v->in[i].count * v->in[i].member_bytes, v->in[i].data, 0,
                                       NULL, NULL);
    return transfer_check(v, code, "read the matrices");
}

static bool outputs_write(visit *v)
{
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; i < v->job->output_count && code == CL_SUCCESS; i++)
        if (v->job->outputs[i].memory)
            code = clEnqueueWriteBuffer(v->job->queue, v->job->outputs[i].memory, CL_TRUE, 0,
                                        v->out[i].count * v->out[i].member_bytes, v->out[i].data, 0,
                                        NULL, NULL);
    return transfer_check(v, code, "write the results");
}

/* ---- One matrix ---- */

/* `from` has `height` runs of `width` elements. Outside the band, `to` gets zeros. */
static void elements_transpose(char *to, const char *from, int height, int width, size_t size,
                               band part)
{
    enum {
        BLOCK = 32
    };
    for (int64_t start = 0; start < width; start += BLOCK)
        for (int row = 0; row < height; row++)
            for (int64_t column = start; column < width && column < start + BLOCK; column++) {
                char *place = to + (size_t)(column * height + row) * size;
                if (band_has(part, row, (int)column))
                    memcpy(place, from + (size_t)((int64_t)row * width + column) * size, size);
                else
                    memset(place, 0, size);
            }
}

/* Some of LAPACK's routines print, or never return, if they meet anything else. */
static bool matrix_is_finite(const matrix *a, size_t bytes)
{
    bool finite = true;
    if (dtype_real(a->dtype) == LZ_FLOAT32)
        for (size_t i = 0; i < bytes / sizeof(float); i++)
            finite &= isfinite(((const float *)a->data)[i]) != 0;
    if (dtype_real(a->dtype) == LZ_FLOAT64)
        for (size_t i = 0; i < bytes / sizeof(double); i++)
            finite &= isfinite(((const double *)a->data)[i]) != 0;
    return finite;
}

static bool member_run(visit *v, size_t member)
{
    sitting *s = &v->one;
    for (size_t i = 0; i < v->job->input_count; i++) {
        const stack *all = &v->in[i];
        const matrix *a = &s->in[i];
        band part = i == 0 && v->chosen->reads ? v->chosen->reads(s->option) : WHOLE_BAND;
        elements_transpose(a->data, all->data + member % all->count * all->member_bytes, a->rows,
                           a->columns, lz_dtype_size(a->dtype), part);
        if (!matrix_is_finite(a, all->member_bytes))
            return sitting_fail(s, LZ_ERROR_ARGUMENT,
                                i == 0 ? "holds a NaN or an infinity"
                                       : "has a NaN or an infinity on its right-hand side");
    }
    for (size_t i = 0; i < v->job->output_count; i++)
        memset(s->out[i].data, 0, v->out[i].member_bytes);
    if (!v->chosen->run(s))
        return false;
    for (size_t i = 0; i < v->job->output_count; i++)
        elements_transpose(v->out[i].data + member * v->out[i].member_bytes, s->out[i].data,
                           s->out[i].columns, s->out[i].rows, lz_dtype_size(s->out[i].dtype),
                           WHOLE_BAND);
    return true;
}

static bool members_run(visit *v)
{
    size_t member = 0, count = v->out->count;
    while (member < count && member_run(v, member))
        member++;
    if (member < count && count == 1)
        (void)snprintf(v->job->message, sizeof v->job->message, "the matrix %s", v->one.complaint);
    else if (member < count)
        (void)snprintf(v->job->message, sizeof v->job->message, "matrix %zu of the stack %s",
                       member, v->one.complaint);
    return member == count;
}

static lz_status job_run(lz_foreign_job *job)
{
    visit v = {job, .chosen = job->data};
    if (visit_begin(&v) && inputs_read(&v) && members_run(&v))
        outputs_write(&v);
    visit_end(&v);
    return v.one.status;
}

/* ---- In the graph ---- */

static lz_status routine_register(lz_site site, lz_context *context, const routine *chosen)
{
    lz_foreign foreign = {sizeof foreign, chosen->name, job_run,       NULL,
                          (void *)chosen, NULL,         LZ_WRITES_ALL, NULL};
    return lz_register_foreign_at(site, context, &foreign);
}

lz_status lapack_register(lz_site site, lz_context *context)
{
    lz_status status = LZ_OK;
    for (size_t i = 0; i < sizeof routines / sizeof(const routine *) && status == LZ_OK; i++)
        status = routine_register(site, context, routines[i]);
    return status;
}

static bool inputs_conform(task *t, const routine *chosen, lz_array *inputs, lz_shape *whole)
{
    int count = forms_count(chosen->inputs);
    lz_dtype dtype = lz_promote_types(numeric_dtype(t, lz_dtype_of(inputs[0])),
                                      numeric_dtype(t, lz_dtype_of(inputs[count - 1])));
    for (int i = 0; i < count; i++)
        if (!stack_join(t, whole, inputs[i], (int)strlen(chosen->inputs[i]) - 1))
            return false;
    for (int i = 0; i < count; i++) {
        const char *letters = chosen->inputs[i];
        lz_array typed = lz_astype(inputs[i], *letters == 'T' ? dtype : LZ_INT32);
        inputs[i] = stack_fill(t, typed, (int)strlen(letters) - 1, *whole);
        if (!task_accepts(t, inputs[i]))
            return false;
    }
    return true;
}

static bool outputs_describe(task *t, const routine *chosen, const lz_array *inputs, lz_shape whole,
                             lz_output *outputs)
{
    lz_shape first = extents_last(inputs[0], 2);
    lz_shape last = extents_last(inputs[forms_count(chosen->inputs) - 1], 2);
    bool fits = stack_size(first) <= INT32_MAX;
    for (int i = 0; i < forms_count(chosen->outputs); i++) {
        form made = form_of(chosen->outputs[i], lz_dtype_of(inputs[0]), &first, &last);
        outputs[i] =
            (lz_output){made.dtype, stack_with(whole, made.core.rank, made.core.extents), NULL};
        fits &= stack_size(made.core) <= INT32_MAX;
    }
    return fits || task_refuse(t, LZ_ERROR_LIMIT, "LAPACK takes matrices of under 2^31 elements");
}

bool routine_apply(task *t, const routine *chosen, int option, const lz_array *inputs,
                   lz_array *results)
{
    size_t input_count = (size_t)forms_count(chosen->inputs);
    size_t output_count = (size_t)forms_count(chosen->outputs);
    lz_array given[ROUTINE_ARRAYS] = {{0}};
    lz_output outputs[ROUTINE_ARRAYS];
    lz_shape whole = {0};
    memcpy(given, inputs, input_count * sizeof *given);
    bool ready = t->status == LZ_OK && inputs_conform(t, chosen, given, &whole) &&
                 outputs_describe(t, chosen, given, whole, outputs) &&
                 (lz_has_lapack() || task_refuse(t, LZ_ERROR_UNSUPPORTED, LAPACK_ADVICE)) &&
                 task_check(t, routine_register(t->site, t->context, chosen));
    for (size_t i = 0; !ready && i < output_count; i++)
        results[i] = t->failure;
    if (!ready)
        return false;
    uint8_t parameter = (uint8_t)option;
    lz_call_foreign(t->context, chosen->name, &parameter, 1, input_count, given, output_count,
                    outputs, results);
    return task_accepts(t, results[0]);
}

lz_array routine_parts(task *t, const routine *chosen, int option, lz_array a, lz_array *second,
                       lz_array *third)
{
    lz_array parts[ROUTINE_ARRAYS] = {{0}};
    routine_apply(t, chosen, option, &a, parts);
    if (second)
        *second = parts[1];
    if (third)
        *third = parts[2];
    return parts[0];
}
