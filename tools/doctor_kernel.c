// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Finds why the module is not loaded, or will not load. */
#include <string.h>
#include <unistd.h>

#include "doctor.h"

static const char *module_field(const char *module, const char *field)
{
	return output_of(format("modinfo -F %s %s", field, module));
}

static const char *full_kernel(void)
{
	const char *system = read_file("/etc/os-release");

	if (strstr(system, "ubuntu"))
		return "sudo apt install linux-modules-extra-$(uname -r)";
	if (strstr(system, "debian"))
		return format("sudo apt install linux-{image,headers}-%s  # and boot that kernel",
			      output_of("dpkg --print-architecture"));
	return "sudo dnf install kernel-modules-$(uname -r)";
}

/* A distribution's own modules are below kernel/, which depmod calls built-in. */
static bool check_core(void)
{
	const char *path = module_field("ib_core", "filename");

	if (!is_loaded("ib_uverbs") && !*module_field("ib_uverbs", "filename")) {
		finding("rdma-modules", "This kernel lacks the RDMA modules, as cloud kernels may.",
			full_kernel());
		return false;
	}
	if (*path == '/' && !strstr(path, "/kernel/drivers/")) {
		finding("vendor-core",
			format("%s replaces the kernel's RDMA core, for which xroce is built.",
			       path),
			format("echo search %s | sudo install -Dm644 /dev/stdin %s && %s",
			       "built-in updates extra weak-updates",
			       "/etc/depmod.d/00-xroce.conf", "sudo depmod  # and reboot"));
		return false;
	}
	return true;
}

static bool needs_signature(void)
{
	const char *lockdown = read_file("/sys/kernel/security/lockdown");

	return *read_file("/sys/module/module/parameters/sig_enforce") == 'Y' ||
	       (*lockdown && !strstr(lockdown, "[none]"));
}

static bool check_signature(void)
{
	const char *signer = module_field("xroce", "signer");

	if (!needs_signature() || (*signer && strstr(read_file("/proc/keys"), signer)))
		return true;
	if (*signer)
		finding("signature",
			format("This kernel %s the key \"%s\", with which xroce is signed.",
			       geteuid() ? "may not trust" : "does not trust", signer),
			"sudo mokutil --import /var/lib/dkms/mok.pub  # and confirm at next boot");
	else
		finding("signature", "This kernel takes only signed modules, and xroce is not one.",
			"sudo mokutil --disable-validation  # or sign it: see docs/install.md");
	return false;
}

bool check_module(void)
{
	if (is_loaded("xroce")) {
		if (!is_loaded("rdma_ucm"))
			finding("rdma-cm", "Programs that use rdma_cm need the module rdma_ucm.",
				"sudo modprobe rdma_ucm");
		return true;
	}
	if (!check_core())
		return false;
	if (!*module_field("xroce", "filename"))
		finding("module", "The xroce module is not installed for this kernel.",
			exists("/usr/src/xroce-" XROCE_VERSION) ?
			"sudo apt install linux-headers-$(uname -r) && sudo dkms autoinstall" :
			"make && sudo make install  # in xroce's source");
	else if (check_signature())
		finding("module", "The xroce module is not loaded.", "sudo modprobe xroce");
	return false;
}
