/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Profiles: the built-in ones, users' files, and the output of `ibv_devinfo -v`. */
#ifndef XROCE_TOOLS_PROFILE_H
#define XROCE_TOOLS_PROFILE_H

#include "setting.h"

/* Whether a word of the command line begins a profile's settings. */
bool is_setting(const char *word);
/* Reads the rest of the command line: [like PROFILE] [SETTING VALUE]... */
struct xroce_profile args_profile(void);
/* Returns false if no built-in profile has that name. */
bool find_profile(struct xroce_profile *profile, const char *name);

#endif
