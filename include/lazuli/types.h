/* The values that every other header speaks of: statuses, element types, shapes and operands. */
#ifndef LAZULI_TYPES_H
#define LAZULI_TYPES_H

#include "macros.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#ifdef __cplusplus
#include <complex>
#include <type_traits>
#endif

#define LZ_VERSION_MAJOR 0
#define LZ_VERSION_MINOR 2
#define LZ_VERSION_PATCH 0

LZ_BEGIN_DECLARATIONS_

/* The version of the library in use, such as "0.1.0". */
LZ_API const char *lz_version(void);

/* ---- Errors ---- */

typedef enum lz_status {
    LZ_OK = 0,
    LZ_ERROR_ARGUMENT = 1,     /* a value that the call does not accept */
    LZ_ERROR_HANDLE = 2,       /* a stale or zeroed handle, or arrays of two contexts */
    LZ_ERROR_SCOPE = 3,        /* no scope is open, or not the one named */
    LZ_ERROR_SHAPE = 4,        /* shapes or axes that do not fit */
    LZ_ERROR_TYPE = 5,         /* an element type that the operation does not take */
    LZ_ERROR_INDEX = 6,        /* an index out of range */
    LZ_ERROR_PROGRAM = 7,      /* a mistake in the text of a program */
    LZ_ERROR_MEMORY = 8,       /* out of host or device memory, or an array too large */
    LZ_ERROR_NO_DEVICE = 9,    /* no OpenCL device, or none that matches */
    LZ_ERROR_UNSUPPORTED = 10, /* the device lacks something, such as float64 */
    LZ_ERROR_BUILD = 11,       /* the driver refused a kernel; the message has its log */
    LZ_ERROR_DEVICE = 12,      /* any other failure of the driver */
    LZ_ERROR_LIMIT = 13,       /* past one of Lazuli's stated limits */
    LZ_ERROR_FILE = 14, /* a file that cannot be read or written, or is not what it should be */
    LZ_ERROR_FORBIDDEN = 15,  /* work that is ruled out here, such as compiling after lz_freeze */
    LZ_ERROR_INTERRUPTED = 16 /* a loop that lz_interrupt stopped */
} lz_status;

/* The status as it is spelt above. */
LZ_API const char *lz_status_name(lz_status status);

/* The message of the last call that failed on this thread, or "". It stays valid until another
 * call fails on this thread. */
LZ_API const char *lz_last_error(void);

/* The status of the last call that failed on this thread, or LZ_OK. */
LZ_API lz_status lz_last_status(void);

/* Where a call was made, as "file:line", or NULL. It is copied if it has to outlive the call.
 *
 * A call whose messages name the caller's line is a macro, lz_name(...), over an exported function,
 * lz_name_at(site, ...). Bindings call the function. */
typedef const char *lz_site;
#define LZ_HERE (__FILE__ ":" LZ_STRING_(__LINE__))

/* ---- Element types ---- */

typedef enum lz_dtype {
    LZ_NO_DTYPE = 0, /* the type of a failed array; as an argument, "choose for me" */
    LZ_BOOL = 1,     /* one byte */
    LZ_INT8 = 2,
    LZ_INT16 = 3,
    LZ_INT32 = 4,
    LZ_INT64 = 5,
    LZ_UINT8 = 6,
    LZ_UINT16 = 7,
    LZ_UINT32 = 8,
    LZ_UINT64 = 9,
    LZ_FLOAT16 = 10, /* stored as IEEE half, computed in float */
    LZ_FLOAT32 = 11,
    LZ_FLOAT64 = 12,
    LZ_COMPLEX64 = 13, /* the real part, then the imaginary part */
    LZ_COMPLEX128 = 14,
    LZ_BFLOAT16 = 15 /* stored as the upper half of a float, computed in float */
} lz_dtype;

/* NumPy's name for a type, such as "float32"; "invalid" for anything else. */
LZ_API const char *lz_dtype_name(lz_dtype dtype);

/* The type with that name, or LZ_NO_DTYPE. */
LZ_API lz_dtype lz_dtype_named(const char *name);

/* Bytes in one element; 0 for anything that is not a type. */
LZ_API size_t lz_dtype_size(lz_dtype dtype);

/* ---- Shapes ---- */

#define LZ_MAX_RANK 8

/* Extents in row-major order: the last axis is the contiguous one. */
typedef struct lz_shape {
    int rank;
    int64_t extents[LZ_MAX_RANK];
} lz_shape;

/* A shape known at run time; lz_shape_of(0, NULL) is that of a 0-d array. A rank out of range is
 * reported by the call that receives the shape. For the shape of an array, see lz_extents. */
LZ_API lz_shape lz_shape_of(int rank, const int64_t *extents);

#define LZ_INT64_(x) LZ_CAST_(int64_t, x)
#define LZ_SHAPE(...) \
    lz_shape_of(LZ_COUNT_(__VA_ARGS__), LZ_LIST_(int64_t, LZ_EACH_(LZ_INT64_, __VA_ARGS__)))

/* ---- Handles ---- */

/* A device with its queue, its kernels and its arrays. Threads may share one. The pointer is a
 * checked token, not an address: using it after lz_close is an error, never a crash. */
typedef struct lz_context lz_context;

/* An immutable array, computed or pending, or an error. Pass it by value; the fields are private.
 * A stale or zeroed handle is an error, never a crash. */
typedef struct lz_array {
    uint64_t context_;
    uint32_t slot_;
    uint32_t generation_;
} lz_array;

/* ---- Operands ---- */

typedef enum lz_operand_kind {
    LZ_OPERAND_ARRAY = 0,
    LZ_OPERAND_BOOL = 1,
    LZ_OPERAND_INT = 2,
    LZ_OPERAND_UINT = 3,
    LZ_OPERAND_FLOAT = 4,
    LZ_OPERAND_COMPLEX = 5
} lz_operand_kind;

/* An array or a plain number. Numbers are weak, as Python's are in NumPy 2: a float32 array times
 * 2.0 is float32. They reach a kernel as arguments, so a new value builds nothing. */
typedef struct lz_operand {
    lz_operand_kind kind;
    union {
        lz_array array;
        int64_t integer;  /* LZ_OPERAND_BOOL and LZ_OPERAND_INT */
        uint64_t natural; /* LZ_OPERAND_UINT */
        double parts[2];  /* LZ_OPERAND_FLOAT and LZ_OPERAND_COMPLEX: real, imaginary */
    } as;
} lz_operand;

static inline lz_operand lz_operand_complex(double real, double imaginary)
{
    lz_operand operand;
    operand.kind = LZ_OPERAND_COMPLEX;
    operand.as.parts[0] = real;
    operand.as.parts[1] = imaginary;
    return operand;
}

static inline lz_operand lz_operand_float(double value)
{
    lz_operand operand = lz_operand_complex(value, 0);
    operand.kind = LZ_OPERAND_FLOAT;
    return operand;
}

static inline lz_operand lz_operand_int(int64_t value)
{
    lz_operand operand = lz_operand_complex(0, 0);
    operand.kind = LZ_OPERAND_INT;
    operand.as.integer = value;
    return operand;
}

static inline lz_operand lz_operand_uint(uint64_t value)
{
    lz_operand operand = lz_operand_complex(0, 0);
    operand.kind = LZ_OPERAND_UINT;
    operand.as.natural = value;
    return operand;
}

static inline lz_operand lz_operand_bool(bool value)
{
    lz_operand operand = lz_operand_int(value ? 1 : 0);
    operand.kind = LZ_OPERAND_BOOL;
    return operand;
}

static inline lz_operand lz_operand_array(lz_array array)
{
    lz_operand operand;
    operand.kind = LZ_OPERAND_ARRAY;
    operand.as.array = array;
    return operand;
}

LZ_END_DECLARATIONS_

/* LZ_OPERAND(x) makes an operand of an array, any C number, or an operand. */
#ifdef __cplusplus

inline lz_operand lz_operand_of_(lz_operand x)
{
    return x;
}
inline lz_operand lz_operand_of_(lz_array x)
{
    return lz_operand_array(x);
}
template <class T> lz_operand lz_operand_of_(std::complex<T> x)
{
    return lz_operand_complex(static_cast<double>(x.real()), static_cast<double>(x.imag()));
}
template <class T> lz_operand lz_operand_of_(T x)
{
    static_assert(std::is_arithmetic<T>::value || std::is_enum<T>::value,
                  "an operand is an lz_array or a number");
    return std::is_same<T, bool>::value       ? lz_operand_bool(static_cast<bool>(x))
           : std::is_floating_point<T>::value ? lz_operand_float(static_cast<double>(x))
           : std::is_unsigned<T>::value       ? lz_operand_uint(static_cast<uint64_t>(x))
                                              : lz_operand_int(static_cast<int64_t>(x));
}
#define LZ_OPERAND(x) lz_operand_of_(x)

#else

static inline lz_operand lz_operand_same_(lz_operand x)
{
    return x;
}
static inline lz_operand lz_operand_single_(float x)
{
    return lz_operand_float((double)x);
}
static inline lz_operand lz_operand_extended_(long double x)
{
    return lz_operand_float((double)x);
}
#ifdef __STDC_NO_COMPLEX__
#define LZ_COMPLEX_OPERANDS_
#else
static inline lz_operand lz_operand_pair_(double _Complex x)
{
    union {
        double _Complex whole;
        double parts[2];
    } pair = {x};
    return lz_operand_complex(pair.parts[0], pair.parts[1]);
}
static inline lz_operand lz_operand_extended_pair_(long double _Complex x)
{
    return lz_operand_pair_((double _Complex)x);
}
#define LZ_COMPLEX_OPERANDS_                             \
    float _Complex : lz_operand_pair_,                   \
                     double _Complex : lz_operand_pair_, \
                                       long double _Complex : lz_operand_extended_pair_,
#endif

/* GCC gives each width of bit-field a type of its own, which only promotion turns into int. Any
 * other stranger is passed as an array, so that the compiler refuses it. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__COUNTER__)
/* clang-format off */
#define LZ_BIT_FIELD_OPERANDS_(x)                                          \
    default: _Generic(+_Generic((x), lz_array: 0, lz_operand: 0, default: (x)), \
                      int: lz_operand_int, default: lz_operand_array),
/* clang-format on */
#else
#define LZ_BIT_FIELD_OPERANDS_(x)
#endif

/* clang-format off */
#define LZ_CHOOSE_OPERAND_(x)                                                            \
    _Generic((x), lz_array: lz_operand_array, lz_operand: lz_operand_same_,              \
             bool: lz_operand_bool, char: lz_operand_int, signed char: lz_operand_int,   \
             short: lz_operand_int, int: lz_operand_int, long: lz_operand_int,           \
             long long: lz_operand_int, unsigned char: lz_operand_uint,                  \
             unsigned short: lz_operand_uint, unsigned: lz_operand_uint,                 \
             unsigned long: lz_operand_uint, unsigned long long: lz_operand_uint,        \
             LZ_COMPLEX_OPERANDS_ float: lz_operand_single_, double: lz_operand_float,   \
             LZ_BIT_FIELD_OPERANDS_(x) long double: lz_operand_extended_)
/* clang-format on */
#define LZ_OPERAND(x) LZ_DISPATCH_(LZ_CHOOSE_OPERAND_, x)

#endif

#endif
