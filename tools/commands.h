/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The commands. Each reads its own arguments, and returns only if it has succeeded. */
#ifndef XROCE_TOOLS_COMMANDS_H
#define XROCE_TOOLS_COMMANDS_H

/* ports.c */
void command_add(void);
void command_port(void);

/* paths.c */
void command_migrate(void);
void command_wait(void);
void command_backup(void);

/* check/ */
void command_check(void);

/* One file each */
void command_status(void);
void command_watch(void);
void command_inject(void);
void command_profile(void);
void command_doctor(void);

#endif
