/* Most tests are of the generated code, or count builds. Those of the other tiers ask for them. */
#include <stdlib.h>

__attribute__((constructor)) static void tier_default(void)
{
    setenv("LAZULI_TIER", "compiled", 0);
}
