/* The merge sort, and searching.
 *
 * The first stage leaves each row as sorted runs of records; merges then halve their number until
 * one is left. Every stage cuts its runs to `keep` records, which is all that top-k needs. */

#define STAGE_RUNS 0
#define STAGE_SPLIT 1
#define STAGE_MERGE 2
#define STAGE_SEARCH 3
#define STAGE_VALUES 4

/* ---- Merging ---- */

/* Two neighbouring runs of a row, and their merge. */
typedef struct {
    long left, left_count, right_count; /* the right run follows the left one */
    long target, target_count;
} run_pair;

/* Pairs are numbered through all the rows. */
run_pair pair_at(long pair, long length, long run, long keep, long out_length)
{
    long pairs = (length + 2 * run - 1) / (2 * run), row = pair / pairs;
    long in_row = pair - row * pairs, count = min(2 * run, length - in_row * 2 * run);
    run_pair runs;
    runs.left = row * length + in_row * 2 * run;
    runs.left_count = min(count, run);
    runs.right_count = count - runs.left_count;
    runs.target = row * out_length + in_row * min(2 * run, keep);
    runs.target_count = min(count, keep);
    return runs;
}

/* How many of the first `taken` records of a merge come from the left run. */
long merge_split(global const record *records, run_pair runs, long taken)
{
    global const record *left = records + runs.left, *right = left + runs.left_count;
    long low = max(taken - runs.right_count, 0L), high = min(taken, runs.left_count);
    while (low < high) {
        long middle = (low + high) >> 1;
        if (precedes(left[middle], right[taken - 1 - middle]))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#if STAGE == STAGE_SEARCH

/* `side` is the position given to each value: before every element's, or after. */
kernel void search_sorted(global long *out, global const part *sorted, global const part *values,
                          long count, long share, long length, long side)
{
    long first = (long)GROUP_ID * share, end = min(first + share, count);
    for (long i = first + (long)get_local_id(0); i < end; i += LOCAL_SIZE) {
        record value = record_of(values, i, 0, (ulong)side);
        long low = 0;
        for (long left = length; left > 1; left -= left >> 1) {
            long middle = low + (left >> 1);
            low = precedes(record_of(sorted, middle, 0, 0), value) ? middle : low;
        }
        out[i] = low + precedes(record_of(sorted, low, 0, 0), value);
    }
}

#elif STAGE == STAGE_VALUES

/* Turns the keys of real elements back into them, which spares a scattered read for each. Only
 * zeros and NaNs, whose keys do not tell all their bits, are fetched. */
kernel void decode_keys(global part *out, global const part *elements, global const record *records,
                        long count, long share, long length, long flip)
{
    long first = (long)GROUP_ID * share, end = min(first + share, count);
    for (long i = first + (long)get_local_id(0); i < end; i += LOCAL_SIZE) {
#if WORDS == 1
        ulong k = (part)((records[i] >> 32) ^ flip), position = (uint)records[i];
#else
        ulong k = (part)(records[i].x ^ flip), position = records[i].y;
#endif
        if (KIND == 3 && (k == SIGN_BIT || k == LAST_KEY))
            out[i] = elements[i - i % length + (long)position];
        else
            out[i] = key_part((key)k);
    }
}

#elif LOCAL_SIZE == 1 && STAGE == STAGE_RUNS

#define INSERTION_LIMIT 48

/* A record's place is the number that precede it. For a few, that beats mispredicted branches. */
void rank_sort(global record *out, global const input *inputs, long row, long first, int count,
               long keep, ulong flip)
{
    record items[INSERTION_LIMIT];
    for (int i = 0; i < count; i++)
        items[i] = record_of(inputs, row + first + i, flip, (ulong)(first + i));
    for (int i = 0; i < count; i++) {
        long rank = 0;
        for (int j = 0; j < count; j++)
            rank += precedes(items[j], items[i]);
        if (rank < keep)
            out[rank] = items[i];
    }
}

/* Leaves the least `keep` records in order. Once it is full, most elements cost one comparison. */
void insertion_sort(global record *out, global const input *inputs, long row, long first,
                    long count, long keep, ulong flip)
{
    for (long i = 0; i < count; i++) {
        record next = record_of(inputs, row + first + i, flip, (ulong)(first + i));
        if (i >= keep && !precedes(next, out[keep - 1]))
            continue;
        long hole = min(i, keep - 1);
        for (; hole > 0 && precedes(next, out[hole - 1]); hole--)
            out[hole] = out[hole - 1];
        out[hole] = next;
    }
}

/* Moves the records to their buckets, whose sizes are in `places`. */
void radix_pass(global record *to, global const record *from, long count, int digit, uint *places)
{
    for (uint bucket = 0, start = 0; bucket < 256; bucket++) {
        uint size = places[bucket];
        places[bucket] = start;
        start += size;
    }
    for (long i = 0; i < count; i++) {
        record item = from[i];
        to[places[record_digit(item, digit)]++] = item;
    }
}

/* `scratch` has room for twice the count. */
void radix_sort(global record *out, global record *scratch, global const input *inputs, long row,
                long first, long count, long keep, ulong flip)
{
    uint sizes[DIGITS][256];
    for (int digit = 0; digit < DIGITS; digit++)
        for (int bucket = 0; bucket < 256; bucket++)
            sizes[digit][bucket] = 0;
    for (long i = 0; i < count; i++) {
        record item = record_of(inputs, row + first + i, flip, (ulong)(first + i));
        scratch[i] = item;
#pragma unroll
        for (int digit = 0; digit < DIGITS; digit++)
            sizes[digit][record_digit(item, digit)]++;
    }
    global record *from = scratch;
    for (int digit = 0; digit < DIGITS; digit++) {
        if (sizes[digit][record_digit(from[0], digit)] == count)
            continue;
        global record *to = from == scratch ? scratch + count : scratch;
        if (digit == DIGITS - 1 && keep >= count)
            to = out;
        radix_pass(to, from, count, digit, sizes[digit]);
        from = to;
    }
    if (from != out)
        for (long i = 0; i < min(count, keep); i++)
            out[i] = from[i];
}

/* Sorts runs of `span` elements. Each group has two spans of scratch after the rows of `out`. */
kernel void sort_runs(global record *out, global const input *inputs, long rows, long length,
                      long span, long keep, long out_length, long flip)
{
    long runs = (length + span - 1) / span, group = (long)GROUP_ID;
    long share = (rows * runs + (long)get_num_groups(0) - 1) / (long)get_num_groups(0);
    long row = group * share / runs, run = group * share % runs;
    for (long done = 0; done < share && row < rows; done++) {
        long first = run * span, count = min(span, length - first);
        global record *target = out + row * out_length + run * min(span, keep);
        if (count <= INSERTION_LIMIT)
            rank_sort(target, inputs, row * length, first, (int)count, keep, (ulong)flip);
        else if (keep <= INSERTION_LIMIT)
            insertion_sort(target, inputs, row * length, first, count, keep, (ulong)flip);
        else
            radix_sort(target, out + rows * out_length + group * 2 * span, inputs, row * length,
                       first, count, keep, (ulong)flip);
        if (++run == runs) {
            run = 0;
            row++;
        }
    }
}

#elif LOCAL_SIZE == 1 && STAGE == STAGE_MERGE

/* Each group writes one of the `pieces` parts of one merge. */
kernel void merge_runs(global record *out, global const record *records,
                       long length, long run, long keep, long out_length, long pieces)
{
    long group = (long)GROUP_ID;
    run_pair runs = pair_at(group / pieces, length, run, keep, out_length);
    long share = (runs.target_count + pieces - 1) / pieces;
    long at = min(group % pieces * share, runs.target_count);
    long end = min(at + share, runs.target_count), split = merge_split(records, runs, at);
    global const record *left = records + runs.left, *right = left + runs.left_count;
    global record *target = out + runs.target;
    long i = split, j = at - split;
    for (; at < end && i < runs.left_count && j < runs.right_count; at++) {
        record a = left[i], b = right[j];
        int from_left = precedes(a, b);
        target[at] = from_left ? a : b;
        i += from_left;
        j += 1 - from_left;
    }
    for (; at < end; at++)
        target[at] = i < runs.left_count ? left[i++] : right[j++];
}

#else

/* A group holds a tile in local memory, and each work-item ITEMS neighbours of it in registers. A
 * gap after each work-item's slots puts them in different banks. */
#define ITEMS 8
#define TILE (ITEMS * LOCAL_SIZE)
#define SLOT(i) ((i) + (i) / ITEMS)

/* Records `skip` to `skip` + ITEMS - 1 of the merge of the tile's [left, right) and [right, end).
 */
void merge_items(record *items, local const record *tile, uint left, uint right, uint end,
                 uint skip)
{
    uint low = skip - min(skip, end - right), high = min(skip, right - left);
    while (low < high) {
        uint middle = (low + high) >> 1;
        if (precedes(tile[SLOT(left + middle)], tile[SLOT(right + skip - 1 - middle)]))
            low = middle + 1;
        else
            high = middle;
    }
    uint i = left + low, j = right + skip - low;
    record a = i < right ? tile[SLOT(i)] : PADDING, b = j < end ? tile[SLOT(j)] : PADDING;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        int from_left = precedes(a, b);
        items[k] = from_left ? a : b;
        uint next = from_left ? ++i : ++j;
        record loaded = next < (from_left ? right : end) ? tile[SLOT(next)] : PADDING;
        a = from_left ? loaded : a;
        b = from_left ? b : loaded;
    }
}

void tile_store(local record *tile, const record *items)
{
#pragma unroll
    for (uint k = 0; k < ITEMS; k++)
        tile[(uint)get_local_id(0) * (ITEMS + 1) + k] = items[k];
}

#if STAGE == STAGE_SPLIT

/* For each merge, where each of its `pieces` tiles starts in the left run, and where the last ends.
 * These searches are all latency, so they run side by side here and not in front of each tile. */
kernel void split_runs(global long *out, global const record *records, long count, long share,
                       long length, long run, long keep, long pieces, long tile)
{
    long first = (long)GROUP_ID * share, end = min(first + share, count);
    for (long i = first + (long)get_local_id(0); i < end; i += LOCAL_SIZE) {
        run_pair runs = pair_at(i / (pieces + 1), length, run, keep, 0);
        out[i] = merge_split(records, runs, min(i % (pieces + 1) * tile, runs.target_count));
    }
}

#elif STAGE == STAGE_MERGE

kernel void merge_runs(global record *out, global const record *records, global const long *splits,
                       long length, long run, long keep, long out_length, long pieces)
{
    local record tile[SLOT(TILE)];
    uint me = (uint)get_local_id(0);
    long group = (long)GROUP_ID, pair = group / pieces;
    run_pair runs = pair_at(pair, length, run, keep, out_length);
    long first = min((group - pair * pieces) * TILE, runs.target_count);
    long split = splits[group + pair];
    uint count = (uint)min(runs.target_count - first, (long)TILE);
    uint left_count = (uint)(splits[group + pair + 1] - split);
    long left = runs.left + split, right = runs.left + runs.left_count + first - split;

    record items[ITEMS];
#pragma unroll
    for (uint k = 0; k < ITEMS; k++) {
        uint i = k * LOCAL_SIZE + me;
        items[k] =
            i < count ? records[i < left_count ? left + i : right + (i - left_count)] : PADDING;
    }
#pragma unroll
    for (uint k = 0; k < ITEMS; k++)
        tile[SLOT(k * LOCAL_SIZE + me)] = items[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    merge_items(items, tile, 0, left_count, count, min(me * ITEMS, count));
    barrier(CLK_LOCAL_MEM_FENCE);
    tile_store(tile, items);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < ITEMS; k++) {
        uint i = k * LOCAL_SIZE + me;
        if (i < count)
            out[runs.target + first + i] = tile[SLOT(i)];
    }
}

#else

void items_order(record *items, int i, int j)
{
    record a = items[i], b = items[j];
    int swap = precedes(b, a);
    items[i] = swap ? b : a;
    items[j] = swap ? a : b;
}

/* Batcher's odd-even merge network, stopped once it has sorted runs of `span`. */
void items_sort(record *items, uint span)
{
#define ORDER(i, j) items_order(items, i, j)
    if (span >= 2)
        ORDER(0, 1), ORDER(2, 3), ORDER(4, 5), ORDER(6, 7);
    if (span >= 4)
        ORDER(0, 2), ORDER(1, 3), ORDER(4, 6), ORDER(5, 7), ORDER(1, 2), ORDER(5, 6);
    if (span >= 8) {
        ORDER(0, 4), ORDER(1, 5), ORDER(2, 6), ORDER(3, 7);
        ORDER(2, 4), ORDER(3, 5), ORDER(1, 2), ORDER(3, 4), ORDER(5, 6);
    }
}

/* Sorts runs of `span`, a power of two. A tile is one run of a long row, or several short rows. */
kernel void sort_runs(global record *out, global const input *inputs, long rows, long length,
                      long span, long keep, long out_length, long flip)
{
    local record tile[SLOT(TILE)];
    uint me = (uint)get_local_id(0), width = (uint)span, shift = 31 - clz(width);
    long group = (long)GROUP_ID, runs = (length + TILE - 1) / TILE;
    long first_row = group / runs * (TILE >> shift), run = group % runs;

#pragma unroll
    for (uint k = 0; k < ITEMS; k++) {
        uint i = k * LOCAL_SIZE + me;
        long row = first_row + (i >> shift), at = run * TILE + (i & (width - 1));
        tile[SLOT(i)] =
            row < rows && at < length ? record_of(inputs, row * length + at, flip, at) : PADDING;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    record items[ITEMS];
#pragma unroll
    for (uint k = 0; k < ITEMS; k++)
        items[k] = tile[me * (ITEMS + 1) + k];
    items_sort(items, width);
    tile_store(tile, items);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint sorted = ITEMS; sorted < width; sorted *= 2) {
        uint left = me * ITEMS & ~(2 * sorted - 1);
        merge_items(items, tile, left, left + sorted, left + 2 * sorted, me * ITEMS - left);
        barrier(CLK_LOCAL_MEM_FENCE);
        tile_store(tile, items);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    long count = min(keep, length - run * TILE), target = run * min(span, keep);
#pragma unroll
    for (uint k = 0; k < ITEMS; k++) {
        uint i = k * LOCAL_SIZE + me, at = i & (width - 1);
        long row = first_row + (i >> shift);
        if (row < rows && at < count)
            out[row * out_length + target + at] = tile[SLOT(i)];
    }
}

#endif
#endif
