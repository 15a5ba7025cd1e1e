/* A host that knows nothing of Lazuli. It closes the plug-in, and then ends the thread that used
 * it, forks, opens it again, and exits. */
#include "tests/runtime/hosts/host.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void *plugin_use(void *path)
{
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(plugin);
    int (*triple)(int) = NULL;
    *(void **)&triple = dlsym(plugin, "plugin_triple");
    REQUIRE(triple && triple(2) == 6 && dlclose(plugin) == 0);
    return NULL;
}

int main(int count, char **arguments)
{
    pthread_t thread;
    REQUIRE(count == 2 && pthread_create(&thread, NULL, plugin_use, arguments[1]) == 0);
    pthread_join(thread, NULL);
    if (fork() == 0)
        _exit(0);
    int status = -1;
    REQUIRE(wait(&status) > 0 && status == 0);
    plugin_use(arguments[1]);
    return 0;
}
