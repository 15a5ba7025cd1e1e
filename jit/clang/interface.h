/* The part of libclang's C interface that Lazuli uses. That interface is stable, and is declared
 * here so that building Lazuli needs no headers of clang's. */
#ifndef JIT_CLANG_INTERFACE_H
#define JIT_CLANG_INTERFACE_H

typedef struct clang_string {
    const void *data;
    unsigned flags;
} clang_string;

typedef struct clang_cursor {
    int kind, extra;
    const void *data[3];
} clang_cursor;

typedef struct clang_type {
    int kind;
    void *data[2];
} clang_type;

typedef struct clang_location {
    const void *pointers[2];
    unsigned number;
} clang_location;

typedef struct clang_unsaved {
    const char *name, *contents;
    unsigned long length;
} clang_unsaved;

enum cursor_kind {
    CURSOR_STRUCT = 2,
    CURSOR_UNION = 3,
    CURSOR_ENUM = 5,
    CURSOR_FIELD = 6,
    CURSOR_ENUM_CONSTANT = 7,
    CURSOR_FUNCTION = 8,
    CURSOR_VARIABLE = 9,
    CURSOR_PARAMETER = 10,
    CURSOR_TYPEDEF = 20,
    CURSOR_IMPLICIT = 100, /* a conversion, or any other expression without a kind of its own */
    CURSOR_REFERENCE = 101,
    CURSOR_CALL = 103,
    CURSOR_INTEGER = 106,
    CURSOR_STRING = 109,
    CURSOR_PARENTHESES = 111,
    CURSOR_UNARY = 112,
    CURSOR_SUBSCRIPT = 113,
    CURSOR_BINARY = 114,
    CURSOR_COMPOUND_ASSIGNMENT = 115,
    CURSOR_CONDITIONAL = 116,
    CURSOR_CAST = 117,
    CURSOR_INITIALISERS = 119,
    CURSOR_FIRST_STATEMENT = 200,
    CURSOR_WHILE = 207,
    CURSOR_DO = 208,
    CURSOR_FOR = 209,
    CURSOR_GOTO = 210,
    CURSOR_ASSEMBLY = 215,
    CURSOR_MACRO = 501,
    CURSOR_INCLUSION = 503
};

enum type_kind {
    TYPE_VOID = 2,
    TYPE_BOOL = 3,
    TYPE_PLAIN_UNSIGNED_CHAR = 4,
    TYPE_UCHAR = 5,
    TYPE_USHORT = 8,
    TYPE_UINT = 9,
    TYPE_ULONG = 10,
    TYPE_ULONG_LONG = 11,
    TYPE_PLAIN_CHAR = 13,
    TYPE_SIGNED_CHAR = 14,
    TYPE_SHORT = 16,
    TYPE_INT = 17,
    TYPE_LONG = 18,
    TYPE_LONG_LONG = 19,
    TYPE_FLOAT = 21,
    TYPE_DOUBLE = 22,
    TYPE_LONG_DOUBLE = 23,
    TYPE_COMPLEX = 100,
    TYPE_POINTER = 101,
    TYPE_ENUM = 106,
    TYPE_ARRAY = 112,
    TYPE_VECTOR = 176
};

enum visit_result {
    VISIT_STOP = 0,
    VISIT_NEXT = 1,
    VISIT_INSIDE = 2
};

enum {
    PARSE_RECORD_MACROS = 1,
    SEVERITY_ERROR = 3,
    LINKAGE_INTERNAL = 2,
    LINKAGE_EXTERNAL = 4,
    DISPLAY_LINE_AND_COLUMN = 3
};

typedef enum visit_result cursor_visitor(clang_cursor cursor, clang_cursor parent, void *data);
typedef enum visit_result field_visitor(clang_cursor field, void *data);

/* Each row has our name, libclang's after "clang_", the result and the parameters. */
/* clang-format off */
#define CLANG_FUNCTIONS(ROW)                                                                       \
    ROW(version, getClangVersion, clang_string, void)                                              \
    ROW(index_create, createIndex, void *, int, int)                                               \
    ROW(crash_recovery_toggle, toggleCrashRecovery, void, unsigned)                                \
    ROW(string_bytes, getCString, const char *, clang_string)                                      \
    ROW(string_free, disposeString, void, clang_string)                                            \
    ROW(parse, parseTranslationUnit2, int, void *, const char *, const char *const *, int,         \
        clang_unsaved *, unsigned, unsigned, void **)                                              \
    ROW(unit_free, disposeTranslationUnit, void, void *)                                           \
    ROW(unit_cursor, getTranslationUnitCursor, clang_cursor, void *)                               \
    ROW(diagnostic_count, getNumDiagnostics, unsigned, void *)                                     \
    ROW(diagnostic, getDiagnostic, void *, void *, unsigned)                                       \
    ROW(diagnostic_free, disposeDiagnostic, void, void *)                                          \
    ROW(diagnostic_severity, getDiagnosticSeverity, int, void *)                                   \
    ROW(diagnostic_location, getDiagnosticLocation, clang_location, void *)                        \
    ROW(diagnostic_spelling, getDiagnosticSpelling, clang_string, void *)                          \
    ROW(diagnostic_format, formatDiagnostic, clang_string, void *, unsigned)                       \
    ROW(visit, visitChildren, unsigned, clang_cursor, cursor_visitor *, void *)                    \
    ROW(visit_fields, Type_visitFields, unsigned, clang_type, field_visitor *, void *)             \
    ROW(spelling, getCursorSpelling, clang_string, clang_cursor)                                   \
    ROW(location, getCursorLocation, clang_location, clang_cursor)                                 \
    ROW(referenced, getCursorReferenced, clang_cursor, clang_cursor)                               \
    ROW(definition, getCursorDefinition, clang_cursor, clang_cursor)                               \
    ROW(is_definition, isCursorDefinition, unsigned, clang_cursor)                                 \
    ROW(same, equalCursors, unsigned, clang_cursor, clang_cursor)                                  \
    ROW(linkage, getCursorLinkage, int, clang_cursor)                                              \
    ROW(argument_count, Cursor_getNumArguments, int, clang_cursor)                                 \
    ROW(argument, Cursor_getArgument, clang_cursor, clang_cursor, unsigned)                        \
    ROW(type, getCursorType, clang_type, clang_cursor)                                             \
    ROW(result_type, getCursorResultType, clang_type, clang_cursor)                                \
    ROW(canonical, getCanonicalType, clang_type, clang_type)                                       \
    ROW(type_spelling, getTypeSpelling, clang_string, clang_type)                                  \
    ROW(type_declaration, getTypeDeclaration, clang_cursor, clang_type)                            \
    ROW(enum_integer_type, getEnumDeclIntegerType, clang_type, clang_cursor)                       \
    ROW(pointee, getPointeeType, clang_type, clang_type)                                           \
    ROW(element_type, getElementType, clang_type, clang_type)                                      \
    ROW(element_count, getNumElements, long long, clang_type)                                      \
    ROW(is_const, isConstQualifiedType, unsigned, clang_type)                                      \
    ROW(file, getFile, void *, void *, const char *)                                               \
    ROW(file_name, getFileName, clang_string, void *)                                              \
    ROW(file_place, getFileLocation, void, clang_location, void **, unsigned *, unsigned *,        \
        unsigned *)                                                                                \
    ROW(in_system_header, Location_isInSystemHeader, int, clang_location)                          \
    ROW(database_open, CompilationDatabase_fromDirectory, void *, const char *, int *)             \
    ROW(database_free, CompilationDatabase_dispose, void, void *)                                  \
    ROW(commands, CompilationDatabase_getCompileCommands, void *, void *, const char *)            \
    ROW(commands_free, CompileCommands_dispose, void, void *)                                      \
    ROW(command, CompileCommands_getCommand, void *, void *, unsigned)                             \
    ROW(command_folder, CompileCommand_getDirectory, clang_string, void *)                         \
    ROW(command_length, CompileCommand_getNumArgs, unsigned, void *)                               \
    ROW(command_word, CompileCommand_getArg, clang_string, void *, unsigned)
/* clang-format on */

#endif
