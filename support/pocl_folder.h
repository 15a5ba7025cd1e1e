/* PoCL builds every kernel in its cache folder and loads it from there. It offers no device if it
 * cannot write that folder, and without a home it takes /tmp/pocl, which anyone may have made. */
#ifndef SUPPORT_POCL_FOLDER_H
#define SUPPORT_POCL_FOLDER_H

#include "support/private_folder.h"

#define POCL_FOLDER_VARIABLE "POCL_CACHE_DIR"

/* If the folder that PoCL would take is unfit, makes a temporary one and names it in the
 * environment. Otherwise `scratch` stays none. False if one is needed and cannot be had. */
bool pocl_folder_provide(private_folder *scratch);

#endif
