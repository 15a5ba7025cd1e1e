# `cpack` in the build folder makes one Debian package of all that is installed.

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The Lazuli project" CACHE STRING "The maintainer of the package")
set(CPACK_PACKAGE_DESCRIPTION
    "A C library that builds a graph from NumPy-style array operations, fuses it\n"
    "into OpenCL kernels and caches them on disk. This package has the libraries,\n"
    "their headers and the lazuli command.")
list(JOIN CPACK_PACKAGE_DESCRIPTION "" CPACK_PACKAGE_DESCRIPTION)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# This also has the package run ldconfig.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# Running needs a driver; static links and lazuli/opencl.h need OpenCL's development files.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, ocl-icd-opencl-dev, liblapacke")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libclang1, graphviz, libcairo2, libsdl2-2.0-0")
include(CPack)
