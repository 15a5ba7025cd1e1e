/* A mutator for text. Changing bytes at random mostly gives mistakes of syntax, so this swaps a
 * token or a bracketed group for one of its kind from an earlier input. */
#include "tests/fuzz/fuzzer.h"

#include <ctype.h>

typedef enum piece_kind {
    NUMBER,
    FUNCTION,
    TYPE,
    NAME,
    KEYWORD,
    STRING,
    OPERATOR,
    ARGUMENTS,
    SUBSCRIPT,
    TERM, /* a name with the brackets after it */
    KIND_COUNT
} piece_kind;

enum {
    POOL_SIZE = 1024,
    LONGEST_PIECE = 120
};

typedef struct piece {
    piece_kind kind;
    size_t start, end;
} piece;

static struct {
    char texts[POOL_SIZE][LONGEST_PIECE + 1];
    size_t count;
} pools[KIND_COUNT];

static const char *const edges[] = {"0",
                                    "1",
                                    "-1",
                                    "2",
                                    "3",
                                    "-2",
                                    "7",
                                    "8",
                                    "9",
                                    "17",
                                    "64",
                                    "255",
                                    "1025",
                                    "65536",
                                    "1000003",
                                    "2147483647",
                                    "2147483648",
                                    "-2147483648",
                                    "4294967296",
                                    "1099511627776",
                                    "72057594037927936",
                                    "4611686018427387904",
                                    "9223372036854775807",
                                    "-9223372036854775808",
                                    "18446744073709551615",
                                    "0.5",
                                    "1e308",
                                    "-1e308",
                                    "1e-320",
                                    "1e999",
                                    "nan",
                                    "1j",
                                    "None",
                                    "True",
                                    "[]",
                                    "(1, 0)"};

static size_t random_below(unsigned *state, size_t limit)
{
    return (size_t)rand_r(state) % limit;
}

static bool is_in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

static size_t group_end(const char *text, size_t at)
{
    int depth = 0;
    do
        depth += (text[at] == '(' || text[at] == '[') - (text[at] == ')' || text[at] == ']');
    while (text[at] && text[++at] && depth > 0);
    return at;
}

static piece word_at(const char *text, size_t at, bool with_brackets)
{
    piece found = {NAME, at, at};
    while (found.start > 0 && is_in_word(text[found.start - 1]))
        found.start--;
    while (is_in_word(text[found.end]))
        found.end++;
    char next = text[found.end];
    if (isdigit((unsigned char)text[found.start]))
        found.kind = NUMBER;
    else if (next == '=')
        found.kind = KEYWORD;
    else if (found.end - found.start > 3 && isdigit((unsigned char)text[found.end - 1]))
        found.kind = TYPE;
    else if (with_brackets)
        found.kind = TERM;
    else if (next == '(')
        found.kind = FUNCTION;
    if (found.kind == TERM && (next == '(' || next == '['))
        found.end = group_end(text, found.end);
    return found;
}

static piece piece_pick(const char *text, size_t size, unsigned *state)
{
    size_t at = random_below(state, size);
    at += strspn(text + at, " \n,:;=)]");
    if (is_in_word(text[at]))
        return word_at(text, at, random_below(state, 3) == 0);
    if (text[at] == '(' || text[at] == '[')
        return (piece){text[at] == '(' ? ARGUMENTS : SUBSCRIPT, at, group_end(text, at)};
    const char *closing = text[at] == '"' || text[at] == '\'' ? strchr(text + at + 1, text[at]) : 0;
    if (closing)
        return (piece){STRING, at, (size_t)(closing + 1 - text)};
    return (piece){OPERATOR, at, at + strspn(text + at, "+-*/%&|^<>@")};
}

static void piece_remember(const char *text, piece found, unsigned *state)
{
    size_t length = found.end - found.start, *count = &pools[found.kind].count;
    size_t slot = *count < POOL_SIZE ? *count : random_below(state, POOL_SIZE);
    if (length == 0 || length > LONGEST_PIECE)
        return;
    *count += *count < POOL_SIZE;
    snprintf(pools[found.kind].texts[slot], length + 1, "%.*s", (int)length, text + found.start);
}

/* NULL if there is none yet. */
static const char *substitute_pick(piece_kind kind, unsigned *state)
{
    if (kind == NUMBER && random_below(state, 4) > 0)
        return edges[random_below(state, sizeof edges / sizeof *edges)];
    size_t count = pools[kind].count;
    return count > 0 ? pools[kind].texts[random_below(state, count)] : NULL;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    if (size == 0 || random_below(&seed, 4) == 0)
        return LLVMFuzzerMutate(data, size, room);
    char *text = input_copy(data, size);
    piece_remember(text, piece_pick(text, size, &seed), &seed);
    piece old = piece_pick(text, size, &seed);
    free(text);
    const char *substitute = substitute_pick(old.kind, &seed);
    size_t length = substitute ? strlen(substitute) : 0, rest = size - old.end;
    if (!substitute || old.start == old.end || old.start + length + rest > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + old.start + length, data + old.end, rest);
    memcpy(data + old.start, substitute, length); /* NOLINT: the input has no terminator */
    return old.start + length + rest;
}
