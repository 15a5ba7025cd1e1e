#include "runtime/system/options.h"

#include "jit/base/list.h"
#include "support/environment.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    DEFAULT_CACHE_BYTES = 1 << 30,
    DEFAULT_PROGRAMS = 1024
};

static const struct {
    size_t offset;
    const char *variable;
} texts[] = {{offsetof(lz_options, device), "LAZULI_DEVICE"},
             {offsetof(lz_options, cache_dir), "LAZULI_CACHE_DIR"},
             {offsetof(lz_options, kernel_form), "LAZULI_KERNEL_FORM"},
             {offsetof(lz_options, bundles), "LAZULI_BUNDLES"},
             {offsetof(lz_options, record), "LAZULI_RECORD"},
             {offsetof(lz_options, profile), "LAZULI_PROFILE"},
             {offsetof(lz_options, tier), "LAZULI_TIER"}};

static const char **text_field(lz_options *options, size_t number)
{
    return (const char **)((char *)options + texts[number].offset);
}

/* Takes the fields that the caller's lz_options has, which may be fewer or more than ours. */
static error *options_copy(const lz_options *given, lz_options *options)
{
    if (given->size < sizeof given->size || given->size > 4096)
        return error_new(LZ_ERROR_ARGUMENT,
                         "open: the options have size %zu; start them from LZ_OPTIONS_INIT",
                         given->size);
    for (size_t i = sizeof *options; i < given->size; i++)
        if (((const unsigned char *)given)[i] != 0)
            return error_new(LZ_ERROR_UNSUPPORTED,
                             "open: an option is set that Lazuli %s does not have", lz_version());
    memcpy(options, given, given->size < sizeof *options ? given->size : sizeof *options);
    return NULL;
}

static error *texts_resolve(lz_options *options)
{
    bool copied = true;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char **field = text_field(options, i);
        const char *chosen = *field && **field ? *field : environment_get(texts[i].variable);
        *field = chosen ? strdup(chosen) : NULL;
        copied &= *field || !chosen;
    }
    return copied ? NULL : error_out_of_memory();
}

static error *flag_resolve(bool *flag, const char *variable)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    const char *value = environment_get(variable);
    if (*flag || !value)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(value, words[i]) == 0) {
            *flag = i % 2 == 1;
            return NULL;
        }
    }
    return error_new(LZ_ERROR_ARGUMENT, "open: %s is 1 or 0, not \"%s\"", variable, value);
}

/* Whole numbers with an optional K, M, G or T, which may be followed by B or iB. */
static error *bytes_resolve(uint64_t *bytes, const char *variable)
{
    static const char units[] = "KkMmGgTt";
    const char *value = environment_get(variable), *next = value;
    if (*bytes != 0 || !value)
        return NULL;
    for (; *next >= '0' && *next <= '9' && *bytes < UINT64_MAX / 16; next++)
        *bytes = *bytes * 10 + (uint64_t)(*next - '0');
    const char *unit = *next ? strchr(units, *next) : NULL;
    int shift = unit ? 10 * ((int)(unit - units) / 2 + 1) : 0;
    next += unit != NULL;
    if (*bytes == 0 || *bytes > UINT64_MAX >> shift ||
        (*next && strcasecmp(next, "B") != 0 && strcmp(next, "iB") != 0))
        return error_new(LZ_ERROR_ARGUMENT,
                         "open: %s is a size above zero, such as 500M or 2G, not \"%s\"", variable,
                         value);
    *bytes <<= shift;
    return NULL;
}

static error *options_check(const lz_options *options)
{
    const char *form = options->kernel_form;
    if (form && strcmp(form, "gpu") != 0 && strcmp(form, "cpu") != 0)
        return error_new(LZ_ERROR_ARGUMENT,
                         "open: the kernel form is \"gpu\" or \"cpu\", not \"%s\"", form);
    const char *tier = options->tier;
    if (tier && !words_include("auto interpreted compiled", tier, strlen(tier)))
        return error_new(LZ_ERROR_ARGUMENT,
                         "open: the tier is \"auto\", \"interpreted\" or \"compiled\", not \"%s\"",
                         tier);
    if ((unsigned)options->math > LZ_MATH_FAST)
        return error_new(LZ_ERROR_ARGUMENT, "open: %d is not a math mode", (int)options->math);
    return NULL;
}

static void limit_default(uint64_t *limit, uint64_t otherwise)
{
    if (*limit == 0)
        *limit = otherwise;
}

error *options_resolve(const lz_options *given, lz_options *options)
{
    *options = (lz_options)LZ_OPTIONS_INIT;
    error *failure = given ? options_copy(given, options) : NULL;
    failure = failure ? failure : texts_resolve(options);
    failure = failure ? failure : flag_resolve(&options->no_compile, "LAZULI_NO_COMPILE");
    failure = failure ? failure : flag_resolve(&options->no_disk_cache, "LAZULI_NO_DISK_CACHE");
    failure = failure ? failure : bytes_resolve(&options->cache_max, "LAZULI_CACHE_MAX");
    limit_default(&options->cache_max, DEFAULT_CACHE_BYTES);
    limit_default(&options->max_programs, DEFAULT_PROGRAMS);
    limit_default(&options->memory_limit, UINT64_MAX);
    limit_default(&options->work_limit, UINT64_MAX);
    return failure ? failure : options_check(options);
}

void options_free(lz_options *options)
{
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free((char *)*text_field(options, i));
}
