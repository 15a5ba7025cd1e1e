"""Prefers the system's ICD loader to the package's own, and so is imported before the extension.

Loaders differ in where they look for drivers: CUDA's reads OCL_ICD_FILENAMES, and Debian 12's does
not. The one that other programs use here is the one that finds the same devices.
"""

import ctypes
import os

NAME = "libOpenCL.so.1"
RTLD_DI_ORIGIN = 6
PATH_MAX = 4096


def system_load() -> str | None:
    """Its path, if there is one."""
    try:
        loader = ctypes.CDLL(NAME)
    except OSError:
        return None
    folder = ctypes.create_string_buffer(PATH_MAX)
    ctypes.CDLL("libdl.so.2").dlinfo(ctypes.c_void_p(loader._handle), RTLD_DI_ORIGIN, folder)
    return os.path.join(os.fsdecode(folder.value), NAME)


SYSTEM_LOADER = system_load()


def command_environment() -> dict[str, str]:
    """This process's variables, with what gives the command the same loader."""
    preloaded = ":".join(filter(None, (os.environ.get("LD_PRELOAD"), SYSTEM_LOADER)))
    return os.environ | {"LD_PRELOAD": preloaded}
