#include "jit/ir/tuning.h"

#include <string.h>

static bool lines_include(const char *lines, const char *line)
{
    for (const char *at = lines; (at = strstr(at, line)); at++)
        if (at == lines || at[-1] == '\n')
            return true;
    return false;
}

schedule tuning_pick(tuning *t, const schedule *rivals, int count)
{
    schedule picked = rivals[0];
    if (!t)
        return picked;
    text line = {0};
    for (int i = 1; i < count; i++) {
        if (memcmp(&rivals[i], &rivals[0], sizeof picked) == 0)
            continue;
        text_clear(&line);
        text_print(&line, "%s %d: ", t->stage, t->offer_count);
        schedule_print(&line, &rivals[i]);
        text_put(&line, "\n");
        if (line.failed)
            break;
        if (t->offers && !lines_include(text_string(t->offers), text_string(&line)))
            text_put(t->offers, text_string(&line));
        if (lines_include(t->winners, text_string(&line))) {
            picked = rivals[i];
            picked.is_tuned = true;
        }
    }
    text_free(&line);
    t->offer_count++;
    return picked;
}
