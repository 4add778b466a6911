# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The tools that watch adapters.

test_a_device_says_what_it_is() {
	local version

	version=$(xroce --version)
	[ "$(cat /sys/class/infiniband/xr_a/{board_id,hca_type,fw_ver} | xargs)" = "xroce $version" ]
	matches "$(ibv_devinfo -d xr_a)" "fw_ver:\s+${version#* }$"
}

slow_ibstat_and_lstopo_list_it() {
	local version

	version=$(xroce --version)
	matches "$(ibstat xr_a)" "Firmware version: ${version#* }$"
	matches "$(lstopo-no-graphics)" 'OpenFabrics "xr_a"'
}

metrics() {
	python3 -c 'import urllib.request as u; print(u.urlopen("http://127.0.0.1:9100/metrics").read().decode())' \
		>/run/metrics 2>&1
}

slow_the_node_exporter_shows_its_counters() {
	ip link set lo up
	pair b 'rping -s -C 3' a 'rping -c -C 3 -a 10.0.1.2'
	"$XROCE_CACHE/servers/usr/bin/prometheus-node-exporter" >/run/exporter 2>&1 &
	afterwards kill $!
	until_true 60 metrics
	grep infiniband /run/metrics >/run/ours
	matches "$(</run/ours)" '^node_scrape_collector_success\{collector="infiniband"\} 1$'
	matches "$(</run/ours)" '^node_infiniband_info\{board_id="xroce",device="xr_a"'
	matches "$(</run/ours)" '^node_infiniband_port_packets_transmitted_total\{device="xr_a",port="1"\} [1-9]'
}
