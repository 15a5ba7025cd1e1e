# lazuli_warm(<target> [BUNDLE <name>] [AT_INSTALL] [DESTINATION <folder>] [NO_SCAN]
#             [INPUTS <file>...] [DEFINE <file.cl>...] [DEVICES <device>...] [OPTIONS <flag>...])
#
# Runs `lazuli warm` on the target's .lz and C sources and on INPUTS, and makes a bundle for
# LAZULI_BUNDLES. See docs/warming.md.

function(lazuli_warm target)
    cmake_parse_arguments(PARSE_ARGV 1 arg
        "AT_INSTALL;NO_SCAN" "BUNDLE;DESTINATION" "INPUTS;DEFINE;DEVICES;OPTIONS")
    if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR
            "lazuli_warm: cannot use ${arg_UNPARSED_ARGUMENTS}${arg_KEYWORDS_MISSING_VALUES}")
    endif()
    if(NOT TARGET ${target})
        message(FATAL_ERROR "lazuli_warm: there is no target named ${target}")
    endif()
    if(NOT arg_BUNDLE)
        set(arg_BUNDLE "${target}.lzb")
    endif()
    if(arg_AT_INSTALL AND NOT arg_DESTINATION)
        set(arg_DESTINATION "share/${target}")
    endif()

    get_target_property(folder ${target} SOURCE_DIR)
    get_target_property(sources ${target} SOURCES)
    if(arg_NO_SCAN)
        list(FILTER sources INCLUDE REGEX "\\.lz$")
    else()
        list(FILTER sources INCLUDE REGEX "\\.(lz|c|cc|cpp|cxx)$")
    endif()
    set(files)
    foreach(file IN LISTS sources)
        get_filename_component(file "${file}" ABSOLUTE BASE_DIR "${folder}")
        list(APPEND files "${file}")
    endforeach()
    foreach(file IN LISTS arg_INPUTS)
        get_filename_component(file "${file}" ABSOLUTE)
        list(APPEND files "${file}")
    endforeach()
    set(arguments ${files} ${arg_OPTIONS})
    foreach(file IN LISTS arg_DEFINE)
        get_filename_component(file "${file}" ABSOLUTE)
        list(APPEND files "${file}")
        list(APPEND arguments --define "${file}")
    endforeach()
    set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
    set(macros "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")

    # Both times run one script, which starts afresh so that no kernel of an older source stays.
    set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}_warm$<$<BOOL:$<CONFIG>>:-$<CONFIG>>.cmake")
    file(GENERATE OUTPUT "${script}" CONTENT "
set(arguments [==[${arguments}]==])
set(devices [==[${arg_DEVICES}]==])
set(includes [==[${includes}]==])
set(macros [==[${macros}]==])
set(command [==[$<TARGET_FILE:lazuli::command>]==])
include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/lazuli-warm-run.cmake]==])
")
    if(arg_AT_INSTALL)
        if(NOT IS_ABSOLUTE "${arg_DESTINATION}")
            set(arg_DESTINATION "\${CMAKE_INSTALL_PREFIX}/${arg_DESTINATION}")
        endif()
        install(CODE "set(bundle \"\$ENV{DESTDIR}${arg_DESTINATION}/${arg_BUNDLE}\")
            include([==[${script}]==])
            list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"${arg_DESTINATION}/${arg_BUNDLE}\")")
        return()
    endif()
    # The target stands for the headers that its sources include.
    set(bundle "${CMAKE_CURRENT_BINARY_DIR}/${arg_BUNDLE}")
    add_custom_command(OUTPUT "${bundle}"
        COMMAND "${CMAKE_COMMAND}" "-Dbundle=${bundle}" -P "${script}"
        DEPENDS ${target} lazuli::command "${script}" ${files}
        COMMENT "Warming ${arg_BUNDLE}" VERBATIM)
    add_custom_target(${target}_warm ALL DEPENDS "${bundle}")
    if(arg_DESTINATION)
        install(FILES "${bundle}" DESTINATION "${arg_DESTINATION}")
    endif()
endfunction()
