# Run by the installation: copies `libraries` into the package, with those that they need, such as
# the ICD loader and libpng. A wheel has no links, so each goes under the name that is asked for.

# The C library is the system's, and so is what Python itself loads, which a copy would hide.
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${libraries} RESOLVED_DEPENDENCIES_VAR needed
    PRE_EXCLUDE_REGEXES "^ld-" "^liblazuli" "^lib(c|m|dl|rt|pthread|gcc_s)\\.so"
        "^lib(z|bz2|lzma|crypto|ssl)\\.so")

set(folder "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lazuli/lib")
file(MAKE_DIRECTORY "${folder}")
foreach(library IN LISTS libraries needed)
    cmake_path(GET library FILENAME name)
    file(REAL_PATH "${library}" contents)
    file(COPY_FILE "${contents}" "${folder}/${name}")
    # For -llazuli, a linker script does the work of the link.
    if(name MATCHES "^(liblazuli.*\\.so)\\.")
        file(WRITE "${folder}/${CMAKE_MATCH_1}" "INPUT(${name})\n")
    endif()
endforeach()
