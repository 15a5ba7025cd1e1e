# Writes OUTPUT, the C source of the tables in runtime/devices/opencl_names.h, from the OpenCL
# headers in the folder HEADERS. Values are copied as text, so the tables also hold the constants of
# later versions of OpenCL and of other systems, whose headers could not be included.

cmake_minimum_required(VERSION 3.21)
set(define "^#define[ \t]+(CL_[A-Za-z0-9_]+)[ \t]+(-?[0-9][0-9A-Fa-fx]*|\\(1 << [0-9]+\\))")

# cl.h heads each group of constants with a comment that starts with their type.
file(STRINGS "${HEADERS}/cl.h" lines REGEX "^/\\* |${define}")
foreach(line IN LISTS lines)
    if(line MATCHES "${define}")
        string(APPEND rows_${group} "    {${CMAKE_MATCH_2}, \"${CMAKE_MATCH_1}\"},\n")
    elseif(line MATCHES "^/\\* (cl_)?([A-Za-z_]+)")
        string(TOLOWER "${CMAKE_MATCH_2}" group)
    endif()
endforeach()

# The extensions' headers have no such order: errors and commands are known by their form.
file(GLOB extensions "${HEADERS}/cl_*.h")
list(FILTER extensions EXCLUDE REGEX "/cl_(platform|half|version|icd|layer)\\.h$")
foreach(header IN LISTS extensions)
    file(STRINGS "${header}" lines REGEX "${define}")
    foreach(line IN LISTS lines)
        string(REGEX MATCH "${define}" line "${line}")
        set(name "${CMAKE_MATCH_1}")
        set(value "${CMAKE_MATCH_2}")
        if(value MATCHES "^-[0-9][0-9]+$")
            string(APPEND rows_error "    {${value}, \"${name}\"},\n")
        elseif(value MATCHES "^0x....$" AND name MATCHES "^CL_COMMAND_"
               AND NOT name MATCHES "^CL_COMMAND_BUFFER_")
            string(APPEND rows_command_type "    {${value}, \"${name}\"},\n")
        endif()
    endforeach()
endforeach()

set(source "#include \"runtime/devices/opencl_names.h\"\n")
foreach(group error command_type build_status device_type device_fp_config device_mem_cache_type
        device_local_mem_type device_exec_capabilities command_queue_properties
        device_partition_property device_affinity_domain device_svm_capabilities
        device_atomic_capabilities device_device_enqueue_capabilities)
    if(NOT rows_${group})
        message(FATAL_ERROR "${HEADERS}/cl.h lacks the constants of ${group}; "
            "Lazuli is built with the headers of OpenCL 3.0 or later")
    endif()
    string(APPEND source "\nconst opencl_name names_${group}[] = {\n${rows_${group}}    {0, 0}};\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}")
