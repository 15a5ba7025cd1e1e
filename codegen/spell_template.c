#include "codegen/spell_template.h"

#include "jit/base/list.h"

#include <stdio.h>
#include <string.h>

extern const char cl_integer[], cl_real[], cl_complex_arithmetic[], cl_complex_functions[],
    cl_nvidia_float[], cl_own_float[], cl_own_double[];

/* Built-ins with a native_ form, for float in fast mode. */
static const char native_functions[] = "cos exp exp2 log log10 log2 rsqrt sin sqrt tan";

/* Built-ins whose last bits are the driver's choice, which may differ with the vector's width. */
static const char approximate_unary[] =
    "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp "
    "exp2 expm1 lgamma log log10 log1p log2 rsqrt sin sinh tan tanh tgamma";
static const char approximate_binary[] = "atan2 hypot pow";

/* PoCL 3.1 gets these wrong in a vector's small lanes if another lane is large. */
static const char unsound_on_vectors[] = "cos sin tan";

enum {
    NAME_SIZE = 64,    /* holds any name in a template, after expansion */
    BUILT_IN_LANES = 8 /* of the vectors that a CPU gives to an approximate built-in */
};

/* ---- Types ---- */

#define WIDTHS(name)                                  \
    {                                                 \
        name, name "2", name "4", name "8", name "16" \
    }
static const char *const type_names[LZ_FLOAT64 + 1][5] = {
    [LZ_INT8] = WIDTHS("char"),     [LZ_INT16] = WIDTHS("short"),  [LZ_INT32] = WIDTHS("int"),
    [LZ_INT64] = WIDTHS("long"),    [LZ_UINT8] = WIDTHS("uchar"),  [LZ_UINT16] = WIDTHS("ushort"),
    [LZ_UINT32] = WIDTHS("uint"),   [LZ_UINT64] = WIDTHS("ulong"), [LZ_FLOAT32] = WIDTHS("float"),
    [LZ_FLOAT64] = WIDTHS("double")};

vector_type vector_type_of(lz_dtype dtype, int width)
{
    lz_dtype element = dtype == LZ_BOOL ? LZ_UINT8 : dtype_computed(dtype_real(dtype));
    return (vector_type){element, dtype_is_complex(dtype) ? 2 * width : width};
}

const char *vector_type_name(vector_type type)
{
    int lanes = type.lanes;
    return type_names[type.element][(lanes > 1) + (lanes > 2) + (lanes > 4) + (lanes > 8)];
}

static bool vector_type_named(const char *name, vector_type *type)
{
    for (int element = LZ_INT8; element <= LZ_FLOAT64; element++) {
        for (int step = 0; step < 5; step++) {
            if (type_names[element][step] && strcmp(type_names[element][step], name) == 0) {
                *type = (vector_type){(lz_dtype)element, 1 << step};
                return true;
            }
        }
    }
    return false;
}

static const char *type_name(lz_dtype element, int lanes)
{
    return vector_type_name((vector_type){element, lanes});
}

/* What a word stands for; NULL if it is not a placeholder. */
static const char *placeholder_value(const char *word, size_t length, vector_type type)
{
    static const lz_dtype signed_types[] = {LZ_INT8, LZ_INT16, LZ_INT32, LZ_INT64};
    static const lz_dtype unsigned_types[] = {LZ_UINT8, LZ_UINT16, LZ_UINT32, LZ_UINT64};
    static const char *const bits[] = {"8", "16", "32", "64"};
    if (word[0] < 'A' || word[0] > 'Z')
        return NULL;
    size_t size = lz_dtype_size(type.element);
    int rank = (size > 1) + (size > 2) + (size > 4), lanes = type.lanes;
    const char *const values[][2] = {
        {"TYPE", vector_type_name(type)},
        {"ELEMENT", type_name(type.element, 1)},
        {"PAIR", type_name(type.element, 2)},
        {"SIGNED", type_name(signed_types[rank], lanes)},
        {"UNSIGNED", type_name(unsigned_types[rank], lanes)},
        {"WIDE", lanes == 1 && size < 4 ? "uint" : type_name(unsigned_types[rank], lanes)},
        {"MASK", lanes == 1 ? "int" : type_name(signed_types[rank], lanes)},
        {"WORDS", type_name(LZ_UINT32, lanes)},
        {"PART", type_name(type.element, lanes / 2)},
        {"PARTMASK", lanes == 2 ? "int" : type_name(signed_types[rank], lanes / 2)},
        {"LONGS", type_name(LZ_INT64, lanes)},
        {"PARTLONGS", type_name(LZ_INT64, lanes / 2)},
        {"TWICE", type_name(type.element, lanes * 2)},
        {"BITS", bits[rank]},
        {"REAL", type.element == LZ_FLOAT64 ? "DBL" : "FLT"},
        {"ANY", lanes == 1 ? "" : "any"},
        {"INLINE", "inline __attribute__((always_inline))"},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (strlen(values[i][0]) == length && memcmp(values[i][0], word, length) == 0)
            return values[i][1];
    return NULL;
}

/* ---- Finding templates ---- */

typedef struct function_template {
    const char *start, *end; /* with its comment; NULL if there is none */
    int arity;
    int lanes; /* of the one type that it is written for, or 0 if it takes any */
} function_template;

static bool template_find_in(const char *file, const char *head, function_template *found)
{
    for (const char *at = strstr(file, head); at; at = strstr(at + 1, head)) {
        const char *line = at;
        while (line > file && line[-1] != '\n')
            line--;
        if (strncmp(line, "static ", strlen("static ")) != 0)
            continue;
        while (line > file + 1 && !(line[-1] == '\n' && line[-2] == '\n'))
            line--;
        *found = (function_template){line, strstr(at, "\n}\n") + strlen("\n}\n"), 1, 0};
        for (; *at != ')'; at++)
            found->arity += *at == ',';
        return true;
    }
    return false;
}

static function_template template_find(const speller *s, const char *name, vector_type type)
{
    static const char *const suffixes[] = {"TYPE", "ELEMENT", "PAIR"}; /* by lanes */
    const char *floats = s->inline_ptx ? cl_nvidia_float
                         : s->gpu_form ? ""
                                       : cl_own_float,
               *doubles = s->inline_ptx ? "" : cl_own_double;
    const char *const files[] = {type.element == LZ_FLOAT64 ? doubles : floats, cl_integer, cl_real,
                                 cl_complex_arithmetic, cl_complex_functions};
    function_template found = {0};
    for (int lanes = 0; lanes <= 2; lanes++) {
        char head[2 * NAME_SIZE];
        (void)snprintf(head, sizeof head, " lz_%s_%s(", name, suffixes[lanes]);
        for (size_t i = 0; i < COUNT_OF(files); i++) {
            if (template_find_in(files[i], head, &found)) {
                found.lanes = lanes;
                return found;
            }
        }
    }
    return found;
}

/* ---- Defining functions ---- */

static void source_expand(speller *s, text *out, const char *at, const char *end, vector_type type,
                          const char *const *operands);
static void function_refer(speller *s, text *out, const char *name, vector_type type);

/* A function that calls its namesake of another width: on each group of that many lanes, or on its
 * own lanes repeated. */
static void function_write_adapted(speller *s, text *out, const char *name, vector_type type,
                                   const function_template *each)
{
    const char *whole = vector_type_name(type);
    vector_type called = {type.element, each->lanes};
    bool widens = called.lanes > type.lanes;
    text_print(out, "static %s lz_%s_%s(", whole, name, whole);
    for (int i = 0; i < each->arity; i++)
        text_print(out, "%s%s %c", i ? ", " : "", whole, 'a' + i);
    text_print(out, ")\n{\n    return (%s)(", whole);
    for (int first = 0; first < type.lanes; first += called.lanes) {
        text_put(out, first ? ",\n        " : "\n        ");
        function_refer(s, out, name, called);
        for (int i = 0; i < each->arity; i++) {
            text_put(out, i ? ", " : "(");
            if (type.lanes == 1) {
                text_print(out, "(%s)%c", vector_type_name(called), 'a' + i);
                continue;
            }
            text_print(out, "%c.s", 'a' + i);
            for (int lane = first; lane < first + called.lanes; lane++)
                text_print(out, "%x", (unsigned)(lane % type.lanes));
        }
        text_put(out, ")");
    }
    if (widens)
        text_print(out, ".s%.*s", type.lanes, "0123");
    text_put(out, ");\n}\n");
}

static void function_define(speller *s, const char *name, vector_type type,
                            const function_template *found)
{
    /* It is written aside, because the functions that it calls must come first. */
    text definition = {0};
    if (found->lanes && found->lanes != type.lanes)
        function_write_adapted(s, &definition, name, type, found);
    else
        source_expand(s, &definition, found->start, found->end, type, NULL);
    text_print(&s->functions, "%s\n", text_string(&definition));
    s->functions.failed |= definition.failed;
    text_free(&definition);
}

/* An approximate built-in is always called at one width, so that a value has the same bits in every
 * kernel. A GPU computes lane by lane anyway. */
static function_template built_in_find(const speller *s, const char *name, vector_type type)
{
    size_t length = strlen(name);
    bool unsound = words_include(unsound_on_vectors, name, length);
    function_template found = {.arity = words_include(approximate_binary, name, length) ? 2 : 1,
                               .lanes = type.lanes};
    bool approximate = found.arity == 2 || words_include(approximate_unary, name, length);
    if (unsound || (approximate && s->math != LZ_MATH_FAST))
        found.lanes = unsound || s->gpu_form ? 1 : BUILT_IN_LANES;
    return found;
}

/* Appends the name to call for `name` on the type, and defines it if need be. */
static void function_refer(speller *s, text *out, const char *name, vector_type type)
{
    char full[2 * NAME_SIZE];
    (void)snprintf(full, sizeof full, "lz_%s_%s", name, vector_type_name(type));
    if (!words_include(text_string(&s->defined), full, strlen(full))) {
        function_template found = template_find(s, name, type);
        if (!found.start)
            found = built_in_find(s, name, type);
        if (!found.start && found.lanes == type.lanes) {
            bool native = s->math == LZ_MATH_FAST && type.element == LZ_FLOAT32 &&
                          words_include(native_functions, name, strlen(name));
            text_print(out, "%s%s", native ? "native_" : "", name);
            return;
        }
        text_print(&s->defined, "%s ", full);
        s->functions.failed |= s->defined.failed;
        if (!s->functions.failed)
            function_define(s, name, type, &found);
    }
    text_put(out, full);
}

/* ---- Expansion ---- */

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool is_name_letter(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
           is_digit(letter);
}

static void name_substitute(char name[NAME_SIZE], const char *at, const char *end, vector_type type)
{
    name[0] = '\0';
    while (at < end) {
        const char *stop = at + 1;
        while (*at != '_' && stop < end && *stop != '_')
            stop++;
        const char *value = placeholder_value(at, (size_t)(stop - at), type);
        size_t used = strlen(name);
        (void)snprintf(name + used, NAME_SIZE - used, "%.*s", value ? NAME_SIZE : (int)(stop - at),
                       value ? value : at);
        at = stop;
    }
}

static const char *name_expand(speller *s, text *out, const char *at, vector_type type,
                               const char *const *operands)
{
    const char *end = at;
    while (is_name_letter(*end))
        end++;
    char name[NAME_SIZE];
    name_substitute(name, at, end, type);
    char *suffix = strrchr(name, '_');
    if (operands && end == at + 1 && *at >= 'a' && *at <= 'c') {
        text_put(out, operands[*at - 'a']);
    } else if (strncmp(name, "lz_", 3) == 0 && vector_type_named(suffix + 1, &type)) {
        *suffix = '\0';
        function_refer(s, out, name + 3, type);
    } else if (operands && *end == '(' && dtype_is_inexact(type.element)) {
        function_refer(s, out, name, type);
    } else {
        text_put(out, name);
    }
    return end;
}

static const char *number_expand(text *out, const char *at, vector_type type)
{
    const char *end = at;
    bool has_point = false;
    while (is_name_letter(*end) || *end == '.' ||
           (has_point && (*end == '-' || *end == '+') && (end[-1] == 'e' || end[-1] == 'p')))
        has_point |= *end++ == '.';
    text_append(out, at, (size_t)(end - at));
    if (has_point && type.element != LZ_FLOAT64)
        text_put(out, "f");
    return end;
}

static void source_expand(speller *s, text *out, const char *at, const char *end, vector_type type,
                          const char *const *operands)
{
    while (at < end) {
        if (is_digit(*at)) {
            at = number_expand(out, at, type);
        } else if (is_name_letter(*at)) {
            at = name_expand(s, out, at, type, operands);
        } else {
            const char *next = at[0] == '/' && at[1] == '*' ? strstr(at, "*/") + 2 : at + 1;
            text_append(out, at, (size_t)(next - at));
            at = next;
        }
    }
}

void spelling_expand(speller *s, text *out, const char *spelling, vector_type type,
                     const char *const *operands)
{
    source_expand(s, out, spelling, spelling + strlen(spelling), type, operands);
}
