"""Runs programs on several MPI ranks of this machine."""

from harness import COMMAND
from system_tools import output_of

BUILD = COMMAND.parent

# For Open MPI 4 and 5: shared memory only, more ranks than cores, and root in a container.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm_rsh_agent": "false",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    # Or mpirun would start OpenCL's loader, which may cut OCL_ICD_FILENAMES short for the ranks.
    "HWLOC_COMPONENTS": "-opencl",
}


def mpirun(ranks):
    return ["mpirun", "--oversubscribe", "--bind-to", "none", "--timeout", "600", "-n", str(ranks)]


def output_on(ranks, *command, **environment):
    return output_of(*mpirun(ranks), *command, **MPI_SETTINGS | environment)
