# What `cmake --install` copies. Every path in it is relative, so the prefix can be moved.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/lazuli")

install(FILES docs/man/lazuli.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES docs/man/lazuli.3 DESTINATION "${CMAKE_INSTALL_MANDIR}/man3")
install(DIRECTORY docs/ TYPE DOC PATTERN man EXCLUDE)
install(FILES CHANGELOG.md CONTRIBUTING.md TYPE DOC)

install(DIRECTORY include/ TYPE INCLUDE)
install(TARGETS lazuli lazuli_toolbox EXPORT lazuli-targets)
install(TARGETS lazuli_builder DESTINATION "${CMAKE_INSTALL_LIBDIR}/liblazuli")
install(TARGETS lazuli_static EXPORT lazuli-static-targets)

file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
add_executable(installed_command)
target_link_libraries(installed_command PRIVATE command_objects)
set_target_properties(installed_command PROPERTIES OUTPUT_NAME lazuli EXPORT_NAME command
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/for_install/bin")
lazuli_link_as_installed(installed_command "$ORIGIN/${bin_to_lib}")
install(TARGETS installed_command EXPORT lazuli-targets)

install(EXPORT lazuli-targets NAMESPACE lazuli:: DESTINATION "${package_dir}")
install(EXPORT lazuli-static-targets NAMESPACE lazuli:: DESTINATION "${package_dir}")
write_basic_package_version_file(lazuli-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/lazuli-config.cmake "${PROJECT_BINARY_DIR}/lazuli-config-version.cmake"
    cmake/lazuli-warm.cmake cmake/lazuli-warm-run.cmake DESTINATION "${package_dir}")

set(pc_dir "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
file(RELATIVE_PATH pc_to_include "${pc_dir}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(packages lazuli lazuli-toolbox)
if(TARGET lazuli_mpi)
    install(TARGETS lazuli_mpi EXPORT lazuli-mpi-targets)
    install(EXPORT lazuli-mpi-targets NAMESPACE lazuli:: DESTINATION "${package_dir}")
    list(APPEND packages lazuli-mpi)
endif()
foreach(package IN LISTS packages)
    configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/${package}.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()
