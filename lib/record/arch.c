#include "record/arch.h"

#include <errno.h>
#include <linux/audit.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

bool position_read(struct position *position, pid_t thread)
{
	struct __ptrace_syscall_info info;

	if (ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info) <= 0 ||
	    info.arch != cpu.audit_arch)
		return false;
	*position = (struct position){info.instruction_pointer, info.stack_pointer};
	return true;
}

bool registers_read(struct registers *registers, pid_t thread)
{
	struct iovec room = {&registers->user, sizeof registers->user};

	return cpu.machine != EM_NONE &&
	       ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &room) == 0 &&
	       room.iov_len == sizeof registers->user;
}

bool registers_write(const struct registers *registers, pid_t thread)
{
	struct iovec room = {(void *)&registers->user, sizeof registers->user};

	return ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &room) == 0;
}

bool registers_read_for_emulator(struct emulated_thread *registers, pid_t thread)
{
#if defined(__x86_64__)
	struct user_regs_struct user;
	struct user_fpregs_struct sse;

	if (ptrace(PTRACE_GETREGS, thread, 0, &user) != 0 ||
	    ptrace(PTRACE_GETFPREGS, thread, 0, &sse) != 0)
		return false;
	*registers = (struct emulated_thread){
		.general = {user.rax, user.rcx, user.rdx, user.rbx, user.rsp, user.rbp, user.rsi,
			    user.rdi, user.r8, user.r9, user.r10, user.r11, user.r12, user.r13,
			    user.r14, user.r15, [GENERAL_FS_BASE] = user.fs_base},
		.flags = {.carry = user.eflags & 0x1,
			  .parity = user.eflags & 0x4,
			  .zero = user.eflags & 0x40,
			  .sign = user.eflags & 0x80,
			  .overflow = user.eflags & 0x800},
	};
	for (size_t i = 0; i < sizeof sse.xmm_space / 16; i++)
		memcpy(registers->vectors[i].bytes, &sse.xmm_space[4 * i], 16);
	return true;
#else
	(void)registers;
	(void)thread;
	return false;
#endif
}

#if defined(__x86_64__)

/* The kernel's own values, which only a tracer ever sees. */
enum {
	ERESTARTNOHAND = 514,
	ERESTART_RESTARTBLOCK = 516,
};

const struct cpu cpu = {
	.machine = EM_X86_64,
	.audit_arch = AUDIT_ARCH_X86_64,
	.trap = {{0xcc}, 1},		  /* int3 */
	.system_call = {{0x0f, 0x05}, 2}, /* syscall */
	.trap_advance = 1,
	.trap_code = SI_KERNEL,
	.red_zone = 128,
};

uint64_t registers_pc(const struct registers *registers)
{
	return registers->user.rip;
}

uint64_t registers_sp(const struct registers *registers)
{
	return registers->user.rsp;
}

void registers_rewind(pid_t thread, uint64_t address)
{
	ptrace(PTRACE_POKEUSER, thread, offsetof(struct user, regs.rip), address);
}

uint64_t position_return_address(const struct position *position, struct memory memory)
{
	uint64_t word;

	return memory_read(memory, position->sp, &word, sizeof word) == sizeof word ? word : 0;
}

void registers_set_call(struct registers *registers, uint64_t pc, uint64_t number,
			const uint64_t arguments[4])
{
	struct user_regs_struct *user = &registers->user;

	user->rip = pc;
	user->rax = number;
	user->orig_rax = UINT64_MAX; /* no call is waiting to be restarted */
	user->rdi = arguments[0];
	user->rsi = arguments[1];
	user->rdx = arguments[2];
	user->r10 = arguments[3];
}

bool registers_restart_call(struct registers *registers)
{
	struct user_regs_struct *user = &registers->user;

	/* An interrupted close has released its descriptor all the same. */
	if ((int64_t)user->orig_rax < 0 || user->orig_rax == SYS_close ||
	    (int64_t)user->rax != -EINTR)
		return false;
	user->rax = (uint64_t)-ERESTARTNOHAND;
	return true;
}

bool registers_cancel_continuation(struct registers *registers)
{
	struct user_regs_struct *user = &registers->user;

	if ((int64_t)user->orig_rax < 0 || (int64_t)user->rax != -ERESTART_RESTARTBLOCK)
		return false;
	user->rax = (uint64_t)-EINTR;
	return true;
}

#elif defined(__aarch64__)

const struct cpu cpu = {
	.machine = EM_AARCH64,
	.audit_arch = AUDIT_ARCH_AARCH64,
	.trap = {{0x00, 0x00, 0x20, 0xd4}, 4},	      /* brk #0 */
	.system_call = {{0x01, 0x00, 0x00, 0xd4}, 4}, /* svc #0 */
	.trap_code = TRAP_BRKPT,
};

uint64_t registers_pc(const struct registers *registers)
{
	return registers->user.pc;
}

uint64_t registers_sp(const struct registers *registers)
{
	return registers->user.sp;
}

uint64_t position_return_address(const struct position *position, struct memory memory)
{
	struct registers registers;

	(void)position;
	return registers_read(&registers, memory.thread) ? registers.user.regs[30] : 0;
}

void registers_set_call(struct registers *registers, uint64_t pc, uint64_t number,
			const uint64_t arguments[4])
{
	registers->user.pc = pc;
	registers->user.regs[8] = number;
	for (size_t i = 0; i < 4; i++)
		registers->user.regs[i] = arguments[i];
}

#else

/* Nothing is traced here, so these only have to link. */
const struct cpu cpu = {.machine = EM_NONE};

uint64_t registers_pc(const struct registers *registers)
{
	return registers->user;
}

uint64_t registers_sp(const struct registers *registers)
{
	return registers->user;
}

uint64_t position_return_address(const struct position *position, struct memory memory)
{
	(void)memory;
	return position->sp;
}

void registers_set_call(struct registers *registers, uint64_t pc, uint64_t number,
			const uint64_t arguments[4])
{
	(void)number;
	(void)arguments;
	registers->user = pc;
}

#endif

#if !defined(__x86_64__)
/* The trap has left it there. */
void registers_rewind(pid_t thread, uint64_t address)
{
	(void)thread;
	(void)address;
}

/* The result has replaced the first argument, so the call cannot be made again. */
bool registers_restart_call(struct registers *registers)
{
	(void)registers;
	return false;
}

bool registers_cancel_continuation(struct registers *registers)
{
	(void)registers;
	return false;
}
#endif
