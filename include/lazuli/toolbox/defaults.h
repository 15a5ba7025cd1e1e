/* What the toolbox's calls take when an argument is left out. */
#ifndef LAZULI_TOOLBOX_DEFAULTS_H
#define LAZULI_TOOLBOX_DEFAULTS_H

#include "../views.h"

/* An operation on images works on as many axes as it needs from the front, so that a colour image
 * is [rows, columns, channels]. Name others for any other layout, such as LZ_AXES(-2, -1) for a
 * stack of images. Along the remaining axes, everything is treated alike. */
#define LZ_FIRST_AXES LZ_ALL_AXES

/* ---- Private ----
 *
 * LZ_DEFAULTS_(CALL, (a default for each parameter, and a spare 0), arguments...) expands to CALL
 * of the arguments and the defaults that they leave over. */
#define LZ_DEFAULTS_(call, defaults, ...) \
    LZ_APPLY_(call, (__VA_ARGS__, LZ_BY_COUNT_(LZ_AFTER, __VA_ARGS__) defaults))
#define LZ_APPLY_(call, arguments) call arguments
#define LZ_NEEDED_ lz_an_argument_is_missing
#define LZ_AFTER1_(a, ...) __VA_ARGS__
#define LZ_AFTER2_(a, ...) LZ_AFTER1_(__VA_ARGS__)
#define LZ_AFTER3_(a, ...) LZ_AFTER2_(__VA_ARGS__)
#define LZ_AFTER4_(a, ...) LZ_AFTER3_(__VA_ARGS__)
#define LZ_AFTER5_(a, ...) LZ_AFTER4_(__VA_ARGS__)
#define LZ_AFTER6_(a, ...) LZ_AFTER5_(__VA_ARGS__)
#define LZ_AFTER7_(a, ...) LZ_AFTER6_(__VA_ARGS__)

#endif
