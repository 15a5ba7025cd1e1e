/* One page that needs nothing else: the markup, its style and script, and the records, from which
 * the script draws everything. Strings reach the page only as JSON with every < escaped. */
#include "cli/profile/records.h"

#include <string.h>

extern const char page_html[], page_css[], page_js[];

/* Writes the markup up to the next marker, and returns the rest. */
static const char *markup_write(FILE *stream, const char *markup, const char *marker)
{
    const char *found = strstr(markup, marker);
    fwrite(markup, 1, (size_t)(found - markup), stream);
    return found + strlen(marker);
}

bool page_write(FILE *stream, const void *all)
{
    const char *rest = markup_write(stream, page_html, "/* page.css */");
    fputs(page_css, stream);
    rest = markup_write(stream, rest, "/* the records */");
    records_write(stream, all);
    rest = markup_write(stream, rest, "/* page.js */");
    fputs(page_js, stream);
    fputs(rest, stream);
    return !ferror(stream);
}
