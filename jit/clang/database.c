#define _XOPEN_SOURCE 700 /* realpath */
#include "jit/clang/database.h"

#include "jit/base/list.h"

#include <string.h>
#include <unistd.h>

/* The rest are left out: they may be for another compiler, or have it write files. */
static const struct {
    const char *start;
    bool takes_path;
    bool takes_value; /* joined to it, or as the next word */
} kept[] = {
    {"-I", true, true},
    {"-isystem", true, true},
    {"-iquote", true, true},
    {"-idirafter", true, true},
    {"-include", true, true},
    {"-imacros", true, true},
    {"-isysroot", true, true},
    {"--sysroot=", true, true},
    {"-D", false, true},
    {"-U", false, true},
    {"-std=", false, false},
    {"-pthread", false, false},
    {"-funsigned-char", false, false},
};

static bool folder_has_database(text *folder, const char *below)
{
    size_t length = folder->length;
    text_print(folder, "%s/compile_commands.json", below);
    bool found = !folder->failed && access(folder->bytes, R_OK) == 0;
    if (!folder->failed) {
        folder->length = length + (found ? strlen(below) : 0);
        folder->bytes[folder->length] = '\0';
    }
    return found;
}

/* Cuts an absolute path back to the nearest folder with a database. */
static bool database_search(text *path)
{
    for (const char *slash = NULL; !path->failed && (slash = strrchr(text_string(path), '/'));) {
        path->length = (size_t)(slash - path->bytes);
        if (folder_has_database(path, "") || folder_has_database(path, "/build"))
            return true;
    }
    return false;
}

static void command_read(const libclang *clang, void *command, text *flags)
{
    text folder = {0}, word = {0};
    clang_string_move(clang, clang->command_folder(command), &folder);
    unsigned count = clang->command_length(command);
    for (unsigned at = 1; at < count; at++) {
        text_clear(&word);
        clang_string_move(clang, clang->command_word(command, at), &word);
        size_t row = 0;
        while (row < COUNT_OF(kept) &&
               strncmp(text_string(&word), kept[row].start, strlen(kept[row].start)) != 0)
            row++;
        if (row == COUNT_OF(kept) || strcmp(text_string(&word), "-include-pch") == 0)
            continue;
        size_t length = strlen(kept[row].start);
        while (kept[row].takes_value && word.length == length && at + 1 < count) {
            clang_string_move(clang, clang->command_word(command, ++at), &word);
            word.length =
                strcmp(text_string(&word) + length, "-Xclang") == 0 ? length : word.length;
        }
        const char *rest = text_string(&word) + length;
        bool relative = kept[row].takes_path && rest[0] != '/';
        text_print(flags, "%s%s%s%s", kept[row].start, relative ? text_string(&folder) : "",
                   relative ? "/" : "", rest);
        text_append(flags, "", 1);
    }
    flags->failed |= folder.failed || word.failed;
    text_free(&folder);
    text_free(&word);
}

static bool database_read(const libclang *clang, const char *folder, const char *path, text *flags)
{
    int code = 0;
    void *database = clang->database_open(folder, &code);
    if (!database)
        return false;
    void *commands = clang->commands(database, path);
    if (commands) {
        command_read(clang, clang->command(commands, 0), flags);
        clang->commands_free(commands);
    }
    clang->database_free(database);
    return true;
}

bool database_flags(const libclang *clang, reporter *report, const char *path, const char *folder,
                    text *flags)
{
    char *absolute = realpath(path, NULL);
    text home = {.failed = !absolute};
    text_put(&home, folder ? folder : absolute ? absolute : "");
    bool found = folder ? folder_has_database(&home, "") : database_search(&home);
    if (home.failed)
        report_memory(report);
    else if (found ? !database_read(clang, home.length > 0 ? home.bytes : "/", absolute, flags)
                   : folder != NULL)
        report_at(report, LZ_ERROR_FILE, (place){0}, "%s/compile_commands.json is %s",
                  text_string(&home),
                  found ? "not a compilation database" : "missing or unreadable");
    free(absolute);
    text_free(&home);
    return !report->failure;
}
