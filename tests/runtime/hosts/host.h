/* What the host programs share. Each plays the part that its argument names, and exits with 0 or
 * says which line failed. ../test_hosts.py runs them. */
#ifndef TESTS_RUNTIME_HOSTS_HOST_H
#define TESTS_RUNTIME_HOSTS_HOST_H

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

#endif
