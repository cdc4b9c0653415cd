// Control flow that is awkward to follow. Each function's result shows if its code was damaged.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART extern "C" __attribute__((noinline))

static volatile int sink;

APART void touch(int value)
{
	sink += value;
}

APART __attribute__((cold)) void rare(int value)
{
	sink -= value;
}

// Two tables that lie side by side, one with a case in the cold part.
APART int switches(int outer, int inner)
{
	switch (outer) {
	case 0:
		touch(3);
		return 11;
	case 1:
		touch(5);
		break;
	case 2:
		rare(1);
		touch(2);
		break;
	case 3:
		return sink * 7;
	case 4:
		switch (inner) {
		case 0:
			return sink + 1;
		case 1:
			touch(9);
			return 2;
		case 2:
			return sink ^ 77;
		case 3:
			touch(1);
			touch(4);
			break;
		case 4:
			return sink / 3;
		case 5:
			abort();
		}
		break;
	case 5:
		return sink % 5;
	case 6:
		exit(6);
	}
	return sink - outer;
}

APART int interprets(const unsigned char *code)
{
	static void *const labels[] = {&&add, &&triple, &&call, &&unused, &&end};
	int value = 0;

	goto *labels[*code++];
add:
	value += 5;
	goto *labels[*code++];
triple:
	value *= 3;
	goto *labels[*code++];
call:
	touch(value);
	goto *labels[*code++];
unused:
	value = sink;
	goto *labels[*code++];
end:
	return value;
}

struct Guard {
	~Guard()
	{
		touch(13);
	}
};

APART void throws(int kind)
{
	Guard guard;

	if (kind == 1)
		throw std::runtime_error("one");
	if (kind == 2)
		throw 2;
	touch(kind);
}

APART int catches(int kind)
{
	try {
		throws(kind);
		touch(17);
	} catch (const std::exception &error) {
		return *error.what();
	} catch (int number) {
		return number;
	} catch (...) {
		return -1;
	}
	return 0;
}

static sigjmp_buf resume;

APART void jumps_back(int)
{
	siglongjmp(resume, 1);
}

APART int returns_twice()
{
	if (sigsetjmp(resume, 1))
		return sink + 1;
	jumps_back(0);
	return sink * 9; // never returns here
}

// Each piece of data would decode as instructions.
asm(R"(
	.text
.macro function name
	.globl \name
	.type \name, @function
\name:	.cfi_startproc
.endm
.macro end name
	.cfi_endproc
	.size \name, . - \name
.endm

function skips_data
	jmp 2f
1:	.byte 0x74, 0x01, 0x90, 0xc3
2:	mov 1b(%rip), %eax
	test %edi, %edi
	jz 3f
	inc %eax
3:	ret
end skips_data

function has_data_after_call
	test %edi, %edi
	jz 2f
	call abort@PLT
1:	.byte 0x90, 0x90, 0x90, 0xc3
2:	lea 1b(%rip), %rax
	mov (%rax), %eax
	ret
end has_data_after_call

function names_data_late
	test %edi, %edi
	jnz 2f
	call abort@PLT
1:	.byte 0x90, 0x90, 0x90, 0xc3
2:	lea 1b + 1(%rip), %rax
	mov -1(%rax), %eax
	ret
end names_data_late

function calls_over_data
	call 1f
	.byte 0x90, 0x90, 0x90, 0xc3
1:	pop %rax
	mov (%rax), %eax
	ret
end calls_over_data

function skips_lock
	mov $7, %eax
	test %esi, %esi
	jz 1f
	lock
1:	xadd %eax, (%rdi)
	ret
end skips_lock

function overlaps
	test %edi, %edi
	jz 1f
	.byte 0xb8
1:	.byte 0x31, 0xc0, 0x90, 0x90
	ret
end overlaps

function rewritten
	nop
	jmp 1f
1:	xor %eax, %eax
	nop
	ret
end rewritten

function passes_return
	test %edi, %edi
	jz 1f
	jmp 2f
1:	ret
2:	lea 7(%rdi), %eax
	jmp 3f
3:	ret
end passes_return

function steps_past_return
	pushf
	orl $0x100, (%rsp)
	popf
	xor %eax, %eax
	call passes_return
	pushf
	andl $~0x100, (%rsp)
	popf
	ret
end steps_past_return
)");

extern "C" int skips_data(int), has_data_after_call(int), names_data_late(int), calls_over_data(),
	skips_lock(int *, int), overlaps(int), rewritten(), passes_return(int),
	steps_past_return(int);

static void *compiled(void *)
{
	static const unsigned char code[] = {0, 1, 2, 0, 4};
	long sum = interprets(code);

	for (int i = 0; i < 6; i++)
		for (int j = 0; j < 5; j++)
			sum += switches(i, j) & 0;
	for (int i = 0; i < 3; i++)
		sum += catches(i);
	return (void *)sum;
}

APART void handwritten()
{
	int counter = 0;

	skips_lock(&counter, 1);
	skips_lock(&counter, 0);
	printf("%x %x %x %d\n", skips_data(1), has_data_after_call(0), calls_over_data(), counter);
}

APART void doubtful()
{
	unsigned char *jump = (unsigned char *)rewritten + 1;

	// The jump becomes a mov, whose operand is what was the next block.
	mprotect(jump - (size_t)jump % getpagesize(), 1, PROT_READ | PROT_WRITE | PROT_EXEC);
	*jump = 0xb8;
	printf("%x %x %x %x\n", names_data_late(1), overlaps(0), overlaps(1), rewritten());
}

APART void races()
{
	pthread_t threads[4];
	void *sum;

	for (pthread_t &thread : threads)
		pthread_create(&thread, nullptr, compiled, nullptr);
	for (pthread_t &thread : threads) {
		pthread_join(thread, &sum);
		printf("%ld\n", (long)sum);
	}
}

// It refers to nothing, so it runs anywhere.
APART __attribute__((section("movable"))) long portable(long x)
{
	for (; x > 100; x /= 7)
		asm volatile("");
	if (x == 3) {
		asm volatile("nop");
		return x * 1234567;
	}
	return x * x + 99;
}

extern char __start_movable[], __stop_movable[];

static long (*copy_movable())(long)
{
	void *copy = mmap(nullptr, 1, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	touch(portable(sink & 1));
	return (long (*)(long))memcpy(copy, __start_movable, __stop_movable - __start_movable);
}

// The child outlives the recording, with functions entered but most of their blocks not.
APART void outlives()
{
	long (*copy)(long) = copy_movable();

	switches(0, 0);
	catches(0);
	if (fork())
		return;
	freopen("child.new", "w", stdout);
	for (int i = 0; i < 6000 && access("go", F_OK); i++)
		usleep(10000);
	printf("%ld %ld\n", (long)compiled(nullptr), copy(3 * 7 * 7));
	fflush(stdout);
	rename("child.new", "child");
}

APART int faults(volatile int *pointer)
{
	if (sink == 123456)
		return 1;
	sink = 5;
	if (*pointer) // faults here
		touch(1);
	return sink;
}

// The signal that this raises arrives when the handler returns, at the same instruction.
static void on_step(int, siginfo_t *info, void *)
{
	if (info->si_code == TRAP_TRACE && sink)
		raise(SIGTRAP);
}

// SIGTRAP comes at every instruction, and so just after a block of one byte that has not run.
APART void steps()
{
	struct sigaction action = {};

	action.sa_sigaction = on_step;
	action.sa_flags = SA_SIGINFO;
	sigaction(SIGTRAP, &action, nullptr);
	printf("%d\n", steps_past_return(1));
	sink = 1;
	printf("%d\n", steps_past_return(2));
}

int main(int argc, char **argv)
{
	const char *act = argc > 1 ? argv[1] : "";

	if (!strcmp(act, "races")) {
		races();
	} else if (!strcmp(act, "forks")) {
		switches(0, 0);
		if (fork())
			wait(nullptr);
		printf("%ld\n", (long)compiled(nullptr));
	} else if (!strcmp(act, "copies")) {
		printf("%ld\n", copy_movable()(3 * 7 * 7));
	} else if (!strcmp(act, "outlives")) {
		outlives();
	} else if (!strcmp(act, "doubtful")) {
		doubtful();
	} else if (!strcmp(act, "steps")) {
		steps();
	} else if (!strcmp(act, "faults")) {
		signal(SIGSEGV, jumps_back);
		if (!sigsetjmp(resume, 1))
			faults(nullptr);
	} else {
		printf("%ld\n", (long)compiled(nullptr));
		printf("%d\n", returns_twice());
		handwritten();
	}
}
