/* A program for ArrayFire's C API, in what C and C++ have in common. */
#include <af/opencl.h>
#include <arrayfire.h>
#include <stdio.h>

int main(void)
{
    const float data[] = {1, 2, 3, 4, 5, 6};
    const dim_t dims[] = {3, 2};
    af_array x = 0, column = 0;
    af_seq ranges[] = {af_span, af_make_seq(1, 1, 1)};
    if (af_create_array(&x, data, 2, dims, f32) || af_index(&column, x, 2, ranges) ||
        af_print_array_gen("x", x, 1) || af_release_array(column))
        return 1;
    puts(af_err_to_string(af_release_array(column)));
    return af_release_array(x) != AF_SUCCESS;
}
