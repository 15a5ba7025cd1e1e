/* GPT-2's byte-pair encoding, from a tokenizer.json. What fails prints why. */
#ifndef GPT2_TOKENIZER_H
#define GPT2_TOKENIZER_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct tokenizer {
    json_t *file;
    json_t *numbers; /* of the tokens, by their spellings */
    json_t *ranks;   /* of the merges, by "left right" */
    const char **spellings;
    size_t count;
} tokenizer;

/* It must be freed either way. */
bool tokenizer_load(tokenizer *t, const char *path);
void tokenizer_free(tokenizer *t);

/* `tokens` needs room for as many as the text has bytes. Returns how many there are, or -1. */
int tokenizer_encode(const tokenizer *t, const char *text, int32_t *tokens);

/* A token may be a part of a character. */
void tokenizer_print(const tokenizer *t, int32_t token, FILE *stream);

#endif
