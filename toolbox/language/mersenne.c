/* lazuli/toolbox/mersenne.h in the language. */
#include "toolbox/language/bindings.h"

static void call_state(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_mersenne_state(lz_invocation_context(call), lz_argument_integer(call, 0)));
}

static void call_twister(lz_invocation *call, void *data)
{
    (void)data;
    lz_array results[2];
    results[0] =
        lz_mersenne_twister(lz_argument_array(call, 0), lz_argument_integer(call, 1), &results[1]);
    lz_return_tuple(call, 2, results);
}

const binding mersenne_bindings[] = {{"mersenne_state(seed)", .function = call_state},
                                     {"mersenne_twister(states, count)", .function = call_twister},
                                     {0}};
