/* Compares what a program evaluates on one device with what its recording from another does there.
 * The devices are only their limits, so nothing is built. */
#ifndef TESTS_HELPERS_SUPPORT_REPLAY_H
#define TESTS_HELPERS_SUPPORT_REPLAY_H

#include "jit/base/limits.h"
#include "tests/helpers/support.h"

/* Like eight cores with AVX2, and like an H100. */
extern const device_limits model_cpu, model_gpu;

/* A program's work. It runs on `cx`, which only plans, inside a scope. */
typedef void activity(const void *data);

/* NULL, or what to do with each new `cx`, for replays too. */
extern void (*replay_prepare)(void);

/* Applies a graph to placeholders on `cx`. The second is an activity, whose data is the graph. */
lz_status graph_try(const lz_program *program);
void graph_rehearse(const void *program);

/* Records the activity on each device, and asserts that the recordings are one text, and that this
 * gives each device the very kernels and arguments that the activity does. Returns the text. */
const char *round_trip(activity *act, const void *data, lz_math math);

/* The same for a program whose inputs are declared. */
const char *round_trip_of(const char *program);

/* A path in a folder that lasts as long as the test program. There is no file there. */
const char *scratch_path(const char *name);

/* The contents, valid until the next call. */
const char *file_text(const char *path);
void file_put(const char *path, const char *contents);

/* A context without a device that only plans, and records if there is a path. */
lz_context *recording_context(const char *path, lz_math math);

#endif
