# liblazuli-mpi, which uses the core through its public headers. Nothing else links MPI.

find_package(MPI 3 COMPONENTS C)
if(NOT MPI_C_FOUND)
    return()
endif()

file(GLOB mpi_sources CONFIGURE_DEPENDS *.c)
lazuli_add_library(mpi ${mpi_sources})
target_include_directories(lazuli_mpi SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(lazuli_mpi PUBLIC lazuli MPI::MPI_C PRIVATE lazuli_support)
