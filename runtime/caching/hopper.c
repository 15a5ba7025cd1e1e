#include "runtime/caching/hopper.h"

#include <string.h>

bool hopper_uncover(text *out, const char *ptx)
{
    static const char target[] = "\n.target sm_90";
    const char *at = strstr(ptx, target);
    if (!at || !strchr(",\n", at[strlen(target)]))
        return false;
    at += strlen(target);
    text_print(out, "%.*sa", (int)(at - ptx), ptx);
    for (const char *mark; (mark = strstr(at, HOPPER_MARK)) != NULL;
         at = mark + strlen(HOPPER_MARK))
        text_print(out, "%.*s", (int)(mark - at), at);
    text_put(out, at);
    return !out->failed;
}
