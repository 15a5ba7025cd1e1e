/* From the sites in the records to the text of the user's lines. */
#include "cli/profile/records.h"

#include "cli/stream.h"
#include "support/path.h"
#include "support/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_SOURCE_SIZE = 1 << 26,
    MAX_LINE_LENGTH = 400
};

/* A file's name, which is empty for the text of a program, and a line in it. */
typedef struct place {
    const char *file;
    size_t length;
    unsigned long line; /* 0 if the site names none */
} place;

typedef struct reader {
    const char *folder;
    char *name, *text; /* of the latest file; the text is NULL if it cannot be read */
} reader;

/* Where the ":NUMBER" that ends there starts; or `end`, if there is none. */
static size_t number_start(const char *site, size_t end)
{
    size_t start = end;
    while (start > 0 && isdigit((unsigned char)site[start - 1]))
        start--;
    return start < end && start > 1 && site[start - 1] == ':' ? start - 1 : end;
}

/* Takes the innermost place that has a file: "main.c:12", "main.c:12: line 2, column 7" and
 * "main.c:12: blur.lz:2:7" are sites, and so are their ends alone. */
static place site_place(const char *site)
{
    if (strncmp(site, "line ", 5) == 0 && strstr(site, ", column "))
        return (place){site, 0, strtoul(site + 5, NULL, 10)};
    const char *inner = strstr(site, ": line ");
    size_t end = inner && strstr(inner, ", column ") ? (size_t)(inner - site) : strlen(site);
    size_t last = number_start(site, end), first = number_start(site, last), start = 0;
    if (last == end)
        return (place){site, end, 0};
    for (size_t at = 0; first < last && at + 1 < first; at++)
        if (site[at] == ':' && site[at + 1] == ' ' && number_start(site, at) < at)
            start = at + 2;
    return (place){site + start, first - start, strtoul(site + first + 1, NULL, 10)};
}

/* Only a regular file: a site may hold any name, and reading a pipe would never end. */
static char *source_read(const char *path)
{
    struct stat found;
    size_t size = 0;
    FILE *file =
        path && stat(path, &found) == 0 && S_ISREG(found.st_mode) ? fopen(path, "rb") : NULL;
    char *text = file ? stream_read(file, MAX_SOURCE_SIZE, &size) : NULL;
    if (file)
        fclose(file);
    return text;
}

static const char *reader_text(reader *files, const char *name)
{
    if (files->name && strcmp(files->name, name) == 0)
        return files->text;
    free(files->name);
    free(files->text);
    files->name = strdup(name);
    files->text = NULL;
    /* The name as it is, and then ever shorter ends of it. */
    for (const char *end = name; files->folder && end && !files->text; end = strchr(end + 1, '/')) {
        char *path = path_join(files->folder, end);
        files->text = source_read(path);
        free(path);
    }
    if (!files->text)
        files->text = source_read(name);
    return files->text;
}

static void line_quote(records *all, json_t *line, const char *text, unsigned long number)
{
    if (!text)
        return;
    /* Lines end as the language and C compilers take them to: in LF, CR LF or CR. */
    text += utf8_mark_length(text, strnlen(text, 3));
    for (; *text && number > 1; number--) {
        text += strcspn(text, "\r\n");
        text += text[0] == '\r' && text[1] == '\n' ? 2 : text[0] != '\0';
    }
    char quoted[MAX_LINE_LENGTH + 1];
    size_t length = strcspn(text, "\r\n");
    if (length == 0)
        return;
    snprintf(quoted, sizeof quoted, "%.*s", length < sizeof quoted ? (int)length : MAX_LINE_LENGTH,
             text);
    member_set_string(&all->failed, line, "text", quoted);
}

static void line_annotate(records *all, json_t *line, reader *files)
{
    const char *site = member_string(line, "site"), *excerpt = member_string(line, "excerpt");
    place found = site_place(site);
    char *name = strndup(found.file, found.length);
    all->failed |= !name;
    if (!name)
        return;
    member_set_string(&all->failed, line, "file", name);
    member_set_number(&all->failed, line, "line", (double)found.line);
    const char *inner = strstr(site, ": line ");
    if (inner && *excerpt)
        member_set_number(&all->failed, line, "text_line",
                          (double)strtoul(inner + strlen(": line "), NULL, 10));
    /* The text in a saved profile is what ran, whatever the file has become since. */
    if (*excerpt)
        member_set_string(&all->failed, line, "text", excerpt);
    else if (found.line > 0 && found.length > 0 && !json_object_get(line, "text"))
        line_quote(all, line, reader_text(files, name), found.line);
    free(name);
}

void lines_annotate(records *all, const char *folder)
{
    reader files = {.folder = folder};
    EACH_ITEM(kernel, all->kernels)
    {
        json_t *lines = json_object_get(kernel, "lines"), *loop = json_object_get(kernel, "loop");
        for (size_t i = 0; i < json_array_size(lines); i++)
            line_annotate(all, json_array_get(lines, i), &files);
        if (json_is_object(loop))
            line_annotate(all, loop, &files);
    }
    for (size_t i = 0; i < json_array_size(all->transfers); i++)
        line_annotate(all, json_array_get(all->transfers, i), &files);
    free(files.name);
    free(files.text);
}
