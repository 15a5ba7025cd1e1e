# The Python package. Its install component, `python`, is the contents of a wheel:
#
#     lazuli/*.py, _core.abi3.so    the package
#     lazuli/lib, bin, include      a prefix like any other, with the libraries that it needs
#
# The executables and the extension have a DT_RPATH, which also serves the libraries that they load.

if(SKBUILD)
    set(needed REQUIRED)
endif()
find_package(Python 3.11 ${needed} COMPONENTS Interpreter Development.Module)
if(NOT Python_Development.Module_FOUND)
    return()
endif()

file(GLOB extension_sources CONFIGURE_DEPENDS *.c)
add_library(python_extension MODULE ${extension_sources})
# One binary serves every Python from 3.11 on.
target_compile_definitions(python_extension PRIVATE Py_LIMITED_API=0x030B0000)
target_link_libraries(python_extension PRIVATE Python::Module lazuli::toolbox)
set_target_properties(python_extension PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so)

add_executable(python_command)
target_link_libraries(python_command PRIVATE command_objects)
set_target_properties(python_command PROPERTIES OUTPUT_NAME lazuli)

add_executable(python_builder ../builder/main.c $<TARGET_OBJECTS:lazuli_core>)
target_link_libraries(python_builder PRIVATE lazuli_core)
target_link_options(python_builder PRIVATE LINKER:--gc-sections)
set_target_properties(python_builder PROPERTIES OUTPUT_NAME lazuli-builder)

function(python_install target folder libraries)
    lazuli_link_as_installed(${target} "$ORIGIN/${libraries}")
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF)
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
    install(TARGETS ${target} DESTINATION lazuli/${folder} COMPONENT python EXCLUDE_FROM_ALL)
endfunction()
python_install(python_extension . lib)
python_install(python_command bin ../lib)
python_install(python_builder lib/liblazuli ..)

set(stubs __init__.pyi linalg.pyi fft.pyi)
list(TRANSFORM stubs PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
add_custom_command(OUTPUT ${stubs}
    COMMAND "${CMAKE_COMMAND}" -E env "LD_LIBRARY_PATH=${library_folder}" "${Python_EXECUTABLE}" -B
        "${CMAKE_CURRENT_SOURCE_DIR}/stubs.py" "$<TARGET_FILE:python_extension>" .
    DEPENDS python_extension lazuli lazuli_toolbox stubs.py lazuli/_catalog.py lazuli/__init__.py
    COMMENT "Writing the type stubs" VERBATIM)
add_custom_target(python_package ALL DEPENDS ${stubs} python_command python_builder)

install(DIRECTORY lazuli DESTINATION . COMPONENT python EXCLUDE_FROM_ALL
    FILES_MATCHING PATTERN *.py PATTERN *.pyi PATTERN py.typed PATTERN __pycache__ EXCLUDE)
install(FILES ${stubs} DESTINATION lazuli COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY ../include DESTINATION lazuli COMPONENT python EXCLUDE_FROM_ALL)
install(CODE "
    set(libraries \"$<TARGET_SONAME_FILE:lazuli>;$<TARGET_SONAME_FILE:lazuli_toolbox>\")
    include(\"${CMAKE_CURRENT_SOURCE_DIR}/libraries.cmake\")" COMPONENT python EXCLUDE_FROM_ALL)
