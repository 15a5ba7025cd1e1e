# Each file is one program over the public API. They link OpenCL for their hand-written baselines.

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
file(GLOB bench_sources CONFIGURE_DEPENDS *.c)
if(NOT TARGET lazuli_mpi)
    list(FILTER bench_sources EXCLUDE REGEX "_mpi\\.c$")
endif()
foreach(source IN LISTS bench_sources)
    cmake_path(GET source STEM name)
    lazuli_add_program(bench_${name} "${source}" ${support_sources})
    set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(bench_${name} PRIVATE lazuli::toolbox OpenCL::OpenCL)
endforeach()

if(TARGET lazuli_mpi)
    target_link_libraries(bench_scaling_mpi PRIVATE lazuli::mpi)
endif()

file(GLOB whole_sources CONFIGURE_DEPENDS whole/*.c)
target_sources(bench_programs PRIVATE ${whole_sources})

# So that a copy of the build folder can run the comparison.
foreach(script compare_programs program_peers compare peers results)
    configure_file(${script}.py ${script}.py COPYONLY)
endforeach()
