#include "runtime/devices/opencl_names.h"

#include "lazuli/devices.h"

const char *opencl_name_of(const opencl_name *names, int64_t value)
{
    while (names->name && names->value != value)
        names++;
    return names->name;
}

const char *lz_opencl_error_name(int32_t code)
{
    return opencl_name_of(names_error, code);
}

const char *lz_opencl_command_name(uint32_t command_type)
{
    return opencl_name_of(names_command_type, command_type);
}

const char *lz_opencl_build_status_name(int32_t build_status)
{
    return opencl_name_of(names_build_status, build_status);
}
