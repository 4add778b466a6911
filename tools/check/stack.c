// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <signal.h>
#include <string.h>

#include "../fail.h"
#include "../system.h"
#include "stack.h"

static char *copy(const char *text)
{
	return text ? format("%s", text) : NULL;
}

static void free_frame(struct frame *frame)
{
	free(frame->function);
	free(frame->file);
	free(frame->module);
}

void free_stack(struct stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++)
		free_frame(&stack->frames[i]);
	free(stack->frames);
	free(stack->what);
}

/* These lie between the program and the checker, or the kernel. */
static bool is_plumbing(const struct frame *frame)
{
	static const char * const libraries[] = { "libxroce.so", "libibverbs.so", "libc.so" };

	for (size_t i = 0; frame->module && i < sizeof(libraries) / sizeof(libraries[0]); i++)
		if (!strncmp(basename(frame->module), libraries[i], strlen(libraries[i])))
			return true;
	return frame->file && strstr(frame->file, "/infiniband/verbs.h");
}

static void add_frame(struct stack *stack, const struct frame *frame)
{
	const char *last = stack->depth ? stack->frames[stack->depth - 1].function : NULL;

	if (stack->depth ? last && !strcmp(last, "main") : is_plumbing(frame))
		return;
	stack->frames = resize(stack->frames, stack->depth + 1, sizeof(*frame));
	stack->frames[stack->depth++] = (struct frame){
		copy(frame->function), copy(frame->file), frame->line, copy(frame->module),
		frame->offset,
	};
}

/* dwfl_module_addrdie() would need an index that clang does not write. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
	Dwarf_Die *unit = NULL;

	while ((unit = dwfl_module_nextcu(module, unit, bias)))
		if (dwarf_haspc(unit, address - *bias) > 0)
			break;
	return unit;
}

static Dwarf_Word number_in(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

/* Adds a frame for each function that is inlined at @address, and leaves the real one in @frame. */
static void add_inlined(struct stack *stack, struct frame *frame, Dwarf_Die *unit,
			Dwarf_Addr address)
{
	Dwarf_Die *innermost = NULL, *scopes = NULL;
	Dwarf_Files *files = NULL;
	int count = 0;

	if (dwarf_getscopes(unit, address, &innermost) > 0)
		count = dwarf_getscopes_die(innermost, &scopes);
	dwarf_getsrcfiles(unit, &files, NULL);
	for (int i = 0; i < count; i++) {
		int tag = dwarf_tag(&scopes[i]);

		if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
			continue;
		frame->function = (char *)dwarf_diename(&scopes[i]) ?: frame->function;
		if (tag == DW_TAG_subprogram)
			break;
		add_frame(stack, frame);
		frame->file = (char *)dwarf_filesrc(files, number_in(&scopes[i], DW_AT_call_file),
						    NULL, NULL);
		frame->line = number_in(&scopes[i], DW_AT_call_line);
	}
	free(innermost);
	free(scopes);
}

static void add_address(struct stack *stack, Dwfl *dwfl, Dwarf_Addr address)
{
	Dwfl_Module *module = dwfl_addrmodule(dwfl, address);
	struct frame frame = { .offset = address };
	Dwarf_Die *unit = NULL;
	Dwarf_Addr start, bias;
	GElf_Off within;
	GElf_Sym symbol;

	if (module) {
		frame.module = (char *)dwfl_module_info(module, NULL, &start, NULL, NULL, NULL,
							NULL, NULL);
		frame.offset -= start;
	}
	/* The C library's debugging information takes long to read, and explains nothing. */
	if (module && !is_plumbing(&frame)) {
		unit = find_unit(module, address, &bias);
		frame.function = (char *)dwfl_module_addrinfo(module, address, &within, &symbol,
							      NULL, NULL, NULL);
		/* In a stripped file, the nearest symbol need not be the right one. */
		if (frame.function && within >= symbol.st_size)
			frame.function = NULL;
	}
	if (unit) {
		Dwarf_Line *line = dwarf_getsrc_die(unit, address - bias);

		frame.file = (char *)dwarf_linesrc(line, NULL, NULL);
		dwarf_lineno(line, &frame.line);
		add_inlined(stack, &frame, unit, address - bias);
	}
	add_frame(stack, &frame);
}

static int note_frame(Dwfl_Frame *frame, void *arg)
{
	struct check_call *call = arg;
	Dwarf_Addr address;

	if (call->depth == CHECK_MAX_FRAMES || !dwfl_frame_pc(frame, &address, NULL))
		return DWARF_CB_ABORT;
	call->frames[call->depth++] = address;
	return DWARF_CB_OK;
}

/* In another PID namespace, the number that a thread knows is not the one that it has here. */
static bool has_thread(pid_t pid, pid_t tid)
{
	return !tgkill(pid, tid, 0);
}

void resolve_stacks(pid_t pid, const struct check_finding *finding, struct stack *stacks)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = dwfl_linux_proc_find_elf,
		.find_debuginfo = dwfl_standard_find_debuginfo,
	};
	Dwfl *dwfl = dwfl_begin(&callbacks);

	dwfl_linux_proc_report(dwfl, pid);
	dwfl_report_end(dwfl, NULL, NULL);
	for (uint32_t i = 0; i < finding->num_calls; i++) {
		struct check_call call = finding->calls[i];

		/* This stops the thread for a moment, with ptrace(). */
		if (call.sleeper && has_thread(pid, call.sleeper) &&
		    !dwfl_linux_proc_attach(dwfl, pid, false))
			dwfl_getthread_frames(dwfl, call.sleeper, note_frame, &call);
		stacks[i] = (struct stack){};
		stacks[i].what = format("%.*s", (int)sizeof(call.what), call.what);
		/* A return address may already belong to the line after the call. */
		for (uint32_t frame = 0; frame < call.depth && frame < CHECK_MAX_FRAMES; frame++)
			add_address(&stacks[i], dwfl, call.frames[frame] - 1);
	}
	dwfl_end(dwfl);
}
