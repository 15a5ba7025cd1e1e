/* What figures use of Cairo and SDL 2. Both are opened at first use, so neither is needed to build,
 * or to run anything else. Their objects are all behind pointers. */
#ifndef TOOLBOX_FIGURES_LIBRARIES_H
#define TOOLBOX_FIGURES_LIBRARIES_H

#include "toolbox/task.h"

enum {
    CAIRO_ARGB32 = 0,
    CAIRO_RGB24 = 1,
    CAIRO_FILTER_GOOD = 1,
    CAIRO_FILTER_NEAREST = 3,
    CAIRO_EXTEND_PAD = 3,
    CAIRO_ROUND = 1, /* for caps and for joins */
    CAIRO_LONGEST_SIDE = 32767
};

typedef struct cairo_extents {
    double x_bearing, y_bearing, width, height, x_advance, y_advance;
} cairo_extents;

#define CAIRO_FUNCTIONS(F)                                               \
    F(void *, image_surface_create_for_data, void *, int, int, int, int) \
    F(void, surface_destroy, void *)                                     \
    F(void *, create, void *)                                            \
    F(void, destroy, void *)                                             \
    F(int, status, void *)                                               \
    F(const char *, status_to_string, int)                               \
    F(void, save, void *)                                                \
    F(void, restore, void *)                                             \
    F(void, translate, void *, double, double)                           \
    F(void, scale, void *, double, double)                               \
    F(void, rotate, void *, double)                                      \
    F(void, set_source_rgb, void *, double, double, double)              \
    F(void, set_source_surface, void *, void *, double, double)          \
    F(void *, get_source, void *)                                        \
    F(void, pattern_set_filter, void *, int)                             \
    F(void, pattern_set_extend, void *, int)                             \
    F(void, set_line_width, void *, double)                              \
    F(void, set_line_cap, void *, int)                                   \
    F(void, set_line_join, void *, int)                                  \
    F(void, new_path, void *)                                            \
    F(void, move_to, void *, double, double)                             \
    F(void, line_to, void *, double, double)                             \
    F(void, close_path, void *)                                          \
    F(void, rectangle, void *, double, double, double, double)           \
    F(void, arc, void *, double, double, double, double, double)         \
    F(void, clip, void *)                                                \
    F(void, paint, void *)                                               \
    F(void, fill, void *)                                                \
    F(void, fill_preserve, void *)                                       \
    F(void, stroke, void *)                                              \
    F(void, select_font_face, void *, const char *, int, int)            \
    F(void, set_font_size, void *, double)                               \
    F(void, text_extents, void *, const char *, cairo_extents *)         \
    F(void, show_text, void *, const char *)

enum {
    SDL_VIDEO = 0x20,
    SDL_ANYWHERE = 0x1fff0000,
    SDL_RESIZABLE = 0x20,
    SDL_XRGB8888 = 0x16161804,
    SDL_WINDOW_EVENT = 0x200,
    SDL_KEY_DOWN = 0x300,
    SDL_EXPOSED = 3,
    SDL_CLOSE = 14,
    SDL_ESCAPE = 27
};

/* The events of windows and of keys. */
typedef union sdl_event {
    struct {
        uint32_t type, time, window;
        uint8_t change;
        int32_t scancode, key;
    };
    uint64_t room[7];
} sdl_event;

#define SDL_FUNCTIONS(F)                                                            \
    F(int, SetHint, const char *, const char *)                                     \
    F(int, InitSubSystem, uint32_t)                                                 \
    F(void, QuitSubSystem, uint32_t)                                                \
    F(const char *, GetCurrentVideoDriver, void)                                    \
    F(const char *, GetError, void)                                                 \
    F(void *, CreateWindow, const char *, int, int, int, int, uint32_t)             \
    F(void, DestroyWindow, void *)                                                  \
    F(void *, GetWindowFromID, uint32_t)                                            \
    F(void *, SetWindowData, void *, const char *, void *)                          \
    F(void *, GetWindowData, void *, const char *)                                  \
    F(void, GetWindowSize, void *, int *, int *)                                    \
    F(void, SetWindowSize, void *, int, int)                                        \
    F(void, SetWindowPosition, void *, int, int)                                    \
    F(void, SetWindowTitle, void *, const char *)                                   \
    F(void, ShowWindow, void *)                                                     \
    F(void, HideWindow, void *)                                                     \
    F(void *, GetWindowSurface, void *)                                             \
    F(int, UpdateWindowSurface, void *)                                             \
    F(void *, CreateRGBSurfaceWithFormatFrom, void *, int, int, int, int, uint32_t) \
    F(int, UpperBlit, void *, const void *, void *, void *)                         \
    F(void, FreeSurface, void *)                                                    \
    F(int, PollEvent, sdl_event *)

#define FUNCTION_POINTER(result, name, ...) result (*name)(__VA_ARGS__);

extern struct cairo_functions {
    CAIRO_FUNCTIONS(FUNCTION_POINTER)
} cairo;

extern struct sdl_functions {
    SDL_FUNCTIONS(FUNCTION_POINTER)
} sdl;

/* These fill the tables above, or refuse the task. */
bool cairo_require(task *t);
bool sdl_require(task *t);

#endif
