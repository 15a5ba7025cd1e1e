/* What the text of one cell is, and the number in it. */
#ifndef TOOLBOX_CSV_CELLS_H
#define TOOLBOX_CSV_CELLS_H

#include <stdbool.h>

typedef enum cell_kind {
    CELL_EMPTY,
    CELL_MISSING, /* NA and the like */
    CELL_NUMBER,  /* with one decimal mark or the other */
    CELL_WORD,    /* a letter comes before any digit, as in a column's name */
    CELL_OTHER,   /* such as a date, 5 kg or #DIV/0!: rather a value than a name */
    CELL_KINDS
} cell_kind;

cell_kind cell_classify(const char *text);

/* A number as strtod takes it in the C locale. */
typedef struct numeral {
    char text[512];
    bool whole;   /* it is digits alone */
    bool grouped; /* the mark that is not the decimal one stood between its thousands */
} numeral;

/* False unless all of the text is a number with that decimal mark. */
bool numeral_parse(const char *text, char decimal, numeral *out);

#endif
