/* Which properties there are, who offers each, and how its answer is laid out. */
#ifndef RUNTIME_DEVICES_PROPERTY_TABLE_H
#define RUNTIME_DEVICES_PROPERTY_TABLE_H

#include "runtime/devices/opencl_names.h"

typedef enum answer_form {
    FORM_BOOL,
    FORM_NUMBER, /* unsigned, of any width */
    FORM_BYTES,  /* the next five are numbers with a unit */
    FORM_BITS,
    FORM_MEGAHERTZ,
    FORM_NANOSECONDS,
    FORM_KIBIBYTES, /* size_t each */
    FORM_SIZES,     /* size_t each */
    FORM_TEXT,
    FORM_WORDS,     /* between spaces or semicolons */
    FORM_CONSTANT,  /* one of `names` */
    FORM_FLAGS,     /* any of `names` */
    FORM_PARTITION, /* cl_device_partition_property each, up to a zero */
    FORM_PLATFORM,
    FORM_DEVICE,
    FORM_VERSION,
    FORM_VERSIONED_NAMES,
    FORM_UUID,
    FORM_PCI_ADDRESS,
    FORM_AMD_TOPOLOGY
} answer_form;

/* A table ends with a NULL name. */
typedef struct property_row {
    const char *name;
    uint16_t query;
    uint8_t form;
    uint8_t version; /* the first OpenCL to have it, times ten; 0 if an extension brings it */
    const char *extension;
    const opencl_name *names;
} property_row;

extern const property_row platform_properties[], device_properties[];

#endif
