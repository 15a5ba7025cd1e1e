/* The bytecode, as both sides see it: this file is C for the host, and OpenCL C for machine.cl.
 *
 * A work-item has registers of one word, and a vector takes one for each lane. An integer is
 * extended to the whole word, a float is in its low half, and a pointer is an address in global
 * memory, where the machine keeps private and local memory too. OpenCL C has no recursion, so every
 * function has registers and private memory of its own, and there is no stack. */
#ifndef INTERPRETER_ENCODING_H
#define INTERPRETER_ENCODING_H

#ifdef __OPENCL_VERSION__
typedef ulong vm_word;
typedef long vm_signed;
#define SHARED_INLINE static inline __attribute__((always_inline))
#else
#include <stdbool.h>
#include <stdint.h>
typedef uint64_t vm_word;
typedef int64_t vm_signed;
#define SHARED_INLINE static inline
#endif

typedef enum lane_type {
    LANE_CHAR,
    LANE_UCHAR,
    LANE_SHORT,
    LANE_USHORT,
    LANE_INT,
    LANE_UINT,
    LANE_LONG,
    LANE_ULONG,
    LANE_FLOAT,
    LANE_DOUBLE
} lane_type;

typedef enum opcode {
    /* In each lane, on integers or reals. A comparison that holds gives `detail`, extended. */
    DO_ADD,
    DO_SUBTRACT,
    DO_MULTIPLY,
    DO_DIVIDE,
    DO_EQUAL,
    DO_NOT_EQUAL,
    DO_LESS,
    DO_LESS_EQUAL,
    DO_MIN,
    DO_MAX,
    /* On reals. */
    DO_FMA,
    DO_FUNCTION, /* the real_function `detail` */
    /* On integers. */
    DO_REMAINDER,
    DO_AND,
    DO_OR,
    DO_XOR,
    DO_SHIFT_LEFT,
    DO_SHIFT_RIGHT,
    DO_CLZ,
    DO_POPCOUNT,
    DO_MUL_HI,
    /* On any lanes. */
    DO_MOVE,
    DO_SELECT,  /* b where a is negative, and otherwise c */
    DO_CONVERT, /* from the lane_type `detail`; a real saturates, and an integer wraps */
    /* At the address a + b * `detail` + `c`, where `c` is a plain number. */
    DO_ADDRESS,
    DO_LOAD,
    DO_LOAD_HALF,
    DO_POLL,  /* loads a volatile scalar, and lets the group's other items run */
    DO_STORE, /* the operand `to` */
    DO_STORE_HALF,
    DO_ATOMIC, /* at the address a, by the opcode `detail` with b; DO_EQUAL exchanges b for c */
    /* To the instruction `detail`. */
    DO_JUMP,
    DO_JUMP_IF,
    DO_JUMP_UNLESS,
    DO_CALL,   /* which leaves the way back in `to` */
    DO_RETURN, /* by way of a */
    /* These end an item's turn, and are its state until it may go on. */
    DO_SHUFFLE, /* REGISTER_RECEIVED becomes the a of lane b of the warp */
    DO_BALLOT,  /* or a bit for each lane whose a is not 0 */
    DO_BARRIER,
    DO_END
} opcode;

/* Built-ins on reals, as ROW(name, arguments). The first kind is called on scalars, and the second
 * at the width that codegen/spell_template.c uses, since its last bits may depend on that. */
/* clang-format off */
#define EXACT_FUNCTIONS(ROW)                                                                     \
    ROW(sqrt, (x)) ROW(floor, (x)) ROW(ceil, (x)) ROW(trunc, (x)) ROW(rint, (x)) ROW(round, (x)) \
    ROW(nextafter, (x, y))
#define SCALAR_FUNCTIONS(ROW) ROW(sin, (x)) ROW(cos, (x)) ROW(tan, (x))
#define WIDE_FUNCTIONS(ROW)                                                                      \
    ROW(acos, (x)) ROW(acosh, (x)) ROW(asin, (x)) ROW(asinh, (x)) ROW(atan, (x)) ROW(atanh, (x)) \
    ROW(cbrt, (x)) ROW(cosh, (x)) ROW(erf, (x)) ROW(erfc, (x)) ROW(exp, (x)) ROW(exp2, (x))      \
    ROW(expm1, (x)) ROW(lgamma, (x)) ROW(log, (x)) ROW(log10, (x)) ROW(log1p, (x))               \
    ROW(log2, (x)) ROW(rsqrt, (x)) ROW(sinh, (x)) ROW(tanh, (x)) ROW(tgamma, (x))                \
    ROW(atan2, (x, y)) ROW(hypot, (x, y)) ROW(pow, (x, y))
/* NVIDIA's estimates for floats, as ROW(name, arguments) too. */
#define ESTIMATES(ROW) ROW(ptx_rcp, (x)) ROW(ptx_rsqrt, (x)) ROW(ptx_ex2, (x))

#define FUNCTION_ENUMERATOR(name, arguments) REAL_##name,
typedef enum real_function {
    EXACT_FUNCTIONS(FUNCTION_ENUMERATOR)
    ESTIMATES(FUNCTION_ENUMERATOR)
    SCALAR_FUNCTIONS(FUNCTION_ENUMERATOR)
    WIDE_FUNCTIONS(FUNCTION_ENUMERATOR)
    FIRST_SCALAR_FUNCTION = REAL_sin,
    FIRST_WIDE_FUNCTION = REAL_acos
} real_function;
/* clang-format on */

/* An operand is a number times OPERAND_STEP, and these flags. */
enum {
    OPERAND_VARIES = 1,   /* each lane has the next word; otherwise all have the same */
    OPERAND_CONSTANT = 2, /* the number is of a word of the message, and not of a register */
    OPERAND_STEP = 4
};

typedef struct operation {
    unsigned char code, type; /* an opcode and a lane_type */
    unsigned short lanes;
    unsigned int to, a, b, c;
    int detail;
} operation;

/* The registers that the machine sets. Those for ids are the first of three. */
enum {
    REGISTER_PRIVATE,
    REGISTER_LOCAL, /* memory, which starts with the addresses of the buffers */
    REGISTER_MESSAGE,
    REGISTER_GLOBAL_ID,
    REGISTER_LOCAL_ID = REGISTER_GLOBAL_ID + 3,
    REGISTER_GROUP_ID = REGISTER_LOCAL_ID + 3,
    REGISTER_NEXT = REGISTER_GROUP_ID + 3, /* operation, while the item waits */
    REGISTER_STATE,
    REGISTER_SENT,
    REGISTER_RECEIVED,
    FIXED_REGISTERS
};

/* A launch sends one message of words: these, then the kernel's numbers and its constants, and then
 * its operations. Those for sizes are the first of three. */
enum {
    WORD_ZERO,
    WORD_DIMENSIONS,
    WORD_GLOBAL_SIZE,
    WORD_LOCAL_SIZE = WORD_GLOBAL_SIZE + 3,
    WORD_NUM_GROUPS = WORD_LOCAL_SIZE + 3,
    WORD_CODE = WORD_NUM_GROUPS + 3, /* the word at which the operations start */
    WORD_REGISTERS,                  /* of an item */
    WORD_PRIVATE_BYTES,
    WORD_LOCAL_BYTES,
    WORD_GROUP_BYTES, /* of its local memory, and its items' registers and private memory */
    HEADER_WORDS
};

enum {
    MACHINE_BUFFERS = 126, /* with two more, they fill the 1024 bytes that any kernel may take */
    WIDE_FUNCTION_LANES = 8,
    WARP_ITEMS = 32
};

SHARED_INLINE int lane_bytes(lane_type type)
{
    return type < LANE_FLOAT ? 1 << type / 2 : type == LANE_FLOAT ? 4 : 8;
}

SHARED_INLINE bool lane_is_signed(lane_type type)
{
    return type < LANE_FLOAT && type % 2 == 0;
}

SHARED_INLINE vm_word integer_greatest(lane_type type)
{
    return ~(vm_word)0 >> (64 - 8 * lane_bytes(type) + lane_is_signed(type));
}

SHARED_INLINE vm_word integer_wrap(lane_type type, vm_word x)
{
    vm_word sign = lane_is_signed(type) ? integer_greatest(type) + 1 : 0;
    return ((x & (integer_greatest(type) | sign)) ^ sign) - sign;
}

SHARED_INLINE bool integer_less(lane_type type, vm_word a, vm_word b)
{
    vm_word bias = type == LANE_ULONG ? 0 : (vm_word)1 << 63;
    return (a ^ bias) < (b ^ bias);
}

/* No division traps, since a lane whose result is never used may hold anything. */
SHARED_INLINE vm_word integer_quotient(lane_type type, vm_word a, vm_word b)
{
    bool negative_a = integer_less(type, a, 0), negative_b = integer_less(type, b, 0);
    vm_word size = (negative_a ? -a : a) / (negative_b ? -b : b + (b == 0));
    return negative_a != negative_b ? -size : size;
}

/* The operations on integers that the translator also folds. */
SHARED_INLINE vm_word integer_compute(int code, lane_type type, vm_word a, vm_word b, int truth)
{
    int shift = (int)b & (8 * lane_bytes(type) - 1);
    vm_word holds = (vm_word)(vm_signed)truth;
    switch (code) {
    case DO_ADD:
        return integer_wrap(type, a + b);
    case DO_SUBTRACT:
        return integer_wrap(type, a - b);
    case DO_MULTIPLY:
        return integer_wrap(type, a * b);
    case DO_DIVIDE:
        return integer_wrap(type, integer_quotient(type, a, b));
    case DO_REMAINDER:
        return a - integer_quotient(type, a, b) * b;
    case DO_EQUAL:
        return a == b ? holds : 0;
    case DO_NOT_EQUAL:
        return a != b ? holds : 0;
    case DO_LESS:
        return integer_less(type, a, b) ? holds : 0;
    case DO_LESS_EQUAL:
        return integer_less(type, b, a) ? 0 : holds;
    case DO_MIN:
        return integer_less(type, a, b) ? a : b;
    case DO_MAX:
        return integer_less(type, a, b) ? b : a;
    case DO_AND:
        return a & b;
    case DO_OR:
        return a | b;
    case DO_XOR:
        return a ^ b;
    case DO_SHIFT_LEFT:
        return integer_wrap(type, a << shift);
    case DO_SHIFT_RIGHT:
        return lane_is_signed(type) ? (vm_word)((vm_signed)a >> shift) : a >> shift;
    default:
        return b;
    }
}

#endif
