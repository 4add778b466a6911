# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What a cluster's administrator would have set up: host names, and MPI's defaults."""
from plan import RAILS, Layout, Plan

HOST_FILE = '/etc/xroce/hosts'

MPI_SETTINGS = {
    # MPICH
    'HYDRA_HOST_FILE': f'{HOST_FILE}.mpich',
    # Open MPI 4 and 5. The hosts share their CPUs, so no rank is bound to one, or keeps one.
    'OMPI_ALLOW_RUN_AS_ROOT': '1',
    'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
    'OMPI_MCA_orte_default_hostfile': f'{HOST_FILE}.openmpi',
    'PRTE_MCA_prte_default_hostfile': f'{HOST_FILE}.openmpi',
    'OMPI_MCA_rmaps_base_oversubscribe': '1',
    'PRTE_MCA_rmaps_default_mapping_policy': 'node:oversubscribe',
    'OMPI_MCA_hwloc_base_binding_policy': 'none',
    'PRTE_MCA_hwloc_default_binding_policy': 'none',
    'OMPI_MCA_mpi_yield_when_idle': '1',
    # Open MPI keeps UCX for one maker's adapters, and Debian's for none. It would use TCP.
    'OMPI_MCA_pml': 'ucx',
    'OMPI_MCA_opal_common_ucx_devices': 'any',
}


def files(plan: Plan) -> dict[str, str]:
    """Returns the text of each file, by its path in the guest."""
    if not plan.hosts:
        return {}
    names = plan.host_names
    lines = ['127.0.0.1 localhost', '::1 localhost',
             '10.0.1.254 guest' if plan.layout is Layout.SWITCHED else '127.0.1.1 guest']
    for number, name in enumerate(names, 1):
        lines += [f'10.0.{rail}.{number} {name + " " if rail == 1 else ""}{name}{rail}'
                  for rail in RAILS]
    return {
        '/etc/hosts': ''.join(f'{line}\n' for line in lines),
        f'{HOST_FILE}.mpich': ''.join(f'{name}:1\n' for name in names),
        f'{HOST_FILE}.openmpi': ''.join(f'{name} slots=1\n' for name in names),
    }


def settings(plan: Plan) -> dict[str, str]:
    """Returns defaults for the user's environment."""
    return MPI_SETTINGS if plan.layout in (Layout.SWITCHED, Layout.MACHINES) else {}
