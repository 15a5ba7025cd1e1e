#include "toolbox/figures/libraries.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

struct cairo_functions cairo;
struct sdl_functions sdl;

typedef struct symbol {
    const char *name;
    void *pointer; /* in a table */
} symbol;

/* It stays open. */
static bool library_open(const char *file, const symbol *symbols)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    for (; library && symbols->name; symbols++) {
        void *function = dlsym(library, symbols->name);
        if (!function)
            return false;
        memcpy(symbols->pointer, &function, sizeof function);
    }
    return library != NULL;
}

static bool has_cairo, has_sdl;

#define CAIRO_SYMBOL(result, name, ...) {"cairo_" #name, &cairo.name},
#define SDL_SYMBOL(result, name, ...) {"SDL_" #name, &sdl.name},

static void cairo_open(void)
{
    has_cairo = library_open("libcairo.so.2", (symbol[]){CAIRO_FUNCTIONS(CAIRO_SYMBOL){0}});
}

static void sdl_open(void)
{
    has_sdl = library_open("libSDL2-2.0.so.0", (symbol[]){SDL_FUNCTIONS(SDL_SYMBOL){0}});
}

bool cairo_require(task *t)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, cairo_open);
    return has_cairo || task_refuse(t, LZ_ERROR_UNSUPPORTED,
                                    "this needs Cairo, which was not found: install libcairo2 "
                                    "(Debian, Ubuntu) or cairo (Fedora, Arch)");
}

bool sdl_require(task *t)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, sdl_open);
    return has_sdl || task_refuse(t, LZ_ERROR_UNSUPPORTED,
                                  "this needs SDL 2, which was not found: install libsdl2-2.0-0 "
                                  "(Debian, Ubuntu) or sdl2-compat (Fedora, Arch)");
}
