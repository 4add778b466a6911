/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A view is the host's files, the initramfs's /layer above them, and on top the changes, which stay
 * in memory. Job 0 uses the view that the guest has booted with. A kept guest gives each command
 * another job, with a new view that has nothing cached, and with a cgroup by which to end it.
 */
#ifndef XROCE_AGENT_VIEW_H
#define XROCE_AGENT_VIEW_H

/* Is a link to the job's number. */
#define JOB_LINK	"/.job"

/* Leaves the initramfs for view 0, and mounts what every view shares. */
void enter_first_view(void);
/* Moves this process into a job, and begins that if need be. */
void enter_job(unsigned int job);
/* Kills the job's processes, and drops its view. */
void end_job(unsigned int job);

#endif
