/* The preprocessor machinery under Lazuli's calls. Nothing here is for direct use. */
#ifndef LAZULI_MACROS_H
#define LAZULI_MACROS_H

#if defined(__GNUC__)
#define LZ_API __attribute__((visibility("default")))
#else
#define LZ_API
#endif

#ifdef __cplusplus
#include <initializer_list>
#define LZ_BEGIN_DECLARATIONS_ extern "C" {
#define LZ_END_DECLARATIONS_ }
#define LZ_LIST_(type, ...) (std::initializer_list<type>{__VA_ARGS__}.begin())
#define LZ_CAST_(type, x) static_cast<type>(x)
#else
#define LZ_BEGIN_DECLARATIONS_
#define LZ_END_DECLARATIONS_
#define LZ_LIST_(type, ...) ((const type[]){__VA_ARGS__})
#define LZ_CAST_(type, x) ((type)(x))
#endif

#define LZ_QUOTE_(x) #x
#define LZ_STRING_(x) LZ_QUOTE_(x)
#define LZ_PASTE_(a, b) a##b
#define LZ_JOIN_(a, b) LZ_PASTE_(a, b)

/* Calls the function that `choose`, a _Generic selection, picks for x. Naming x twice would double
 * the text at each level of nesting, so it is bound once where the compiler allows. */
#if defined(__GNUC__) && defined(__COUNTER__)
#define LZ_DISPATCH_(choose, x) LZ_DISPATCH_AS_(choose, LZ_JOIN_(lz_value_, __COUNTER__), x)
#define LZ_DISPATCH_AS_(choose, name, x)   \
    (__extension__({                       \
        __auto_type name = ((void)0, (x)); \
        choose(name)(name);                \
    }))
#else
#define LZ_DISPATCH_(choose, x) (choose(x)(x))
#endif

/* The number of arguments, from 1 to 32. */
#define LZ_COUNT_(...)                                                                            \
    LZ_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, \
             14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define LZ_PICK_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, \
                 a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, n, ...)    \
    n

/* Expands to name1_(...), name2_(...) and so on by the number of arguments: optional arguments. */
#define LZ_BY_COUNT_(name, ...) LZ_JOIN_(LZ_JOIN_(name, LZ_COUNT_(__VA_ARGS__)), _)

/* f(a), f(b), ... for 1 to 32 arguments. */
#define LZ_EACH_(f, ...) LZ_BY_COUNT_(LZ_EACH, __VA_ARGS__)(f, __VA_ARGS__)
#define LZ_EACH1_(f, a) f(a)
#define LZ_EACH2_(f, a, ...) f(a), LZ_EACH1_(f, __VA_ARGS__)
#define LZ_EACH3_(f, a, ...) f(a), LZ_EACH2_(f, __VA_ARGS__)
#define LZ_EACH4_(f, a, ...) f(a), LZ_EACH3_(f, __VA_ARGS__)
#define LZ_EACH5_(f, a, ...) f(a), LZ_EACH4_(f, __VA_ARGS__)
#define LZ_EACH6_(f, a, ...) f(a), LZ_EACH5_(f, __VA_ARGS__)
#define LZ_EACH7_(f, a, ...) f(a), LZ_EACH6_(f, __VA_ARGS__)
#define LZ_EACH8_(f, a, ...) f(a), LZ_EACH7_(f, __VA_ARGS__)
#define LZ_EACH9_(f, a, ...) f(a), LZ_EACH8_(f, __VA_ARGS__)
#define LZ_EACH10_(f, a, ...) f(a), LZ_EACH9_(f, __VA_ARGS__)
#define LZ_EACH11_(f, a, ...) f(a), LZ_EACH10_(f, __VA_ARGS__)
#define LZ_EACH12_(f, a, ...) f(a), LZ_EACH11_(f, __VA_ARGS__)
#define LZ_EACH13_(f, a, ...) f(a), LZ_EACH12_(f, __VA_ARGS__)
#define LZ_EACH14_(f, a, ...) f(a), LZ_EACH13_(f, __VA_ARGS__)
#define LZ_EACH15_(f, a, ...) f(a), LZ_EACH14_(f, __VA_ARGS__)
#define LZ_EACH16_(f, a, ...) f(a), LZ_EACH15_(f, __VA_ARGS__)
#define LZ_EACH17_(f, a, ...) f(a), LZ_EACH16_(f, __VA_ARGS__)
#define LZ_EACH18_(f, a, ...) f(a), LZ_EACH17_(f, __VA_ARGS__)
#define LZ_EACH19_(f, a, ...) f(a), LZ_EACH18_(f, __VA_ARGS__)
#define LZ_EACH20_(f, a, ...) f(a), LZ_EACH19_(f, __VA_ARGS__)
#define LZ_EACH21_(f, a, ...) f(a), LZ_EACH20_(f, __VA_ARGS__)
#define LZ_EACH22_(f, a, ...) f(a), LZ_EACH21_(f, __VA_ARGS__)
#define LZ_EACH23_(f, a, ...) f(a), LZ_EACH22_(f, __VA_ARGS__)
#define LZ_EACH24_(f, a, ...) f(a), LZ_EACH23_(f, __VA_ARGS__)
#define LZ_EACH25_(f, a, ...) f(a), LZ_EACH24_(f, __VA_ARGS__)
#define LZ_EACH26_(f, a, ...) f(a), LZ_EACH25_(f, __VA_ARGS__)
#define LZ_EACH27_(f, a, ...) f(a), LZ_EACH26_(f, __VA_ARGS__)
#define LZ_EACH28_(f, a, ...) f(a), LZ_EACH27_(f, __VA_ARGS__)
#define LZ_EACH29_(f, a, ...) f(a), LZ_EACH28_(f, __VA_ARGS__)
#define LZ_EACH30_(f, a, ...) f(a), LZ_EACH29_(f, __VA_ARGS__)
#define LZ_EACH31_(f, a, ...) f(a), LZ_EACH30_(f, __VA_ARGS__)
#define LZ_EACH32_(f, a, ...) f(a), LZ_EACH31_(f, __VA_ARGS__)

#endif
