/* Random engines: a kind of generator, and a stream that is a seed and a place in its output. */
#ifndef COMPAT_ENGINES_H
#define COMPAT_ENGINES_H

#include "compat/frame.h"

typedef struct draw {
    af_random_engine_type type;
    uint64_t seed, counter;
} draw;

/* The engine's state, after which its stream moves on by `count`. NULL is the default engine. */
draw engine_draw(frame *f, const af_random_engine *engine, dim_t count);

#endif
