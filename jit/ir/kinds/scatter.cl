/* Scatter. The output is [before, n, after] and the values are [before, m, after]; a `mask` of 0
 * on their index (1 if they are counted in complex parts) makes one value stand for all. Positions
 * are in range. Each group takes `share` of the `count` tasks. VARIANT picks the kernel. */

#define WRITE_IN_ORDER 0
#define ADD_IN_ORDER 1
#define ADD_SORTED 2
#define CLAIM 3
#define WRITE_CLAIMED 4
#define ADD_ATOMIC 5
#define ADD_LOCAL 6
#define METHOD (VARIANT % 8)
#define HAS_PTX (VARIANT / 8 % 2)
#define HAS_TILES (VARIANT / 16)

#define FOR_EACH_TASK(task)                                             \
    for (long task = (long)(GROUP_ID * share + get_local_id(0)), \
              end = min((long)(GROUP_ID + 1) * share, count);    \
         task < end; task += LOCAL_SIZE)

/* Where one of the values goes. */
typedef struct {
    long index; /* among the positions */
    long line;  /* the output's element for position 0 */
} destination;

destination destination_of(long value, long count, long n, long m, long after)
{
    destination place = {value, 0};
    if (count != m) {
        long slice = value / after, row = slice / m;
        place.index = slice - row * m;
        place.line = row * n * after + (value - slice * after);
    }
    return place;
}

#if METHOD == WRITE_IN_ORDER || METHOD == ADD_IN_ORDER || METHOD == ADD_SORTED

/* Values to add may have a wider type than the output. Each sum is then made in that type. */
#if METHOD == ADD_SORTED
#define VALUE_T IN3_T
#define WIDER (IN3_KIND != OUT_KIND || IN3_BYTES != OUT_BYTES)
#else
#define VALUE_T IN2_T
#define WIDER (IN2_KIND != OUT_KIND || IN2_BYTES != OUT_BYTES)
#endif
#define JOIN(a, b, c) a##b##c
#define SATURATE(type) JOIN(convert_, type, _sat)

OUT_T combine(OUT_T old, VALUE_T value)
{
#if METHOD == WRITE_IN_ORDER
    return value;
#elif defined OUT_BFLOAT
#if WIDER
    VALUE_T exact = as_float((uint)old << 16) + value;
#else
    float exact = as_float((uint)old << 16) + as_float((uint)value << 16);
#endif
    /* A double that a float rounds to a tie still knows its side. */
    float sum = (float)exact;
    uint bits = as_uint(sum), up = sum == exact ? bits >> 16 & 1 : fabs(exact) > fabs(sum);
    return (ushort)((isnan(sum) ? bits | 0x400000 : bits + 0x7fff + up) >> 16);
#elif WIDER && OUT_KIND == 0
    return old ? value != (VALUE_T)-1 : value != 0;
#elif WIDER && OUT_KIND <= 2
    VALUE_T sum = (VALUE_T)old + value;
    return isnan(sum) ? 0 : SATURATE(OUT_T)(sum);
#elif WIDER && OUT_BYTES == 2
    ushort sum = 0;
    vstore_half_rte((VALUE_T)vload_half(0, (half *)&old) + value, 0, (half *)&sum);
    return sum;
#elif WIDER && OUT_KIND == 3
    return (OUT_T)((VALUE_T)old + value);
#elif WIDER
    return convert_float2(convert_double2(old) + value);
#elif OUT_KIND == 0
    return old | value;
#elif OUT_KIND <= 2
    return (OUT_T)((ulong)old + (ulong)value);
#elif OUT_BYTES == 2
    ushort sum = 0;
    vstore_half_rte(vload_half(0, (half *)&old) + vload_half(0, (half *)&value), 0, (half *)&sum);
    return sum;
#else
    return old + value;
#endif
}

#if METHOD == ADD_SORTED

#define TILE (2 * LOCAL_SIZE)

/* The end of the run that has this index. With that known, loads do not wait for one another. */
long run_last(global const IN1_T *sorted, long m, long last)
{
    long position = sorted[last], step = 1;
    for (; last + step < m && sorted[last + step] == position; step *= 2)
        last += step;
    for (; step > 0; step >>= 1)
        if (last + step < m && sorted[last + step] == position)
            last += step;
    return last;
}

/* A run is long if it has the starts of two tiles. */
bool run_is_long(long first, long last)
{
    return HAS_TILES && (first + TILE - 1) / TILE < last / TILE;
}

/* `order` is a stable sort of the positions, which `sorted` holds. One work-item adds each run of equal
 * ones, so the order of the additions is that of a plain loop. */
kernel void add_sorted(global OUT_T *out, global const IN1_T *sorted, global const long *order,
                       global const VALUE_T *values, long count, long share, long n, long m,
                       long after, long mask)
{
    FOR_EACH_TASK (task) {
        destination place = destination_of(task, count, n, m, after);
        long first = place.index, position = sorted[first], line = task - first * after;
        if (first > 0 && sorted[first - 1] == position)
            continue;
        long last = run_last(sorted, m, first);
        if (run_is_long(first, last))
            continue;
        OUT_T sum = out[place.line + position * after];
        for (long i = first; i <= last; i++)
            sum = combine(sum, values[(line + order[i] * after) & mask]);
        out[place.line + position * after] = sum;
    }
#if HAS_TILES
    /* Alone, it would wait for each value of a long run, so its group fetches them. The run belongs to
     * the first tile that starts in it. */
    local VALUE_T tile[TILE];
    long tiles = (m - 1) / TILE, groups = (count + share - 1) / share;
    int me = (int)get_local_id(0);
    for (long task = (long)GROUP_ID; task < count / m * tiles; task += groups) {
        long column = task / tiles, start = task % tiles * TILE, position = sorted[start];
        long row = column / after, line = row * m * after + column % after;
        bool owns = sorted[start + TILE] == position && (start == 0 || sorted[start - TILE] != position);
        long first = start, last = owns ? run_last(sorted, m, start) : -1;
        for (long step = TILE / 2; owns && step > 0; step >>= 1)
            if (first >= step && sorted[first - step] == position)
                first -= step;
        global OUT_T *target = out + (row * n + position) * after + column % after;
        OUT_T sum = owns && me == 0 ? *target : (OUT_T)0;
        for (long done = first; done <= last; done += TILE) {
            int length = (int)min((long)TILE, last + 1 - done);
            for (int i = me; i < length; i += LOCAL_SIZE)
                tile[i] = values[(line + order[done + i] * after) & mask];
            barrier(CLK_LOCAL_MEM_FENCE);
            int own = me == 0 ? length : 0;
#pragma unroll 16
            for (int i = 0; i < own; i++)
                sum = combine(sum, tile[i]);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (owns && me == 0)
            *target = sum;
    }
#endif
}

#else

/* A task owns `width` columns of one row, and goes through all the positions. */
kernel void scatter_in_order(global OUT_T *out, global const IN1_T *positions,
                             global const VALUE_T *values, long count, long share, long n, long m,
                             long after, long mask, long width)
{
    long bands = (after + width - 1) / width;
    FOR_EACH_TASK (task) {
        long row = task / bands, first = task % bands * width, columns = min(width, after - first);
        global OUT_T *line = out + row * n * after + first;
        for (long i = 0, value = row * m * after + first; i < m; i++, value += after) {
            global OUT_T *target = line + positions[i] * after;
            target[0] = combine(target[0], values[value & mask]);
            for (long k = 1; k < columns; k++)
                target[k] = combine(target[k], values[(value + k) & mask]);
        }
    }
}

#endif

#elif METHOD == CLAIM

/* Finds the last index with each position, in two launches: one clears the owners that are used. */
kernel void claim_positions(volatile global uint *owners, global const IN1_T *positions, long count,
                            long share, long clear)
{
    FOR_EACH_TASK (task) {
        if (clear)
            atomic_xchg(owners + positions[task], 0U);
        else
            atomic_max(owners + positions[task], (uint)task);
    }
}

#elif METHOD == WRITE_CLAIMED

kernel void write_claimed(global OUT_T *out, global const IN1_T *positions,
                          global const uint *owners, global const OUT_T *values, long count,
                          long share, long n, long m, long after, long mask)
{
    FOR_EACH_TASK (task) {
        destination place = destination_of(task, count, n, m, after);
        long position = positions[place.index];
        if (owners[position] == place.index)
            out[place.line + position * after] = values[task & mask];
    }
}

#else

/* Atomic sums, on parts of 4 or 8 bytes. Adding -0.0 changes no float, not even a zero's sign. */
#define PART_BYTES (OUT_KIND == 4 ? OUT_BYTES / 2 : OUT_BYTES)
#if PART_BYTES == 4
typedef uint bits;
#define AS_BITS as_uint
#else
typedef ulong bits;
#define AS_BITS as_ulong
#endif

#if OUT_KIND <= 2
typedef bits part;
#define NOTHING ((part)0)
#elif PART_BYTES == 4
typedef float part;
#define NOTHING as_float(0x80000000U)
#define AS_PART as_float
#define COMPARE_EXCHANGE atomic_cmpxchg
#else
typedef double part;
#define NOTHING as_double(0x8000000000000000UL)
#define AS_PART as_double
#define COMPARE_EXCHANGE atom_cmpxchg
#endif

#if OUT_KIND > 2
#define ATOMIC_SUM(space, target, value)                                \
    for (bits seen = 0, guess = 1; seen != guess;) {                    \
        guess = seen;                                                   \
        seen = COMPARE_EXCHANGE((volatile space bits *)(target), guess, \
                                AS_BITS(AS_PART(guess) + (value)));     \
    }
#elif PART_BYTES == 4
#define ATOMIC_SUM(space, target, value) atomic_add((volatile space uint *)(target), value)
#else
/* Two halves and a carry need no extension. Nobody reads the sum until the kernel ends. */
#define ATOMIC_SUM(space, target, value)                               \
    do {                                                               \
        volatile space uint *halves = (volatile space uint *)(target); \
        uint low = (uint)(value), old = atomic_add(halves, low);       \
        uint high = (uint)((value) >> 32) + (old + low < old);         \
        if (high)                                                      \
            atomic_add(halves + 1, high);                              \
    } while (0)
#endif

void global_add(global part *target, part value)
{
#if HAS_PTX && OUT_KIND > 2 && PART_BYTES == 8
    __asm__ volatile("red.global.add.f64 [%0], %1;" : : "l"(target), "d"(value) : "memory");
#else
#if HAS_PTX && OUT_KIND > 2
    /* The instruction flushes subnormals, which cannot matter beside a value this large. */
    if (fabs(value) >= 0x1p-100f) {
        __asm__ volatile("red.global.add.f32 [%0], %1;" : : "l"(target), "f"(value) : "memory");
        return;
    }
#endif
    ATOMIC_SUM(global, target, value);
#endif
}

#if METHOD == ADD_ATOMIC

kernel void add_atomic(global part *out, global const IN1_T *positions, global const part *values,
                       long count, long share, long n, long m, long after, long mask)
{
    /* Values for one cell in a row are added here first: contention is worst when data is flat. */
    long cell = -1;
    part sum = NOTHING;
    FOR_EACH_TASK (task) {
        destination place = destination_of(task, count, n, m, after);
        long next = place.line + positions[place.index] * after;
        if (next != cell && cell >= 0)
            global_add(out + cell, sum);
        sum = (next == cell ? sum : NOTHING) + values[task & mask];
        cell = next;
    }
    if (cell >= 0)
        global_add(out + cell, sum);
}

#else

#define LOCAL_BYTES (31 * 1024)

/* For an output of few `cells`: each group sums into local memory, where it keeps `copies` of each
 * cell, a power of two, so that neighbouring work-items do not collide. */
kernel void add_local(global part *out, global const IN1_T *positions, global const part *values,
                      long count, long share, long n, long m, long after, long mask, long cells,
                      long copies)
{
    local part sums[LOCAL_BYTES / PART_BYTES];
    int me = (int)get_local_id(0), spread = (int)copies;
    for (int i = me; i < (int)cells * spread; i += LOCAL_SIZE)
        sums[i] = NOTHING;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_TASK (task) {
        destination place = destination_of(task, count, n, m, after);
        int cell = (int)place.line + (int)positions[place.index] * (int)after;
        part value = values[task & mask];
#if LOCAL_SIZE == 1
        sums[cell * spread] += value;
#else
        ATOMIC_SUM(local, sums + cell * spread + (me & (spread - 1)), value);
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int cell = me; cell < (int)cells; cell += LOCAL_SIZE) {
        part sum = NOTHING;
        for (int copy = 0; copy < spread; copy++)
            sum += sums[cell * spread + copy];
        if (AS_BITS(sum) != AS_BITS(NOTHING))
            global_add(out + cell, sum);
    }
}

#endif
#endif
