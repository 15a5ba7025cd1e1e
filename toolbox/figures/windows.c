/* Figures on the screen. SDL has one queue of events for all windows, and is not for several
 * threads at once, so every use of it is under one lock. */
#include "support/environment.h"
#include "toolbox/figures/figure.h"
#include "toolbox/figures/libraries.h"
#include "toolbox/files/access.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct lz_window {
    void *native; /* an SDL_Window, which points back under the name OWNER */
    bool closed;
};

#define OWNER "lazuli"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* SDL's defaults suit a game, which takes over Ctrl-C and the desktop. Without a display it would
 * open windows that nobody can see. */
static bool video_start(task *t)
{
    sdl.SetHint("SDL_NO_SIGNAL_HANDLERS", "1");
    sdl.SetHint("SDL_VIDEO_ALLOW_SCREENSAVER", "1");
    sdl.SetHint("SDL_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR", "0");
    if (sdl.InitSubSystem(SDL_VIDEO) != 0)
        return task_refuse(t, LZ_ERROR_UNSUPPORTED, "there is no display: %s", sdl.GetError());
    const char *driver = sdl.GetCurrentVideoDriver();
    /* X takes pixels as they are, which saves loading OpenGL. */
    if (strcmp(driver, "x11") == 0)
        sdl.SetHint("SDL_FRAMEBUFFER_ACCELERATION", "0");
    if (environment_get("SDL_VIDEODRIVER") ||
        (strcmp(driver, "offscreen") != 0 && strcmp(driver, "dummy") != 0))
        return true;
    sdl.QuitSubSystem(SDL_VIDEO);
    return task_refuse(t, LZ_ERROR_UNSUPPORTED, "there is no display");
}

static void *native_open(task *t, int width, int height, const char *title)
{
    if (!video_start(t))
        return NULL;
    void *native =
        sdl.CreateWindow(title, SDL_ANYWHERE, SDL_ANYWHERE, width, height, SDL_RESIZABLE);
    if (!native) {
        task_refuse(t, LZ_ERROR_UNSUPPORTED, "no window opens: %s", sdl.GetError());
        sdl.QuitSubSystem(SDL_VIDEO);
    }
    return native;
}

lz_window *lz_window_open_at(lz_site site, int width, int height, const char *title)
{
    task t[1] = {{.site = site, .name = "window_open"}};
    bool ready = picture_size_check(t, width, height) && cairo_require(t) && sdl_require(t);
    lz_window *window = ready ? room_for(t, 1, sizeof *window) : NULL;
    if (!window)
        return NULL;
    pthread_mutex_lock(&lock);
    window->native = native_open(t, width, height, title);
    if (window->native)
        sdl.SetWindowData(window->native, OWNER, window);
    pthread_mutex_unlock(&lock);
    if (window->native)
        return window;
    free(window);
    return NULL;
}

/* Locks SDL, unless the window is NULL. */
static bool window_lock(const lz_window *window)
{
    if (window)
        pthread_mutex_lock(&lock);
    return window != NULL;
}

void lz_window_free(lz_window *window)
{
    if (!window_lock(window))
        return;
    sdl.DestroyWindow(window->native);
    sdl.QuitSubSystem(SDL_VIDEO);
    pthread_mutex_unlock(&lock);
    free(window);
}

static void events_answer(void)
{
    for (sdl_event event; sdl.PollEvent(&event);) {
        bool changes = event.type == SDL_WINDOW_EVENT;
        void *native =
            changes || event.type == SDL_KEY_DOWN ? sdl.GetWindowFromID(event.window) : NULL;
        lz_window *window = native ? sdl.GetWindowData(native, OWNER) : NULL;
        if (window && (changes ? event.change == SDL_CLOSE : event.key == SDL_ESCAPE))
            window->closed = true;
        else if (window && changes && event.change == SDL_EXPOSED)
            sdl.UpdateWindowSurface(native);
    }
}

static void window_paint(task *t, lz_window *window, const lz_figure *figure)
{
    int width = 0, height = 0;
    sdl.GetWindowSize(window->native, &width, &height);
    uint32_t *pixels =
        picture_size_check(t, width, height) ? figure_render(t, figure, width, height) : NULL;
    if (!pixels)
        return;
    void *picture =
        sdl.CreateRGBSurfaceWithFormatFrom(pixels, width, height, 32, 4 * width, SDL_XRGB8888);
    void *screen = picture ? sdl.GetWindowSurface(window->native) : NULL;
    if (!screen || sdl.UpperBlit(picture, NULL, screen, NULL) != 0 ||
        sdl.UpdateWindowSurface(window->native) != 0)
        task_refuse(t, LZ_ERROR_UNSUPPORTED, "the window takes no picture: %s", sdl.GetError());
    sdl.FreeSurface(picture);
    free(pixels);
}

static bool window_begin(task *t, const lz_window *window)
{
    return pointer_check(t, window, "window") && window_lock(window);
}

lz_status lz_window_show_at(lz_site site, lz_window *window, const lz_figure *figure)
{
    task t[1];
    if (!figure_begin(t, site, "window_show", figure) || !window_begin(t, window))
        return t->status;
    events_answer();
    window_paint(t, window, figure);
    pthread_mutex_unlock(&lock);
    return t->status;
}

bool lz_window_is_closed(lz_window *window)
{
    if (!window_lock(window))
        return true;
    events_answer();
    bool closed = window->closed;
    pthread_mutex_unlock(&lock);
    return closed;
}

lz_status lz_window_resize_at(lz_site site, lz_window *window, int width, int height)
{
    task t[1] = {{.site = site, .name = "window_resize"}};
    if (!picture_size_check(t, width, height) || !window_begin(t, window))
        return t->status;
    sdl.SetWindowSize(window->native, width, height);
    pthread_mutex_unlock(&lock);
    return LZ_OK;
}

void lz_window_move(lz_window *window, int x, int y)
{
    if (!window_lock(window))
        return;
    sdl.SetWindowPosition(window->native, x, y);
    pthread_mutex_unlock(&lock);
}

void lz_window_set_title(lz_window *window, const char *title)
{
    if (!window_lock(window))
        return;
    sdl.SetWindowTitle(window->native, title);
    pthread_mutex_unlock(&lock);
}

void lz_window_set_visible(lz_window *window, bool visible)
{
    if (!window_lock(window))
        return;
    (visible ? sdl.ShowWindow : sdl.HideWindow)(window->native);
    pthread_mutex_unlock(&lock);
}
