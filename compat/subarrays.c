#include "compat/subarrays.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* It holds no value, so a view keeps no memory alive that its own graph does not. */
typedef struct subarray {
    atomic_size_t references;
    af_array source;        /* which the client may have released since */
    struct subarray *outer; /* what that was a view of */
    dimensions whole;       /* of the source */
    view_step step;
    bool shared; /* ArrayFire's view would lie in the source's buffer */
    bool dense;  /* and its elements would be side by side, in order */
} subarray;

subarray *subarray_retain(subarray *view)
{
    if (view)
        atomic_fetch_add(&view->references, 1);
    return view;
}

void subarray_release(subarray *view)
{
    while (view && atomic_fetch_sub(&view->references, 1) == 1) {
        subarray *outer = view->outer;
        free(view);
        view = outer;
    }
}

/* Locking a view gives it a buffer of its own. */
subarray *subarray_of(af_array handle)
{
    const handle_record *found = handle_lock(handle, HANDLE_ARRAY);
    if (!found)
        return NULL;
    subarray *view = found->array.memory ? NULL : subarray_retain(found->array.view);
    handles_unlock();
    return view;
}

static bool handle_is_live(af_array handle)
{
    handle_record unused;
    return handle_read(handle, HANDLE_ARRAY, &unused);
}

/* ---- Steps ---- */

static lz_array step_read(const view_step *step, lz_array whole)
{
    if (!dimensions_equal(dimensions_of(whole), step->reshaped))
        whole = lz_reshape(whole, dimensions_shape(step->reshaped));
    if (step->kind == VIEW_RANGES)
        return lz_index_all(whole, AF_MAX_DIMS, step->ranges);
    return step->kind == VIEW_REORDER ? lz_transpose(whole, step->order) : whole;
}

/* The whole, with `part` in the place that step_read takes. */
static lz_array step_write(const view_step *step, lz_array whole, lz_array part)
{
    if (step->kind == VIEW_RANGES)
        part = lz_assign_all(lz_reshape(whole, dimensions_shape(step->reshaped)), part, AF_MAX_DIMS,
                             step->ranges);
    if (step->kind == VIEW_REORDER) {
        lz_axes back = step->order;
        for (int axis = 0; axis < AF_MAX_DIMS; axis++)
            back.items[step->order.items[axis]] = axis;
        part = lz_transpose(part, back);
    }
    return lz_reshape(part, lz_extents(whole));
}

/* ArrayFire copies what it cannot describe by rising strides, of which the first is 1. */
static void sharing_find(subarray *view, bool from_dense, dimensions dims)
{
    const view_step *step = &view->step;
    bool dense = true, partial = false;
    view->shared = from_dense;
    for (int dim = 0; dim < AF_MAX_DIMS; dim++) {
        const lz_subscript *range = &step->ranges[axis_of(dim)];
        int64_t stride = step->kind == VIEW_RANGES ? range->step : 1;
        bool moved = step->kind == VIEW_REORDER && step->order.items[axis_of(dim)] != axis_of(dim);
        if (dim == 0 ? stride != 1 || moved : stride < 0)
            view->shared = false;
        dense &= dims.n[dim] == 1 || (stride == 1 && !moved && !partial);
        partial |= dims.n[dim] < step->reshaped.n[dim];
    }
    view->dense = dense || !view->shared;
}

af_err frame_return_view(frame *f, af_array *out, af_array source, lz_array x,
                         const view_step *step)
{
    lz_array part = step_read(step, x);
    subarray *view = malloc(sizeof *view);
    if (!view) {
        frame_fail(f, AF_ERR_NO_MEM, "out of memory");
        return frame_finish(f);
    }
    *view = (subarray){1, source, subarray_of(source), dimensions_of(x), .step = *step};
    sharing_find(view, !view->outer || view->outer->dense, dimensions_of(part));
    /* Or a loop that takes views of views, and releases them, would keep all its steps. */
    if (view->outer && !view->outer->outer && !handle_is_live(view->outer->source)) {
        subarray_release(view->outer);
        view->outer = NULL;
    }
    bool linked = view->shared || step->kind == VIEW_RANGES;
    array_out_like(f, out, part, &(array_record){.view = linked ? view : NULL});
    subarray_release(view);
    return frame_finish(f);
}

/* ---- Writing ---- */

/* One source of the view that is written, and what it holds before that. */
typedef struct ancestor {
    const subarray *view;
    bool live;
    lz_array value;
} ancestor;

/* How many steps lead to the outermost source that the client still has. A source that has had
 * other values assigned is no view any more, and one of other dimensions has no such place.
 *
 * One of the steps must be an index: whether ArrayFire's reshape of a whole array shares its buffer
 * depends on what has been evaluated, so no program can count on it. */
static size_t ancestors_count(const subarray *view, bool only_shared)
{
    size_t count = 0;
    bool indexed = false;
    for (size_t steps = 1; view && (view->shared || !only_shared); view = view->outer, steps++) {
        indexed |= view->step.kind == VIEW_RANGES;
        handle_record found;
        if (!handle_read(view->source, HANDLE_ARRAY, &found))
            continue;
        if (!dimensions_equal(found.array.dims, view->whole))
            break;
        count = indexed ? steps : 0;
        if (found.array.view != view->outer || found.array.memory)
            break;
    }
    return count;
}

/* Fills in the list from the outermost source down, and gives what that holds in the view's place,
 * which a write through another view may have changed. */
static lz_array ancestors_read(frame *f, const subarray *view, size_t count, ancestor *list)
{
    for (size_t i = 0; i < count; i++, view = view->outer)
        list[i] = (ancestor){view, .live = handle_is_live(view->source)};
    lz_array value = array_in(f, list[count - 1].view->source);
    for (size_t i = count; i-- > 0;) {
        list[i].value = value;
        value = step_read(&list[i].view->step, value);
    }
    return value;
}

static lz_array result_plus(lz_array result, const accumulation *sum, lz_array old)
{
    if (!sum)
        return result;
    lz_array kept = lz_mul(sum->kept, lz_astype(old, lz_dtype_of(sum->unrounded)));
    return lz_astype(lz_add(sum->unrounded, kept), lz_dtype_of(result));
}

static void ancestors_write(frame *f, size_t count, const ancestor *list, lz_array part)
{
    for (size_t i = 0; i < count; i++) {
        part = step_write(&list[i].view->step, list[i].value, part);
        if (list[i].live)
            array_update(f, list[i].view->source, part);
    }
}

static void handle_write(frame *f, af_array handle, bool only_shared, lz_array result,
                         const accumulation *sum)
{
    /* Threads may write to different views of one array, and neither write may be lost. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    subarray *view = subarray_of(handle);
    pthread_mutex_lock(&lock);
    size_t count = ancestors_count(view, only_shared);
    ancestor *list = count > 0 ? calloc(count, sizeof *list) : NULL;
    if (list) {
        result = result_plus(result, sum, ancestors_read(f, view, count, list));
        array_update(f, handle, result);
        ancestors_write(f, count, list, result);
    } else if (frame_require(f, count == 0, AF_ERR_NO_MEM, "out of memory")) {
        array_replace(f, handle, result_plus(result, sum, array_in(f, handle)));
    }
    pthread_mutex_unlock(&lock);
    free(list);
    subarray_release(view);
}

af_err frame_return_into(frame *f, af_array *out, lz_array result, const accumulation *sum)
{
    if (!check_pointer(f, out, "the result") || !*out)
        return frame_return(f, out, result);
    lz_array old = array_in(f, *out);
    if (frame_check(f, lz_status_of(result)) && check_same_type(f, old, result) &&
        check_same_dims(f, old, result))
        handle_write(f, *out, false, result, sum);
    return frame_finish(f);
}

bool array_overwrite(frame *f, af_array handle, lz_array result)
{
    if (!dimensions_equal(dimensions_of(array_in(f, handle)), dimensions_of(result)))
        return array_replace(f, handle, result);
    handle_write(f, handle, true, result, NULL);
    return !f->code;
}
