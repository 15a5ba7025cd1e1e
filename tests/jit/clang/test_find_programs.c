/* The scan of C sources. */
#include "jit/base/text.h"
#include "lazuli/extend.h"
#include "tests/helpers/support_replay.h"
#include "tests/helpers/support_scratch.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static char include_flag[1100] = "-I";
static const char *const flags[] = {include_flag, NULL};

/* One line for each call: kind, file:line, text, and each input with a letter for its kind. */
static void found_note(const lz_found *found, void *notes)
{
    static const char *const kinds[] = {"expr", "parse", "define"};
    const char *slash = strrchr(found->file, '/');
    text_print(notes, "%s %s:%zu [%s]", kinds[found->kind], slash ? slash + 1 : found->file,
               found->line, found->text ? found->text : "?");
    for (size_t i = 0; i < found->input_count; i++) {
        const lz_found_input *input = &found->inputs[i];
        text_print(notes, " %s:%c", input->name ? input->name : "?",
                   input->kind_is_known ? "abiufc"[input->kind] : '?');
    }
    text_put(notes, "\n");
}

static void assert_found(const char *path, const char *database, const char *wanted)
{
    text notes = {0};
    assert_ok(lz_find_programs(path, database, flags, found_note, &notes));
    assert_string_equal(text_string(&notes), wanted);
    text_free(&notes);
}

TEST(texts_are_found_through_macros_literals_and_variables)
{
    file_put("mine.h",
             "#define TWICE(x) \"2 * \" #x\n"
             "#define RUN(text) lz_expr(text, x)\n"
             "static inline lz_array half(lz_array x) { return lz_expr(\"x / 2\", x); }\n");
    file_put("a.c",
             "#include <lazuli.h>\n"
             "#include \"mine.h\"\n"
             "static const char kept[] = \"int f(int n)\\n{ return '\\\\0'; } // \\\"é\\\"\";\n"
             "static const char *table[] = {\"x + 1\", \"x + 2\", NULL};\n"
             "void work(lz_context *cx, lz_array x, const char *given, int i)\n"
             "{\n"
             "    const char *plain = \"-x\", *changed = \"x\";\n"
             "    char buffer[] = \"x\";\n"
             "    lz_expr(\"1 + \"\n"
             "            TWICE(x), x);\n"
             "    RUN(plain);\n"
             "    lz_define(cx, kept);\n"
             "    lz_parse(i ? table[i] : given, NULL);\n"
             "    changed = given;\n"
             "    lz_parse(changed, NULL);\n"
             "    lz_parse(buffer, NULL);\n"
             "    // lz_expr(\"in a comment\");\n"
             "#if 0\n"
             "    lz_expr(\"skipped\");\n"
             "#endif\n"
             "    lz_expr(\"pi\");\n"
             "}\n");
    assert_found("a.c", NULL,
                 "expr mine.h:3 [x / 2] x:a\n"
                 "expr a.c:9 [1 + 2 * x] x:a\n"
                 "expr a.c:11 [-x] x:a\n"
                 "define a.c:12 [int f(int n)\n{ return '\\0'; } // \"é\"]\n"
                 "parse a.c:13 [x + 1]\nparse a.c:13 [x + 2]\nparse a.c:13 [?]\n"
                 "parse a.c:15 [?]\n"
                 "parse a.c:16 [?]\n"
                 "expr a.c:21 [pi]\n");
}

static const char inputs_source[] =
    "#include <lazuli.h>\n"
    "#define RATE 0.5f\n"
    "enum { COUNT = 3 };\n"
    "void work(lz_array x, size_t n, bool b, char c, lz_operand any, lz_binding made, char *name)\n"
    "{\n"
    "    lz_expr(\"a\", x, n, b, c, RATE, any, made);\n"
    "    lz_expr(\"b\", LZ_AS(\"u\", lz_expr(\"c\", LZ_AS(\"k\", -COUNT))), LZ_AS(name, 2.0));\n"
    "}\n";

TEST(inputs_come_with_their_names_and_kinds)
{
    file_put("a.c", inputs_source);
    assert_found("a.c", NULL,
                 "expr a.c:6 [a] x:a n:u b:b c:i RATE:f any:? ?:?\n"
                 "expr a.c:7 [b] u:a ?:f\n"
                 "expr a.c:7 [c] k:i\n");
}

TEST(flags_come_from_the_compilation_database)
{
    char here[1024], entries[2400];
    assert_non_null(getcwd(here, sizeof here));
    mkdir("build", 0700);
    mkdir("src", 0700);
    file_put("build/made.h", "#define MADE \"x + \"\n");
    file_put("src/a.c", "#include <lazuli.h>\n#include <made.h>\n"
                        "void work(void) { lz_parse(MADE TEXT, NULL); }\n");
    assert_fails(lz_find_programs("src/a.c", NULL, flags, found_note, NULL), LZ_ERROR_PROGRAM,
                 "src/a.c:2:10: fatal error: 'made.h' file not found");
    (void)snprintf(entries, sizeof entries,
                   "[{\"directory\": \"%s/build\", \"file\": \"../src/a.c\", \"command\": \"gcc "
                   "-fgcc-only -I . -DTEXT='\\\"1 + 2\\\"' -MD -MF %s/a.d -o a.o -c ../src/a.c\"}]",
                   here, here);
    file_put("build/compile_commands.json", entries);
    assert_found("src/a.c", NULL, "parse a.c:3 [x + 1 + 2]\n");
    assert_found("src/a.c", "build", "parse a.c:3 [x + 1 + 2]\n");
    assert_int_not_equal(access("a.d", F_OK), 0);
    assert_fails(lz_find_programs("src/a.c", "src", flags, found_note, NULL), LZ_ERROR_FILE,
                 "src/compile_commands.json is missing");
    assert_fails(lz_find_programs("b.c", NULL, flags, found_note, NULL), LZ_ERROR_FILE, "b.c");
    assert_fails(lz_find_programs("src", NULL, flags, found_note, NULL), LZ_ERROR_FILE,
                 "plain file");
    assert_fails(lz_find_programs(NULL, NULL, NULL, NULL, NULL), LZ_ERROR_ARGUMENT, "NULL");
}

int main(void)
{
    if (!getcwd(include_flag + 2, sizeof include_flag - 16))
        return 1;
    memcpy(include_flag + strlen(include_flag), "/include", sizeof "/include");
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(texts_are_found_through_macros_literals_and_variables),
        IN_SCRATCH(inputs_come_with_their_names_and_kinds),
        IN_SCRATCH(flags_come_from_the_compilation_database),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
