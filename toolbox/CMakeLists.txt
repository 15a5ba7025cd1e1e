# liblazuli-toolbox, which uses the core through its public headers. The libraries of the field
# are optional: without one, its calls give LZ_ERROR_UNSUPPORTED.

file(GLOB_RECURSE toolbox_sources CONFIGURE_DEPENDS *.c)
lazuli_embed_kernels(toolbox_sources *.cl)

lazuli_add_library(toolbox ${toolbox_sources})
target_link_libraries(lazuli_toolbox PUBLIC lazuli
    PRIVATE lazuli_support lazuli_jansson OpenCL::OpenCL Threads::Threads m ${CMAKE_DL_LIBS})
# Contexts keep pointers to the functions that were registered with them.
target_link_options(lazuli_toolbox PRIVATE LINKER:-z,nodelete)
if(NOT LAZULI_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
    target_link_options(lazuli_toolbox PRIVATE LINKER:-z,defs)
endif()

foreach(format PNG JPEG)
    option(LAZULI_${format} "Read and write ${format} files, if the library is found" ON)
    if(LAZULI_${format})
        find_package(${format})
    endif()
    if(LAZULI_${format} AND ${format}_FOUND)
        target_link_libraries(lazuli_toolbox PRIVATE ${format}::${format})
        target_compile_definitions(lazuli_toolbox PRIVATE HAVE_${format})
    endif()
endforeach()

option(LAZULI_ZIP "Read and write .npz files, if libzip is found" ON)
option(LAZULI_CSV "Read CSV files, if libcsv is found" ON)
foreach(library zip csv)
    string(TOUPPER ${library} format)
    if(LAZULI_${format})
        lazuli_find_library(${library})
    endif()
    if(TARGET lazuli_${library})
        target_link_libraries(lazuli_toolbox PRIVATE lazuli_${library})
        target_compile_definitions(lazuli_toolbox PRIVATE HAVE_${format})
    endif()
endforeach()

# Without VkFFT, the toolbox's own kernel does every transform. LAPACKE is opened when first needed,
# so the build has no use for it.
option(LAZULI_VKFFT "Transform large arrays with VkFFT, if it is found" ON)
if(LAZULI_VKFFT)
    find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT)
endif()
if(LAZULI_VKFFT AND VKFFT_INCLUDE_DIR)
    target_include_directories(lazuli_toolbox SYSTEM PRIVATE "${VKFFT_INCLUDE_DIR}")
    # Its 30,000 lines only write kernels, and would take minutes to optimise.
    set_source_files_properties(fft/vkfft.c PROPERTIES
        COMPILE_DEFINITIONS HAVE_VKFFT COMPILE_OPTIONS "-O0;-U_FORTIFY_SOURCE;-fno-sanitize=all")
endif()
