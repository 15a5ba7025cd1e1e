# liblazuli-mpi, which uses the core through its public headers. Nothing else links MPI.

find_package(MPI 3 COMPONENTS C)
if(NOT MPI_C_FOUND)
    return()
endif()

file(GLOB mpi_sources CONFIGURE_DEPENDS *.c)
add_library(lazuli_mpi SHARED ${mpi_sources})
add_library(lazuli::mpi ALIAS lazuli_mpi)
set_target_properties(lazuli_mpi PROPERTIES
    OUTPUT_NAME lazuli-mpi EXPORT_NAME mpi
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY "${library_folder}")
lazuli_link_as_installed(lazuli_mpi "$ORIGIN")
target_include_directories(lazuli_mpi PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(lazuli_mpi SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(lazuli_mpi PUBLIC lazuli MPI::MPI_C PRIVATE lazuli_support)
