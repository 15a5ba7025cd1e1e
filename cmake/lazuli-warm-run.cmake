# Makes ${bundle}, for a script that lazuli_warm wrote. The old one stays if this fails.

list(FILTER includes INCLUDE REGEX .)
list(FILTER macros INCLUDE REGEX .)
list(TRANSFORM includes PREPEND -I)
list(TRANSFORM macros PREPEND -D)
list(TRANSFORM devices PREPEND --device=)
get_filename_component(bundle_folder "${bundle}" DIRECTORY)
file(MAKE_DIRECTORY "${bundle_folder}")
file(REMOVE "${bundle}.new")

function(_lazuli_warm_run)
    execute_process(RESULT_VARIABLE status COMMAND
        "${command}" warm ${arguments} ${ARGN} --bundle "${bundle}.new" -- ${includes} ${macros})
    if(NOT status EQUAL 0)
        file(REMOVE "${bundle}.new")
        message(FATAL_ERROR "lazuli warm failed for ${bundle}: ${status}")
    endif()
endfunction()

if(NOT devices)
    _lazuli_warm_run()
endif()
foreach(device IN LISTS devices)
    _lazuli_warm_run("${device}")
endforeach()
file(RENAME "${bundle}.new" "${bundle}")
