# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# libfabric, UCX and Open MPI with their default settings, and no transport but this one.

# fabric PROVIDER ENDPOINT DOMAIN-SUFFIX
fabric() {
	local command="fi_pingpong -p $1 -e $2 -c"

	matches "$(pair b "$command -d xr_b${3:-}" a "$command -d xr_a${3:-} 10.0.1.2")" '^1k +10 +=10 '
	(($(counted xr_b 1 rx_accepted) >= 30))
}

test_libfabric_rxm() { fabric 'verbs;ofi_rxm' rdm; }
slow_libfabric_msg() { fabric verbs msg; }
slow_libfabric_dgram() { fabric verbs dgram -dgram; }

ucx() {
	local command="UCX_TLS=$1 ucx_perftest -t $2 -s $3 -n 100 -w 10"

	# Built with MPI, it takes any run without a terminal for one of mpirun's.
	[[ $(ucx_perftest -h 2>&1) != *'-P <0|1>'* ]] || command+=' -P 0'

	matches "$(pair b "env UCX_NET_DEVICES=xr_b:1 $command" \
		a "env UCX_NET_DEVICES=xr_a:1 $command 10.0.1.2")" '^Final: +100 '
}

test_ucx_rc() { ucx rc_verbs,ud_verbs tag_bw 100000; }
slow_ucx_ud() { ucx ud_verbs tag_bw 100000; }

slow_ucx_one_sided() {
	ucx rc_verbs,ud_verbs ucp_put_bw 100000
	ucx rc_verbs,ud_verbs ucp_get 100000
	ucx rc_verbs,ud_verbs ucp_fadd 8
}

# mpi 'SETTING FOR A HOST' OPTION...: tests/mpi.c, two ranks on each host. @ stands for its device.
mpi() {
	# shellcheck disable=SC2016 # Each rank expands it.
	local setting=$1 rank='((OMPI_COMM_WORLD_RANK < 2)) && export "$0" || export "$1"; exec build/tests/mpi'
	shift

	joint_lab
	# libfabric would spread the ranks over networks that do not reach each other.
	ip link delete a2
	ip -6 address flush dev a1
	ip -6 address flush dev b1
	matches "$(timeout 900 mpirun --allow-run-as-root --oversubscribe --mca btl self "$@" -n 4 \
		bash -c "$rank" "${setting/@/xr_a}" "${setting/@/xr_b}" 2>&1)" \
		'^4 ranks: all data is right$'
	(($(</sys/class/net/b1/statistics/rx_bytes) > 4 << 20))
}

# Unless it is told otherwise, Open MPI keeps UCX for one maker's adapters.
mpi_on_ucx() {
	UCX_TLS=$1 mpi UCX_NET_DEVICES=@:1 --mca pml ucx --mca pml_ucx_tls any \
		--mca pml_ucx_devices any
}

slow_open_mpi_on_ucx_rc() { mpi_on_ucx rc_verbs,ud_verbs:aux; }
slow_open_mpi_on_ucx_ud() { mpi_on_ucx ud_verbs; }

# pages COMMAND...: it must use an on-demand region.
pages() {
	rm -f /run/paged
	until_true 300 sh -c 'rdma statistic show mr | grep -q "page_faults [1-9]"' && touch /run/paged &
	"$@"
	[ -e /run/paged ]
}

slow_ucx_with_paging() { UCX_IB_ODP_MAX_SIZE=inf UCX_REG_NONBLOCK_MEM_TYPES=host pages ucx_paged; }
ucx_paged() { ucx rc_verbs,ud_verbs 'ucp_put_bw -B' 4000000; }

slow_open_mpi_on_ucx_with_paging() {
	# Its UCX_IB_REG_METHODS=odp crashes in uct_ib_md_close(), which passes the wrong argument.
	[[ $(ucx_info -f) = *REG_NONBLOCK_MEM_TYPES* ]] || skip 'this UCX cannot page for MPI'
	UCX_REG_NONBLOCK_MEM_TYPES=host pages slow_open_mpi_on_ucx_rc
}

slow_open_mpi_on_libfabric_with_paging() { FI_VERBS_USE_ODP=1 pages slow_open_mpi_on_libfabric; }

slow_open_mpi_on_libfabric() {
	mpi FI_VERBS_DEVICE_NAME=@ --mca pml cm --mca mtl ofi \
		--mca mtl_ofi_provider_include 'verbs;ofi_rxm'
}
