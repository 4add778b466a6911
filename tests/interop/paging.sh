# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# On-demand paging with a disk and with swap. perftest.sh and middleware.sh have it in others' programs.

slow_rdma_writes_reach_a_file_on_ext4() {
	modprobe -a brd ext4
	mkfs.ext4 -q /dev/ram0
	mount /dev/ram0 /mnt
	afterwards umount /mnt
	afterwards rmmod brd
	"$VERBS" write_to_a_file
	umount /mnt
	mount /dev/ram0 /mnt
	[[ $(stat -c %s /mnt/file) = 4194304 && -z $(tr -d z </mnt/file) ]]
}

slow_pages_are_swapped_out_under_traffic() {
	modprobe brd
	mkswap -q /dev/ram1
	swapon /dev/ram1
	afterwards swapoff /dev/ram1
	afterwards rmmod brd
	"$VERBS" mix_with_swapping
}

slow_a_paged_transfer_survives_a_cut() { "$VERBS" page_through_a_cut; }

slow_a_lossy_link_and_page_faults_together_lose_nothing() {
	on a tc qdisc add dev a1 root netem delay 2ms 1ms loss 2% duplicate 1%
	afterwards on a tc qdisc delete dev a1 root
	"$VERBS" page_on_a_bad_link
}
