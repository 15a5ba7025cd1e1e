# Each test_*.c below this folder is one cmocka program, linked to the library's internals and to
# helpers/*.c. Each test_*.py is run by pytest.

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    message(FATAL_ERROR "The tests need cmocka (libcmocka-dev); -DLAZULI_TESTS=OFF leaves them out")
endif()

add_library(default_tier OBJECT default_tier.c)
add_library(test_needs INTERFACE)
target_include_directories(test_needs SYSTEM INTERFACE "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(test_needs INTERFACE
    lazuli_core $<TARGET_OBJECTS:lazuli_core> $<TARGET_OBJECTS:default_tier> "${CMOCKA_LIBRARY}")
target_link_options(test_needs INTERFACE LINKER:--gc-sections)

file(GLOB support_sources CONFIGURE_DEPENDS helpers/*.c)
add_library(support_for_tests STATIC ${support_sources})
target_link_libraries(support_for_tests PRIVATE test_needs)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS test_sources)
    cmake_path(GET source STEM name)
    add_executable(${name} "${source}")
    target_link_libraries(${name} PRIVATE support_for_tests test_needs)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()

# A short run leaves out what is labelled long, and under the sanitizers also slow_sanitized.
add_test(NAME test_large_graphs_long COMMAND test_large_graphs --long)
set_tests_properties(test_large_graphs_long test_huge_arrays test_other_sizes PROPERTIES LABELS long TIMEOUT 600)
set_tests_properties(test_large_graphs test_loops test_warm test_soak
    PROPERTIES LABELS slow_sanitized)

# These build many kernels, and saving one adds half to its build. Their cost starts them first.
set_tests_properties(test_cpu_frames test_evaluation test_faults test_growth test_holds
    test_large_graphs test_large_graphs_long test_loops test_memory test_random_use test_sorting
    test_sorting_kernels test_updates test_whole_kernels
    PROPERTIES ENVIRONMENT LAZULI_NO_DISK_CACHE=1 COST 1)

# Its own copy of the core stands in for the shared one, for the toolbox too.
target_link_libraries(test_toolbox PRIVATE lazuli::toolbox)
target_link_libraries(test_linalg PRIVATE lazuli::toolbox)
target_link_libraries(test_sparse PRIVATE lazuli::toolbox)

foreach(mock vendors datasheet)
    add_library(mock_${mock} MODULE helpers/mock/${mock}.c)
    target_include_directories(mock_${mock} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
    set_target_properties(mock_${mock} PROPERTIES C_VISIBILITY_PRESET default)
endforeach()
add_library(mock_small_device MODULE helpers/mock/small_device.c)
target_link_libraries(mock_small_device PRIVATE -Wl,--no-as-needed OpenCL::OpenCL ${CMAKE_DL_LIBS})
set_target_properties(mock_small_device PROPERTIES C_VISIBILITY_PRESET default)
add_library(mock_nvidia MODULE helpers/mock/nvidia.c)
target_link_libraries(mock_nvidia PRIVATE -Wl,--no-as-needed OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_link_options(mock_nvidia PRIVATE LINKER:-soname,libcuda.so.1)
set_target_properties(mock_nvidia PROPERTIES C_VISIBILITY_PRESET default)
target_link_options(test_limits PRIVATE
    LINKER:--wrap=clCreateBuffer,--wrap=clEnqueueWriteBuffer,--wrap=clEnqueueNDRangeKernel
    LINKER:--wrap=clGetKernelWorkGroupInfo)
target_link_options(test_tune PRIVATE LINKER:--wrap=clock_gettime,--wrap=clEnqueueNDRangeKernel)
target_link_options(test_threads PRIVATE LINKER:--wrap=clBuildProgram)
target_link_options(test_cache_faults PRIVATE
    LINKER:--wrap=write,--wrap=close,--wrap=renameat,--wrap=unlinkat,--wrap=fsync,--wrap=mkdir)
target_link_options(test_precompile PRIVATE LINKER:--wrap=clBuildProgram)
target_link_options(test_builders PRIVATE
    LINKER:--wrap=clCreateProgramWithSource,--wrap=clGetProgramInfo)
target_compile_definitions(test_builders PRIVATE "BUILDER=\"$<TARGET_FILE:lazuli_builder>\"")
add_dependencies(test_builders lazuli_builder)

# A program for the tests of `lazuli profile` to run.
lazuli_add_program(profiled cli/profiled.c)

# Programs that Lazuli is a guest in, for runtime/test_hosts.py.
foreach(name exit_handler signals small_stack)
    lazuli_add_program(host_${name} runtime/hosts/${name}.c)
endforeach()
add_library(host_plugin MODULE runtime/hosts/plugin.c)
target_link_libraries(host_plugin PRIVATE lazuli::lazuli_static)
add_executable(host_plugin_loader runtime/hosts/plugin_loader.c)
target_include_directories(host_plugin_loader PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(host_plugin_loader PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(host_signals PRIVATE lazuli_toolbox)
target_link_libraries(host_small_stack PRIVATE Threads::Threads)

# mpi/test_mpi.py runs this on several ranks.
if(TARGET lazuli_mpi)
    file(GLOB rank_sources CONFIGURE_DEPENDS mpi/*.c)
    lazuli_add_program(on_ranks ${rank_sources})
    target_link_libraries(on_ranks PRIVATE lazuli::mpi)
    set_target_properties(on_ranks PROPERTIES ENABLE_EXPORTS ON)
endif()

add_subdirectory(faults)
add_subdirectory(fuzz)
