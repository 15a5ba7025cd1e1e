/* The interpreter, after encoding.h. Each of its work-groups stands in for the kernel's groups one
 * after another, and each of its items for as many of a group's items as it takes. Those run in
 * turns, each until it must wait for others.
 *
 * VARIANT is as in machine.c. A local size of 1 is the CPU form. */

#define HAS_DOUBLES (VARIANT % 2)
#define HAS_LONG_ATOMICS (VARIANT / 2 % 2)
#define HAS_PTX (VARIANT / 4 % 2)

#define INLINE SHARED_INLINE
#define APART static __attribute__((noinline))
#define AT(T, address) ((global T *)(size_t)(address))
#define ADDRESS(pointer) ((vm_word)(size_t)(pointer))

/* How soon this kernel is built matters more than how fast it runs. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")
#else
#define ROLLED _Pragma("unroll 1")
#endif

/* On a GPU the registers of a group's items are interleaved, so that a warp reads them together. */
#define SPACING(items) (LOCAL_SIZE == 1 ? 1 : (items))
#define REGISTER(number) registers[(number) * spacing]

typedef struct lanes {
    global vm_word *first;
    uint step;
} lanes;

#define LANE(operand) (operand).first[i * (operand).step]
#define EACH_LANE ROLLED for (uint i = 0; i < count; i++)
#define EACH(result) \
    EACH_LANE LANE(to) = (result); \
    break

/* ---- Reals ---- */

#define float_of(bits) as_float((uint)(bits))
#define double_of(bits) as_double(bits)
#define float_bits(x) (vm_word)as_uint(x)
#define double_bits(x) as_ulong(x)

#if HAS_PTX
#define ESTIMATE(name) \
    INLINE float ptx_##name(float x) \
    { \
        float y; \
        asm(#name ".approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x)); \
        return y; \
    }
ESTIMATE(rcp)
ESTIMATE(rsqrt)
ESTIMATE(ex2)
#else
#define ptx_rcp(x) (1.0f / (x))
#define ptx_rsqrt(x) rsqrt(x)
#define ptx_ex2(x) exp2(x)
#endif

#define FUNCTION_CASE(name, arguments) \
    case REAL_##name: \
        return name arguments;

/* A CPU fills a vector by repeating the lanes that there are. */
#if LOCAL_SIZE == 1
#define NARROW_FUNCTIONS(ROW) EXACT_FUNCTIONS(ROW) SCALAR_FUNCTIONS(ROW)
#define WIDE_DEFINE(T) \
    APART T##8 T##_wide_function(int which, T##8 x, T##8 y) \
    { \
        switch (which) { \
            WIDE_FUNCTIONS(FUNCTION_CASE) \
        } \
        return x; \
    } \
    INLINE bool T##s_call_wide(int which, uint count, lanes to, lanes a, lanes b) \
    { \
        for (uint first = 0; which >= FIRST_WIDE_FUNCTION && first < count; first += 8) { \
            T x[8], y[8]; \
            ROLLED for (uint k = 0; k < 8; k++) { \
                uint i = (first + k) % count; \
                x[k] = T##_of(LANE(a)); \
                y[k] = T##_of(LANE(b)); \
            } \
            vstore8(T##_wide_function(which, vload8(0, x), vload8(0, y)), 0, x); \
            ROLLED for (uint i = first; i < min(count, first + 8); i++) \
                LANE(to) = T##_bits(x[i - first]); \
        } \
        return which >= FIRST_WIDE_FUNCTION; \
    }
#else
#define NARROW_FUNCTIONS(ROW) EXACT_FUNCTIONS(ROW) SCALAR_FUNCTIONS(ROW) WIDE_FUNCTIONS(ROW)
#define WIDE_DEFINE(T) \
    INLINE bool T##s_call_wide(int which, uint count, lanes to, lanes a, lanes b) \
    { \
        return false; \
    }
#endif

#define X(T) T##_of(LANE(a))
#define Y(T) T##_of(LANE(b))
#define REALS_DEFINE(T, MORE_FUNCTIONS) \
    WIDE_DEFINE(T) \
    APART T T##_function(int which, T x, T y) \
    { \
        switch (which) { \
            NARROW_FUNCTIONS(FUNCTION_CASE) \
            MORE_FUNCTIONS(FUNCTION_CASE) \
        } \
        return x; \
    } \
    INLINE void T##s_compute(int code, int detail, uint count, lanes to, lanes a, lanes b, lanes c) \
    { \
        switch (code) { \
        case DO_ADD: \
            EACH(T##_bits(X(T) + Y(T))); \
        case DO_SUBTRACT: \
            EACH(T##_bits(X(T) - Y(T))); \
        case DO_MULTIPLY: \
            EACH(T##_bits(X(T) * Y(T))); \
        case DO_DIVIDE: \
            EACH(T##_bits(X(T) / Y(T))); \
        case DO_EQUAL: \
            EACH(X(T) == Y(T) ? (long)detail : 0); \
        case DO_NOT_EQUAL: \
            EACH(X(T) != Y(T) ? (long)detail : 0); \
        case DO_LESS: \
            EACH(X(T) < Y(T) ? (long)detail : 0); \
        case DO_LESS_EQUAL: \
            EACH(X(T) <= Y(T) ? (long)detail : 0); \
        case DO_MIN: \
            EACH(T##_bits(fmin(X(T), Y(T)))); \
        case DO_MAX: \
            EACH(T##_bits(fmax(X(T), Y(T)))); \
        case DO_FMA: \
            EACH(T##_bits(fma(X(T), Y(T), T##_of(LANE(c))))); \
        default: \
            if (T##s_call_wide(detail, count, to, a, b)) \
                break; \
            EACH(T##_bits(T##_function(detail, X(T), Y(T)))); \
        } \
    } \
    INLINE vm_word T##_to_integer(int type, T x) \
    { \
        long most = (long)integer_greatest(type), least = lane_is_signed(type) ? ~most : 0; \
        return type == LANE_ULONG ? convert_ulong_sat(x) \
                                  : (vm_word)clamp(convert_long_sat(x), least, most); \
    } \
    INLINE vm_word T##_from_integer(int type, vm_word x) \
    { \
        return T##_bits(type == LANE_ULONG ? (T)x : (T)(long)x); \
    }

#define NO_FUNCTIONS(ROW)
REALS_DEFINE(float, ESTIMATES)
#if HAS_DOUBLES
REALS_DEFINE(double, NO_FUNCTIONS)
#endif

/* ---- Lanes ---- */

INLINE void lanes_convert(int type, int from, uint count, lanes to, lanes a)
{
    switch (max(from - LANE_ULONG, 0) * 3 + max(type - LANE_ULONG, 0)) {
    case 0:
        EACH(integer_wrap(type, LANE(a)));
    case 1:
        EACH(float_from_integer(from, LANE(a)));
    case 3:
        EACH(float_to_integer(type, X(float)));
#if HAS_DOUBLES
    case 2:
        EACH(double_from_integer(from, LANE(a)));
    case 5:
        EACH(double_bits((double)X(float)));
    case 6:
        EACH(double_to_integer(type, X(double)));
    case 7:
        EACH(float_bits((float)X(double)));
#endif
    }
}

INLINE vm_word integer_mul_hi(int type, vm_word a, vm_word b)
{
    if (type < LANE_LONG)
        return integer_wrap(type, a * b >> 8 * lane_bytes(type));
    return type == LANE_LONG ? (vm_word)mul_hi((long)a, (long)b) : mul_hi(a, b);
}

#define INTEGER_CASE(code) \
    case code: \
        EACH(integer_compute(code, type, LANE(a), LANE(b), detail))

INLINE void integers_compute(int code, int type, int detail, uint count, lanes to, lanes a, lanes b)
{
    switch (code) {
        INTEGER_CASE(DO_ADD);
        INTEGER_CASE(DO_SUBTRACT);
        INTEGER_CASE(DO_MULTIPLY);
        INTEGER_CASE(DO_DIVIDE);
        INTEGER_CASE(DO_REMAINDER);
        INTEGER_CASE(DO_EQUAL);
        INTEGER_CASE(DO_NOT_EQUAL);
        INTEGER_CASE(DO_LESS);
        INTEGER_CASE(DO_LESS_EQUAL);
        INTEGER_CASE(DO_MIN);
        INTEGER_CASE(DO_MAX);
        INTEGER_CASE(DO_AND);
        INTEGER_CASE(DO_OR);
        INTEGER_CASE(DO_XOR);
        INTEGER_CASE(DO_SHIFT_LEFT);
        INTEGER_CASE(DO_SHIFT_RIGHT);
    case DO_CLZ:
        EACH(clz(integer_wrap(type | 1, LANE(a))) - (64 - 8 * lane_bytes(type)));
    case DO_POPCOUNT:
        EACH(popcount(integer_wrap(type | 1, LANE(a))));
    case DO_MUL_HI:
        EACH(integer_mul_hi(type, LANE(a), LANE(b)));
    }
}

/* ---- Memory ---- */

INLINE void lanes_load(int type, uint count, lanes to, vm_word address)
{
    switch (lane_bytes(type)) {
    case 1:
        EACH(integer_wrap(type, AT(uchar, address)[i]));
    case 2:
        EACH(integer_wrap(type, AT(ushort, address)[i]));
    case 4:
        EACH(integer_wrap(type, AT(uint, address)[i]));
    default:
        EACH(AT(ulong, address)[i]);
    }
}

INLINE void lanes_store(int type, uint count, lanes from, vm_word address)
{
    switch (lane_bytes(type)) {
    case 1:
        EACH_LANE AT(uchar, address)[i] = (uchar)LANE(from);
        break;
    case 2:
        EACH_LANE AT(ushort, address)[i] = (ushort)LANE(from);
        break;
    case 4:
        EACH_LANE AT(uint, address)[i] = (uint)LANE(from);
        break;
    default:
        EACH_LANE AT(ulong, address)[i] = LANE(from);
    }
}

INLINE vm_word memory_poll(int type, vm_word address)
{
    return lane_bytes(type) == 8 ? *(volatile global ulong *)AT(ulong, address)
                                 : integer_wrap(type, *(volatile global uint *)AT(uint, address));
}

INLINE vm_word memory_exchange(int type, vm_word address, vm_word expected, vm_word next)
{
#if HAS_LONG_ATOMICS
    if (lane_bytes(type) == 8)
        return atom_cmpxchg(AT(ulong, address), expected, next);
#endif
    return integer_wrap(type, atomic_cmpxchg(AT(uint, address), (uint)expected, (uint)next));
}

/* Reals are only ever added. */
INLINE vm_word memory_combine(int code, int type, vm_word old, vm_word b)
{
#if HAS_DOUBLES
    if (type == LANE_DOUBLE)
        return double_bits(double_of(old) + double_of(b));
#endif
    return type == LANE_FLOAT ? float_bits(float_of(old) + float_of(b))
                              : integer_compute(code, type, old, b, 0);
}

APART vm_word memory_update(int code, int type, vm_word address, vm_word b, vm_word c)
{
    if (code == DO_EQUAL)
        return memory_exchange(type, address, b, c);
    if (code == DO_ADD && (type | 1) == LANE_UINT)
        return integer_wrap(type, atomic_add(AT(uint, address), (uint)b));
    for (vm_word found = memory_poll(type, address), old;;) {
        old = found;
        found = memory_exchange(type, address, old, memory_combine(code, type, old, b));
        if (found == old)
            return old;
    }
}

/* ---- One item ---- */

/* Oclgrind cannot run a function that returns a struct and is inlined. */
#define LANES_OF(operand) \
    ((lanes){operand & OPERAND_CONSTANT ? message + operand / OPERAND_STEP \
                                        : &REGISTER(operand / OPERAND_STEP), \
             (operand & OPERAND_VARIES) * spacing})

/* Runs the item until it must wait, and returns for what. */
APART int item_run(global vm_word *message, global vm_word *registers, uint items)
{
    const uint spacing = SPACING(items);
    global const operation *code = (global const operation *)(message + message[WORD_CODE]);
    for (uint next = (uint)REGISTER(REGISTER_NEXT);;) {
        const operation in = code[next++];
        const uint count = in.lanes;
        const lanes to = LANES_OF(in.to), a = LANES_OF(in.a), b = LANES_OF(in.b);
#define C LANES_OF(in.c)
#define PLACE (*a.first + *b.first * (vm_word)in.detail + in.c)
        if (in.code < DO_MOVE) {
            if (in.type < LANE_FLOAT)
                integers_compute(in.code, in.type, in.detail, count, to, a, b);
            else if (in.type == LANE_FLOAT)
                floats_compute(in.code, in.detail, count, to, a, b, C);
#if HAS_DOUBLES
            else
                doubles_compute(in.code, in.detail, count, to, a, b, C);
#endif
            continue;
        }
        switch (in.code) {
        case DO_MOVE:
            EACH(LANE(a));
        case DO_SELECT:
            EACH((long)LANE(a) < 0 ? LANE(b) : LANE(C));
        case DO_CONVERT:
            lanes_convert(in.type, in.detail, count, to, a);
            break;
        case DO_ADDRESS:
            *to.first = PLACE;
            break;
        case DO_LOAD:
            lanes_load(in.type, count, to, PLACE);
            break;
        case DO_LOAD_HALF:
            EACH(float_bits(vload_half(i, AT(half, PLACE))));
        case DO_STORE:
            lanes_store(in.type, count, to, PLACE);
            break;
        case DO_STORE_HALF:
            EACH_LANE vstore_half_rte(float_of(LANE(to)), i, AT(half, PLACE));
            break;
        case DO_ATOMIC:
            *to.first = memory_update(in.detail, in.type, *a.first, *b.first, *C.first);
            break;
        case DO_JUMP_IF:
        case DO_JUMP_UNLESS:
            next = (*a.first != 0) == (in.code == DO_JUMP_IF) ? in.detail : next;
            break;
        case DO_CALL:
            *to.first = next;
            /* fall through */
        case DO_JUMP:
            next = in.detail;
            break;
        case DO_RETURN:
            next = (uint)*a.first;
            break;
        default:
            if (in.code == DO_POLL)
                *to.first = memory_poll(in.type, PLACE);
            REGISTER(REGISTER_SENT) = *a.first;
            REGISTER(REGISTER_RECEIVED) = *b.first;
            REGISTER(REGISTER_NEXT) = next;
            return in.code;
        }
    }
}

/* ---- One group ---- */

#define READY DO_POLL
#define STATE_BIT(state) (1U << ((state) - READY))
#define WARP_BIT(item) (1U << (item) / WARP_ITEMS % 32)
#define EACH_ITEM ROLLED for (uint item = get_local_id(0); item < items; item += LOCAL_SIZE)

INLINE global vm_word *registers_of(global vm_word *message, global uchar *memory, uint item)
{
    global vm_word *first = (global vm_word *)(memory + message[WORD_LOCAL_BYTES]);
    return first + item * (LOCAL_SIZE == 1 ? message[WORD_REGISTERS] : 1);
}

APART void items_start(global vm_word *message, global uchar *memory, uint items, vm_word group)
{
    const uint spacing = SPACING(items);
    vm_word privates = message[WORD_LOCAL_BYTES] + items * message[WORD_REGISTERS] * sizeof(vm_word);
    EACH_ITEM {
        global vm_word *registers = registers_of(message, memory, item);
        vm_word items_left = item, groups_left = group;
        ROLLED for (int axis = 0; axis < 3; axis++) {
            vm_word size = message[WORD_LOCAL_SIZE + axis], groups = message[WORD_NUM_GROUPS + axis];
            REGISTER(REGISTER_LOCAL_ID + axis) = items_left % size;
            REGISTER(REGISTER_GROUP_ID + axis) = groups_left % groups;
            REGISTER(REGISTER_GLOBAL_ID + axis) = groups_left % groups * size + items_left % size;
            items_left /= size;
            groups_left /= groups;
        }
        REGISTER(REGISTER_PRIVATE) = ADDRESS(memory + privates + item * message[WORD_PRIVATE_BYTES]);
        REGISTER(REGISTER_LOCAL) = ADDRESS(memory);
        REGISTER(REGISTER_MESSAGE) = ADDRESS(message);
        REGISTER(REGISTER_NEXT) = 0;
        REGISTER(REGISTER_STATE) = READY;
    }
}

/* Gives a bit for each state that an item is left in, and one for each warp in which one polls. */
APART uint2 items_run(global vm_word *message, global uchar *memory, uint items)
{
    const uint spacing = SPACING(items);
    uint2 standing = 0;
    EACH_ITEM {
        global vm_word *registers = registers_of(message, memory, item);
        int state = (int)REGISTER(REGISTER_STATE);
        if (state == READY)
            REGISTER(REGISTER_STATE) = state = item_run(message, registers, items);
        standing |= (uint2)(STATE_BIT(state), state == READY ? WARP_BIT(item) : 0);
    }
    return standing;
}

INLINE vm_word item_sent(global vm_word *message, global uchar *memory, uint items, uint item)
{
    return item < items ? registers_of(message, memory, item)[REGISTER_SENT * SPACING(items)] : 0;
}

APART void items_release(global vm_word *message, global uchar *memory, uint items, uint2 standing)
{
    const uint spacing = SPACING(items);
    EACH_ITEM {
        global vm_word *registers = registers_of(message, memory, item);
        int state = (int)REGISTER(REGISTER_STATE);
        bool in_warp = (state == DO_SHUFFLE || state == DO_BALLOT) && !(standing.y & WARP_BIT(item));
        uint first = item / WARP_ITEMS * WARP_ITEMS;
        vm_word received = 0, lane = REGISTER(REGISTER_RECEIVED) % WARP_ITEMS;
        if (in_warp && state == DO_SHUFFLE)
            received = item_sent(message, memory, items, first + lane);
        ROLLED for (lane = 0; in_warp && state == DO_BALLOT && lane < WARP_ITEMS; lane++)
            received |= (vm_word)(item_sent(message, memory, items, first + lane) != 0) << lane;
        if (in_warp || (state == DO_BARRIER && standing.x % STATE_BIT(DO_BARRIER) == 0)) {
            REGISTER(REGISTER_RECEIVED) = received;
            REGISTER(REGISTER_STATE) = READY;
        }
    }
}

#if LOCAL_SIZE == 1
#define group_barrier()
#else
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

#define SIX(ROW, n) ROW(n##0) ROW(n##1) ROW(n##2) ROW(n##3) ROW(n##4) ROW(n##5)
#define TEN(ROW, n) SIX(ROW, n) ROW(n##6) ROW(n##7) ROW(n##8) ROW(n##9)
#define BUFFERS(ROW) \
    TEN(ROW, ) TEN(ROW, 1) TEN(ROW, 2) TEN(ROW, 3) TEN(ROW, 4) TEN(ROW, 5) TEN(ROW, 6) \
    TEN(ROW, 7) TEN(ROW, 8) TEN(ROW, 9) TEN(ROW, 10) TEN(ROW, 11) SIX(ROW, 12)
#define BUFFER_DECLARE(n) , global uchar *buffer##n
#define BUFFER_NOTE(n) ((global vm_word *)memory)[n] = ADDRESS(buffer##n);

#ifndef POCL_DEVICE_ADDRESS_BITS
__attribute__((reqd_work_group_size(LOCAL_SIZE, 1, 1)))
#endif
kernel void interpret(global uchar *memories, global vm_word *message BUFFERS(BUFFER_DECLARE))
{
    local uint states, warps;
    global uchar *memory = memories + get_group_id(0) * message[WORD_GROUP_BYTES];
    global const vm_word *size = message + WORD_LOCAL_SIZE, *groups = message + WORD_NUM_GROUPS;
    const uint items = (uint)(size[0] * size[1] * size[2]);
    const vm_word group_count = groups[0] * groups[1] * groups[2];
    if (get_local_id(0) == 0) {
        BUFFERS(BUFFER_NOTE)
    }
    uint2 standing = STATE_BIT(DO_END);
    ROLLED for (vm_word group = get_group_id(0); group < group_count;) {
        if (standing.x == STATE_BIT(DO_END))
            items_start(message, memory, items, group);
        if (get_local_id(0) == 0)
            states = warps = 0;
        group_barrier();
        standing = items_run(message, memory, items);
#if LOCAL_SIZE > 1
        atomic_or(&states, standing.x);
        atomic_or(&warps, standing.y);
        group_barrier();
        standing = (uint2)(states, warps);
#endif
        items_release(message, memory, items, standing);
        group_barrier();
        group += standing.x == STATE_BIT(DO_END) ? get_num_groups(0) : 0;
    }
}
