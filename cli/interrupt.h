/* Cleaning up when a signal ends the command. The main thread handles them all, so it need only
 * hold them back while it changes what a cleanup looks at. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

typedef struct cleanup {
    void (*run)(void *data, int number); /* in the handler of that signal */
    void *data;
    struct cleanup *next;
} cleanup;

/* From now on a signal that would end the process runs the cleanups first, the newest first. One
 * that is ignored, as under nohup, stays so. */
void interrupts_catch(void);

/* Signals wait from the first until the second. Pairs may nest. */
void interrupts_hold(void);
void interrupts_release(void);

void cleanup_add(cleanup *step);

/* Accepts one that was never added. */
void cleanup_remove(cleanup *step);

#endif
