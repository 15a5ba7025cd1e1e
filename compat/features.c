/* The getters lend a handle that the object releases with itself. Python's client releases it too,
 * so the object keeps the values apart, and lends another once that one is gone. */
#include "compat/features.h"

#include "compat/devices.h"

enum {
    X,
    Y,
    SCORE,
    ORIENTATION,
    SIZE
};

static void lent_release(af_array lent)
{
    handle_record last;
    if (handle_destroy(lent, HANDLE_ARRAY, &last))
        record_release(&last.array);
}

static void features_release(const features_record *features)
{
    for (int k = 0; k < FEATURE_FIELDS; k++) {
        lent_release(features->lent[k]);
        lz_drop(features->fields[k]);
    }
}

af_err frame_return_features(frame *f, af_features *out, const lz_array fields[FEATURE_FIELDS])
{
    if (!check_pointer(f, out, "the features") ||
        !frame_check(f, lz_eval_all(FEATURE_FIELDS, fields)))
        return frame_finish(f);
    handle_record made = {.features = {.count = lz_size(fields[X]), .device = f->device}};
    for (int k = 0; k < FEATURE_FIELDS; k++) {
        made.features.fields[k] = lz_hold(fields[k]);
        frame_check(f, lz_status_of(made.features.fields[k]));
    }
    af_features handle = f->code ? NULL : handle_create(HANDLE_FEATURES, &made);
    if (frame_require(f, handle, AF_ERR_NO_MEM, "there is no room for another handle"))
        *out = handle;
    else
        features_release(&made.features);
    return frame_finish(f);
}

static af_err features_refuse(const char *name)
{
    return error_set(AF_ERR_ARG, "%s: the features have been released, or are none", name);
}

/* Begins a call on the object's device. */
static bool features_begin(frame *f, const char *name, af_features handle,
                           features_record *features)
{
    handle_record found = {.features.device = DEVICE_ACTIVE};
    bool live = handle_read(handle, HANDLE_FEATURES, &found);
    *features = found.features;
    if (frame_begin_on(f, name, features->device) && !live)
        f->code = features_refuse(name);
    return f->code == AF_SUCCESS;
}

static bool is_live(af_array lent)
{
    handle_record unused;
    return handle_read(lent, HANDLE_ARRAY, &unused);
}

af_err af_create_features(af_features *feat, dim_t num)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array zeros = lz_zeros(f.cx, LZ_FLOAT32, dimensions_shape(dimensions_in(&f, 1, &num)));
    return frame_return_features(&f, feat, (lz_array[]){zeros, zeros, zeros, zeros, zeros});
}

/* With whatever the client has written into the arrays that it was lent. */
af_err af_retain_features(af_features *out, af_features feat)
{
    frame f;
    features_record features;
    if (!features_begin(&f, __func__, feat, &features))
        return frame_finish(&f);
    for (int k = 0; k < FEATURE_FIELDS; k++)
        if (is_live(features.lent[k]))
            features.fields[k] = array_in(&f, features.lent[k]);
    return frame_return_features(&f, out, features.fields);
}

af_err af_release_features(af_features feat)
{
    handle_record last;
    if (!handle_destroy(feat, HANDLE_FEATURES, &last))
        return feat ? features_refuse(__func__) : AF_SUCCESS;
    features_release(&last.features);
    return AF_SUCCESS;
}

af_err af_get_features_num(dim_t *num, af_features feat)
{
    handle_record found;
    return handle_read(feat, HANDLE_FEATURES, &found) ? answer_give(num, found.features.count)
                                                      : features_refuse(__func__);
}

static af_err field_lend(const char *name, af_array *out, af_features feat, int field)
{
    frame f;
    features_record features;
    if (!features_begin(&f, name, feat, &features) || !check_pointer(&f, out, "the result"))
        return frame_finish(&f);
    af_array fresh = NULL;
    if (!is_live(features.lent[field]))
        array_out(&f, &fresh, features.fields[field]);
    if (frame_finish(&f))
        return f.code;
    /* Another thread may have lent one meanwhile, or released the object. */
    handle_record *found = handle_lock(feat, HANDLE_FEATURES);
    if (found) {
        af_array *lent = &found->features.lent[field];
        if (fresh && *lent == features.lent[field]) {
            *lent = fresh;
            fresh = NULL;
        }
        *out = *lent;
        handles_unlock();
    }
    lent_release(fresh);
    return found ? AF_SUCCESS : features_refuse(name);
}

af_err af_get_features_xpos(af_array *out, af_features feat)
{
    return field_lend(__func__, out, feat, X);
}

af_err af_get_features_ypos(af_array *out, af_features feat)
{
    return field_lend(__func__, out, feat, Y);
}

af_err af_get_features_score(af_array *score, af_features feat)
{
    return field_lend(__func__, score, feat, SCORE);
}

af_err af_get_features_orientation(af_array *orientation, af_features feat)
{
    return field_lend(__func__, orientation, feat, ORIENTATION);
}

af_err af_get_features_size(af_array *size, af_features feat)
{
    return field_lend(__func__, size, feat, SIZE);
}
