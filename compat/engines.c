#include "compat/engines.h"

#include <pthread.h>
#include <stdlib.h>

/* Guarded by the lock of the table of handles. */
typedef struct random_stream {
    uint64_t seed, counter;
    size_t references;
} random_stream;

static af_err type_check(const char *name, af_random_engine_type type)
{
    if (type == AF_RANDOM_ENGINE_PHILOX || type == AF_RANDOM_ENGINE_THREEFRY ||
        type == AF_RANDOM_ENGINE_MERSENNE)
        return AF_SUCCESS;
    return error_set(AF_ERR_ARG, "%s: %d is not a type of random engine", name, (int)type);
}

static af_random_engine default_handle;

static void default_create(void)
{
    static random_stream stream = {.references = 1};
    default_handle = handle_create(HANDLE_ENGINE,
                                   &(handle_record){.engine = {AF_RANDOM_ENGINE_DEFAULT, &stream}});
}

static af_random_engine engine_default(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, default_create);
    return default_handle;
}

static af_err engine_refuse(const char *name)
{
    return error_set(AF_ERR_ARG, "%s: the engine has been released, or is not one", name);
}

/* The engine, with the table locked; or NULL, with the error set. */
static engine_record *engine_lock(const char *name, af_random_engine handle)
{
    handle_record *found = handle_lock(handle, HANDLE_ENGINE);
    if (!found)
        engine_refuse(name);
    return found ? &found->engine : NULL;
}

static af_err engine_advance(const char *name, af_random_engine handle, dim_t count, draw *state)
{
    engine_record *engine = engine_lock(name, handle);
    if (!engine)
        return AF_ERR_ARG;
    *state = (draw){engine->type, engine->stream->seed, engine->stream->counter};
    engine->stream->counter += (uint64_t)count;
    handles_unlock();
    return AF_SUCCESS;
}

draw engine_draw(frame *f, const af_random_engine *engine, dim_t count)
{
    draw state = {AF_RANDOM_ENGINE_DEFAULT, 0, 0};
    if (!f->code)
        f->code = engine_advance(f->name, engine ? *engine : engine_default(), count, &state);
    return state;
}

/* ---- Handles ---- */

af_err af_create_random_engine(af_random_engine *engine, af_random_engine_type rtype,
                               unsigned long long seed)
{
    af_err code = type_check(__func__, rtype);
    code = code ? code : answer_give(engine, NULL);
    if (code)
        return code;
    random_stream *stream = malloc(sizeof *stream);
    if (stream) {
        *stream = (random_stream){.seed = seed, .references = 1};
        *engine = handle_create(HANDLE_ENGINE, &(handle_record){.engine = {rtype, stream}});
    }
    if (*engine)
        return AF_SUCCESS; /* NOLINT(clang-analyzer-unix.Malloc): the table has the stream */
    free(stream);
    return error_set(AF_ERR_NO_MEM, "%s: out of memory", __func__);
}

static void stream_release(random_stream *stream)
{
    handles_lock();
    bool unused = --stream->references == 0;
    handles_unlock();
    if (unused)
        free(stream);
}

af_err af_retain_random_engine(af_random_engine *out, af_random_engine engine)
{
    if (!out)
        return answer_check(__func__, out);
    engine_record *found = engine_lock(__func__, engine);
    if (!found)
        return AF_ERR_ARG;
    handle_record copy = {.engine = *found};
    found->stream->references++;
    handles_unlock();
    *out = handle_create(HANDLE_ENGINE, &copy);
    if (*out)
        return AF_SUCCESS;
    stream_release(copy.engine.stream);
    return error_set(AF_ERR_NO_MEM, "%s: out of memory", __func__);
}

/* The default engine stays. */
af_err af_release_random_engine(af_random_engine engine)
{
    if (!engine || engine == engine_default())
        return AF_SUCCESS;
    handle_record last;
    if (!handle_destroy(engine, HANDLE_ENGINE, &last))
        return engine_refuse(__func__);
    stream_release(last.engine.stream);
    return AF_SUCCESS;
}

af_err af_get_default_random_engine(af_random_engine *engine)
{
    return answer_give(engine, engine_default());
}

/* ---- Seeds and types ---- */

static af_err seed_set(const char *name, af_random_engine handle, uint64_t seed)
{
    engine_record *engine = engine_lock(name, handle);
    if (!engine)
        return AF_ERR_ARG;
    engine->stream->seed = seed;
    engine->stream->counter = 0;
    handles_unlock();
    return AF_SUCCESS;
}

static af_err type_set(const char *name, af_random_engine handle, af_random_engine_type type)
{
    af_err code = type_check(name, type);
    engine_record *engine = code ? NULL : engine_lock(name, handle);
    if (!engine)
        return code ? code : AF_ERR_ARG;
    engine->type = type;
    handles_unlock();
    return AF_SUCCESS;
}

af_err af_random_engine_set_seed(af_random_engine *engine, unsigned long long seed)
{
    return seed_set(__func__, engine ? *engine : NULL, seed);
}

af_err af_set_seed(unsigned long long seed)
{
    return seed_set(__func__, engine_default(), seed);
}

af_err af_random_engine_set_type(af_random_engine *engine, af_random_engine_type rtype)
{
    return type_set(__func__, engine ? *engine : NULL, rtype);
}

af_err af_set_default_random_engine_type(af_random_engine_type rtype)
{
    return type_set(__func__, engine_default(), rtype);
}

af_err af_random_engine_get_seed(unsigned long long *seed, af_random_engine engine)
{
    draw state = {0};
    af_err code = engine_advance(__func__, engine, 0, &state);
    return code ? code : answer_give(seed, state.seed);
}

af_err af_get_seed(unsigned long long *seed)
{
    draw state = {0};
    af_err code = engine_advance(__func__, engine_default(), 0, &state);
    return code ? code : answer_give(seed, state.seed);
}

af_err af_random_engine_get_type(af_random_engine_type *rtype, af_random_engine engine)
{
    draw state = {0};
    af_err code = engine_advance(__func__, engine, 0, &state);
    return code ? code : answer_give(rtype, state.type);
}
