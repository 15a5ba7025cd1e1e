/* The values of numbers as Python writes them. */
#include "jit/lang/lexer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct scanner {
    const char *at, *end;
} scanner;

unsigned digit_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return (unsigned)(digit - '0');
    return (digit | 0x20) >= 'a' && (digit | 0x20) <= 'f' ? (unsigned)((digit | 0x20) - 'a' + 10)
                                                          : 16;
}

/* Takes one character that is in the set. */
static bool scan_one_of(scanner *in, const char *set)
{
    bool found = in->at < in->end && strchr(set, *in->at);
    in->at += found;
    return found;
}

/* Appends digits, which single underscores may separate, and returns their number. */
static size_t scan_digits(scanner *in, unsigned base, text *digits)
{
    for (size_t count = 0;; count++) {
        const char *digit = in->at + (count > 0 && *in->at == '_');
        if (digit >= in->end || digit_value(*digit) >= base)
            return count;
        text_append(digits, digit, 1);
        in->at = digit + 1;
    }
}

static const char *integer_from(const text *digits, unsigned base, lz_operand *number)
{
    errno = 0;
    uint64_t total = strtoull(text_string(digits), NULL, (int)base);
    if (errno == ERANGE)
        return "does not fit in 64 bits: add '.0' to make it a float";
    if (base == 10 && total > 0 && text_string(digits)[0] == '0')
        return "starts with a zero, which Python does not allow: write 0o for octal";
    *number = total > INT64_MAX ? lz_operand_uint(total) : lz_operand_int((int64_t)total);
    return NULL;
}

/* Reads what follows the 'e', saturating far beyond the range of a double. */
static bool scan_exponent(scanner *in, text *scratch, long long *exponent)
{
    const uint64_t ample = (uint64_t)SOURCE_MAX_BYTES * 4;
    bool negative = *in->at == '-';
    scan_one_of(in, "+-");
    size_t start = scratch->length;
    if (scan_digits(in, 10, scratch) == 0 || scratch->failed)
        return false;
    uint64_t size = strtoull(scratch->bytes + start, NULL, 10);
    if (size > ample)
        size = ample;
    scratch->length = start;
    *exponent = negative ? -(long long)size : (long long)size;
    return true;
}

/* Returns a complaint, or NULL. */
static const char *scan_number(scanner *in, text *digits, lz_operand *number)
{
    const char *const malformed = "is not a number";
    char prefix = (char)(in->at[0] == '0' && in->end - in->at > 1 ? in->at[1] | 0x20 : 0);
    unsigned base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    if (base != 10) {
        in->at += 2;
        scan_one_of(in, "_");
        bool whole = scan_digits(in, base, digits) > 0 && in->at == in->end;
        return whole ? integer_from(digits, base, number) : malformed;
    }
    scan_digits(in, 10, digits);
    if (in->at == in->end)
        return integer_from(digits, base, number);
    size_t decimals = scan_one_of(in, ".") ? scan_digits(in, 10, digits) : 0;
    long long exponent = 0;
    if (scan_one_of(in, "eE") && !scan_exponent(in, digits, &exponent))
        return malformed;
    bool imaginary = scan_one_of(in, "jJ");
    if (in->at != in->end)
        return in->at + 1 == in->end && *in->at == 'f'
                   ? "is not a number: plain numbers take the array's type, and need no 'f'"
                   : malformed;
    /* Without a decimal point, strtod reads the same in every locale. */
    text_print(digits, "e%lld", exponent - (long long)decimals);
    double size = strtod(text_string(digits), NULL);
    *number = imaginary ? lz_operand_complex(0, size) : lz_operand_float(size);
    return NULL;
}

bool lexer_number(const lexer *self, const token *literal, lz_operand *number)
{
    const char *start = self->bytes + literal->where.offset;
    scanner in = {start, start + literal->length};
    text digits = {0};
    const char *complaint = scan_number(&in, &digits, number);
    bool exhausted = digits.failed;
    text_free(&digits);
    if (exhausted)
        return report_memory(self->report);
    return !complaint || report_at(self->report, LZ_ERROR_PROGRAM, literal->where, "'%.*s' %s",
                                   (int)literal->length, start, complaint);
}

bool literal_read(span characters, lz_operand *number)
{
    scanner in = {characters.bytes, characters.bytes + characters.length};
    text digits = {0};
    bool sound = !scan_number(&in, &digits, number) && !digits.failed;
    text_free(&digits);
    return sound;
}
