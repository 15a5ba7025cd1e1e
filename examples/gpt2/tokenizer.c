#include "tokenizer.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

#define END_OF_TEXT "<|endoftext|>"

/* No token spans two of these: a contraction, a run of one class with the space before it, or white
 * space. */
static const char word_pattern[] = "'(?:[stmd]|re|ve|ll)| ?(?:\\p{L}+|\\p{N}+|[^\\s\\p{L}\\p{N}]+)"
                                   "|\\s+(?!\\S)|\\s+";

/* ---- Bytes ----
 *
 * The file spells a byte as the character of that number if that is visible. The other bytes get
 * the characters from 256 on, in order. */

static int byte_character(int byte)
{
    if (byte <= ' ')
        return 256 + byte;
    if (byte >= 0x7f && byte <= 0xa0)
        return 256 + 33 + byte - 0x7f;
    return byte == 0xad ? 256 + 67 : byte;
}

/* In UTF-8. Returns its end. */
static char *byte_spell(char *to, unsigned char byte)
{
    int character = byte_character(byte);
    if (character >= 0x80)
        *to++ = (char)(0xc0 | character >> 6);
    *to++ = (char)(character >= 0x80 ? 0x80 | (character & 0x3f) : character);
    return to;
}

void tokenizer_print(const tokenizer *t, int32_t token, FILE *stream)
{
    const char *at = (size_t)token < t->count ? t->spellings[token] : NULL;
    while (at && *at != '\0') {
        int character = (unsigned char)*at++, byte = 0;
        if (character >= 0x80 && *at != '\0')
            character = (character & 0x1f) << 6 | (*at++ & 0x3f);
        while (byte < 255 && byte_character(byte) != character)
            byte++;
        putc(byte, stream);
    }
}

/* ---- Encoding ---- */

static int64_t number_of(const json_t *table, const char *key, size_t length)
{
    const json_t *found = json_object_getn(table, key, length);
    return json_is_integer(found) ? json_integer_value(found) : -1;
}

/* The pieces of a word stand with a space after each, so that two in a row spell their merge. This
 * joins the pair that was learnt first, and returns whether there was any. */
static bool pieces_merge(const tokenizer *t, char *pieces)
{
    char *best = NULL;
    int64_t best_rank = INT64_MAX;
    for (char *left = pieces, *gap = strchr(left, ' '); gap[1] != '\0';) {
        char *end = strchr(gap + 1, ' ');
        int64_t rank = number_of(t->ranks, left, (size_t)(end - left));
        if (rank >= 0 && rank < best_rank) {
            best = gap;
            best_rank = rank;
        }
        left = gap + 1;
        gap = end;
    }
    if (best)
        memmove(best, best + 1, strlen(best));
    return best != NULL;
}

/* Returns the end of the tokens, or NULL. */
static int32_t *word_encode(const tokenizer *t, const char *word, size_t length, int32_t *tokens)
{
    char *pieces = calloc(3 * length + 1, 1), *end = pieces;
    if (!pieces)
        return NULL;
    for (size_t i = 0; i < length; i++) {
        end = byte_spell(end, (unsigned char)word[i]);
        *end++ = ' ';
    }
    while (pieces_merge(t, pieces))
        continue;
    for (const char *piece = pieces; tokens && *piece != '\0'; piece += length + 1) {
        length = strcspn(piece, " ");
        *tokens = (int32_t)number_of(t->numbers, piece, length);
        tokens = *tokens >= 0 ? tokens + 1 : NULL;
    }
    free(pieces);
    return tokens;
}

int tokenizer_encode(const tokenizer *t, const char *text, int32_t *tokens)
{
    int error;
    size_t offset;
    pcre2_code *pattern =
        pcre2_compile((PCRE2_SPTR)word_pattern, PCRE2_ZERO_TERMINATED,
                      PCRE2_UTF | PCRE2_UCP | PCRE2_ANCHORED, &error, &offset, NULL);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    int32_t *end = tokens,
            special = (int32_t)number_of(t->numbers, END_OF_TEXT, strlen(END_OF_TEXT));
    for (size_t length = 0; end && *text != '\0'; text += length) {
        const char *stop = special >= 0 ? strstr(text, END_OF_TEXT) : NULL;
        size_t before = stop ? (size_t)(stop - text) : strlen(text);
        if (before == 0) {
            length = strlen(END_OF_TEXT);
            *end++ = special;
        } else if (pcre2_match(pattern, (PCRE2_SPTR)text, before, 0, 0, match, NULL) > 0) {
            length = pcre2_get_ovector_pointer(match)[1];
            end = word_encode(t, text, length, end);
        } else {
            end = NULL;
        }
    }
    pcre2_match_data_free(match);
    pcre2_code_free(pattern);
    if (!end)
        fputs("the prompt is not UTF-8, or has a byte that the tokenizer lacks\n", stderr);
    return end ? (int)(end - tokens) : -1;
}

/* ---- Loading ---- */

/* A merge is "left right", or in newer files a list of the two. */
static bool merge_add(tokenizer *t, json_t *merge, size_t rank)
{
    const char *left, *right;
    json_t *key = json_unpack(merge, "[ss]", &left, &right) == 0
                      ? json_sprintf("%s %s", left, right)
                      : json_incref(merge);
    json_t *value = json_integer((json_int_t)rank);
    bool added = json_object_set_new(t->ranks, json_string_value(key), value) == 0;
    json_decref(key);
    return added;
}

bool tokenizer_load(tokenizer *t, const char *path)
{
    json_error_t error;
    json_t *merges = NULL;
    *t = (tokenizer){.file = json_load_file(path, 0, &error), .ranks = json_object()};
    if (!t->file || json_unpack_ex(t->file, &error, 0, "{s:{s:o, s:o}}", "model", "vocab",
                                   &t->numbers, "merges", &merges) != 0) {
        fprintf(stderr, "%s: %s\n", path, error.text);
        return false;
    }
    t->count = json_object_size(t->numbers);
    t->spellings = calloc(t->count + 1, sizeof *t->spellings);
    bool sound = t->spellings != NULL;
    for (void *at = json_object_iter(t->numbers); sound && at;
         at = json_object_iter_next(t->numbers, at)) {
        size_t number = (size_t)json_integer_value(json_object_iter_value(at));
        sound = number < t->count;
        if (sound)
            t->spellings[number] = json_object_iter_key(at);
    }
    for (size_t rank = 0; sound && rank < json_array_size(merges); rank++)
        sound = merge_add(t, json_array_get(merges, rank), rank);
    if (!sound)
        fprintf(stderr, "%s: the vocabulary or the merges are damaged\n", path);
    return sound;
}

void tokenizer_free(tokenizer *t)
{
    json_decref(t->file);
    json_decref(t->ranks);
    free(t->spellings);
}
