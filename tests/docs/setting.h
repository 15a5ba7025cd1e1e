/* What the C fragments in the documentation take for granted.
 *
 * A block without a main of its own is a fragment. Its includes and static functions go after this
 * header and its page's, which has the page's name and stands for the reader's own program. The
 * rest becomes the body of example(). */
#ifndef DOCS_SETTING_H
#define DOCS_SETTING_H

#include <lazuli.h>
#include <lazuli/extend.h>
#include <lazuli/profile.h>
#include <lazuli/toolbox.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static lz_context *cx; /* with a scope open */
static lz_array x;     /* as api.md says */

static void page_prepare(void);
static void example(void);

static lz_array ones(lz_shape shape)
{
    return lz_ones(cx, LZ_FLOAT32, shape);
}

/* Fragments often stop at a pending array, so each that they declare is computed. */
static void array_compute(lz_array array)
{
    if (lz_status_of(array) == LZ_OK)
        lz_eval(array);
}

int main(void)
{
    cx = lz_open(NULL);
    lz_enter(cx);
    x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(2, 3), ((float[]){1, 2, 3, 4, 4, 4}));
    page_prepare();
    example();
    lz_sync(cx);
    fputs(lz_last_error(), stderr);
    lz_close(cx);
    return 0;
}

#endif
