/* The user's code, as nodes and kernel descriptions point to it. It is interned by content, never
 * changes and lasts until the context closes, so its address can stand in a key. */
#ifndef JIT_USER_ROUTINE_H
#define JIT_USER_ROUTINE_H

#include "jit/base/hash_set.h"
#include "jit/base/list.h"
#include "jit/base/table.h"
#include "jit/graph/call.h"
#include "lazuli/extend.h"

/* ---- Functions that fuse ---- */

typedef struct user_function {
    const struct definition *owner;
    const char *name;
    const char *signature; /* for the language: "smooth(x, k)" */
    int cost;              /* in the units of the op table */
    int parameter_count;
    uint8_t result, parameters[LZ_MAX_PARAMETERS]; /* lz_dtype */
} user_function;

/* One text given to lz_define. */
typedef struct definition {
    table_link link; /* its key is the source */
    const char *source;
    const char *outline; /* all that libclang found, as text: see jit/user/outline.h */
    /* Words between single spaces: what it declares outside functions, and its macros. */
    const char *names, *macros;
    hash_set words; /* those and the members of its structs: see jit/user/tokens.h */
    bool doubles;
    LIST(user_function) functions;
    LIST(char *) strings; /* that all these point to */
} definition;

/* ---- Whole kernels ---- */

typedef enum passing {
    PASS_OUTPUT,
    PASS_INPUT,
    PASS_NUMBER
} passing;

typedef struct user_parameter {
    uint8_t passing;
    /* Of a number, or of the lanes that a pointer points to. LZ_NO_DTYPE for a pointer to anything
     * else, and for a number with the type of an array, which the next two name. */
    uint8_t dtype;
    bool like_output;
    uint8_t like;
    const char *name; /* in the source, not terminated */
    size_t name_length;
} user_parameter;

typedef struct user_kernel {
    table_link link; /* its key is the three strings */
    const char *name, *preamble, *source;
    size_t body; /* the place in the source after the kernel's opening brace */
    int parameter_count, output_count;
    user_parameter parameters[LZ_MAX_LAUNCH_OPERANDS];
} user_kernel;

/* ---- Launches ---- */

typedef struct launch_output {
    int32_t dtype;
    int32_t initialised; /* non-zero if it starts as a copy of an operand */
    lz_shape shape;
} launch_output;

/* What a NODE_LAUNCH does. Its operands are the arguments in order, numbers as NODE_SCALAR, and
 * then the initial values of the outputs that have one. The first `size` bytes, which end with a
 * foreign call's parameters, are compared as bytes; after them come the output nodes. */
typedef struct user_launch {
    size_t size;
    const user_kernel *kernel; /* one of these two is NULL */
    const lz_foreign *foreign;
    lz_work work, cpu_work; /* as they were given */
    uint64_t numbers;       /* a bit for each argument that is passed by value */
    uint64_t flags;         /* of the kernel or the foreign call */
    size_t argument_count, output_count, parameter_bytes;
    launch_output outputs[]; /* and then the types and shapes of a foreign call's inputs */
} user_launch;

static inline size_t launch_aligned(size_t bytes)
{
    return (bytes + _Alignof(max_align_t) - 1) / _Alignof(max_align_t) * _Alignof(max_align_t);
}

static inline const void *launch_parameters(const user_launch *launch)
{
    return (const char *)launch + launch->size - launch_aligned(launch->parameter_bytes);
}

/* The NODE_OUTPUT for each output, or NULL once that is released or evaluated. They are not held,
 * since they hold the launch. A plan's copy has none. */
static inline node **launch_nodes(user_launch *launch)
{
    return (node **)((char *)launch + launch->size);
}

static inline bool launch_passes_number(const user_launch *launch, size_t operand)
{
    return operand < launch->argument_count && (launch->numbers >> operand & 1);
}

/* A work size as OpenCL takes it. `local` is all zero if the driver is to choose. */
typedef struct work_range {
    unsigned dimensions;
    size_t global[3], local[3];
} work_range;

static inline bool work_range_exceeds(const work_range *range, uint64_t items)
{
    return range->global[0] > items || range->global[1] > items || range->global[2] > items;
}

const lz_work *launch_work(const user_launch *launch, bool gpu_form);
work_range work_range_of(const lz_work *work);

/* The items in a group; 0 if the driver is to choose. */
int64_t work_group_items(const lz_work *work);

/* Whether anything in the kernel's text could tell one size of work-group from another. */
bool kernel_sees_groups(const user_kernel *whole);

/* Whether it has a CPU form of its own. */
bool launch_has_both_forms(const user_launch *launch);

/* Whether to run the GPU form: not if that may need more than the device has, and there is another.
 */
bool launch_takes_gpu_form(const user_launch *launch, const device_limits *limits);

/* Divides the groups of a kernel that cannot tell, until they have at most `most` items. The same
 * work-items run. */
void launch_fit_groups(user_launch *launch, bool gpu_form, int most);

static inline const char *launch_name(const user_launch *launch)
{
    return launch->kernel ? launch->kernel->name : launch->foreign->name;
}

/* Fills in the operands of a node, those of its lists included, and returns their number. There
 * must be room for MAX_LISTED_OPERANDS. */
enum {
    MAX_LISTED_OPERANDS = 2 * LZ_MAX_LAUNCH_OPERANDS
};

static inline int node_operands(const node *n, const node **operands)
{
    int count = 0;
    for (int i = 0; i < n->operand_count; i++) {
        if (n->operands[i]->kind == NODE_LIST) {
            n = n->operands[i];
            i = -1;
        } else {
            operands[count++] = n->operands[i];
        }
    }
    return count;
}

/* ---- For reading recordings ---- */

/* Like lz_call, for a function of the text with this outline. It needs no libclang, and gives the
 * context no name. */
lz_array definition_call(lz_site site, lz_context *context, const char *code, const char *outline,
                         const char *name, size_t count, const lz_operand *arguments);

#endif
