/* Ordinary things that programs do. */
#include "record.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <time.h>

FUNCTION(early)
FUNCTION(late)
FUNCTION(never)
FUNCTION(jumped_to)
FUNCTION(in_child)
FUNCTION(in_vfork)
FUNCTION(in_thread)
FUNCTION(after_leader)
TIMES_256(FUNCTION, raced)

APART void jumper(void)
{
	jumped_to();
}

APART void calls(void)
{
	early();
	if (sink == 12345)
		never();
	jumper();
	late();
	puts("called");
}

APART void hot_leaf(void)
{
	for (int i = 0; i < 1000000; i++)
		sink += i;
}

APART void hot_middle(void)
{
	hot_leaf();
	sink++;
}

APART void burn(void)
{
	for (const clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
		hot_middle();
}

static void *serve_thread(void *unused)
{
	while (!exists("go")) {
		hot_middle();
		usleep(1000);
	}
	return unused;
}

APART void serve(void)
{
	announce("ready");
	in_threads(serve_thread);
}

static pthread_barrier_t barrier;

static void *race_thread(void *unused)
{
	static void (*const functions[])(void) = {TIMES_256(LISTED, raced)};

	for (int i = 0; i < 256; i++) {
		if (i % 8 == 0)
			pthread_barrier_wait(&barrier);
		functions[i]();
	}
	printf("%lu\n", sink);
	return unused;
}

APART void race(void)
{
	pthread_barrier_init(&barrier, NULL, 4);
	in_threads(race_thread);
}

APART void forks(void)
{
	if (fork() == 0) {
		in_child();
		late();
		_exit(3);
	}
	report_child();
	late();
	if (vfork() == 0) {
		in_vfork();
		_exit(4);
	}
	report_child();
	in_vfork();
}

static void *fork_thread(void *unused)
{
	static void (*const functions[])(void) = {TIMES_256(LISTED, raced)};

	for (int i = 0; i < 256; i++) {
		int status = 0;
		const pid_t child = i % 32 ? -1 : fork();

		for (int j = 0; child == 0; j++)
			j < 256 ? functions[j]() : _exit(0);
		if (child > 0 && (waitpid(child, &status, 0) != child || status))
			printf("child: %#x\n", status);
		functions[i]();
	}
	return unused;
}

APART void forks_in_threads(void)
{
	in_threads(fork_thread);
}

static char *again[] = {"/proc/self/exe", "calls", NULL};

APART void spawns(void)
{
	posix_spawn(NULL, again[0], NULL, NULL, again, environ);
	report_child();
}

static void *exec_thread(void *unused)
{
	in_thread();
	execv(again[0], again);
	return unused;
}

APART void execs_in_thread(void)
{
	in_threads(exec_thread);
}

static void *survivor(void *leader)
{
	pthread_join((pthread_t)leader, NULL);
	after_leader();
	exit(5);
}

APART void leader_exits(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, survivor, (void *)pthread_self());
	pthread_exit(NULL);
}

static void use_plugin(const char *path, const char *function)
{
	void *plugin = dlopen(path, RTLD_NOW);

	((void (*)(void))dlsym(plugin, function))();
	dlclose(plugin);
}

APART void loads(void)
{
	use_plugin("libplugin.so", "plugin_first");
	make_system_calls();
	use_plugin("libother.so", "plugin_unused");
	make_system_calls();
	use_plugin("libplugin.so", "plugin_first");
	use_plugin("libplugin.so", "plugin_second");
}

/* Between bursts of breakpoints, asks in every way which processors it may use. */
APART void asks_affinity(void)
{
	static void (*const functions[])(void) = {TIMES_256(LISTED, raced)};
	cpu_set_t set;

	make_system_calls();
	for (int i = 0; i < 256; i++) {
		functions[i]();
		if (i == 64 && sched_getaffinity(0, sizeof set, &set) == 0)
			printf("%d\n", CPU_COUNT(&set));
		if (i == 128)
			system("grep Cpus_allowed: /proc/self/status /proc/$PPID/status -h");
	}
}

static int note_code(struct dl_phdr_info *module, size_t size, void *range)
{
	for (int i = 0; strstr(module->dlpi_name, "libplugin") && i < module->dlpi_phnum; i++)
		if (module->dlpi_phdr[i].p_flags & PF_X)
			*(struct iovec *)range = (struct iovec){
				(void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr),
				module->dlpi_phdr[i].p_memsz};
	return 0;
}

/* Hides a library's code for a moment, then moves it to anonymous memory as for huge pages. */
APART void remaps(void)
{
	void *plugin = dlopen("libplugin.so", RTLD_NOW);
	struct iovec code;

	dl_iterate_phdr(note_code, &code);
	mprotect(code.iov_base, code.iov_len, PROT_READ);
	use_plugin("libother.so", "plugin_first");
	mprotect(code.iov_base, code.iov_len, PROT_READ | PROT_EXEC);
	((void (*)(void))dlsym(plugin, "plugin_first"))();

	void *copy = mmap(NULL, code.iov_len, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);

	memcpy(copy, code.iov_base, code.iov_len);
	mprotect(copy, code.iov_len, PROT_READ | PROT_EXEC);
	mremap(copy, code.iov_len, code.iov_len, MREMAP_MAYMOVE | MREMAP_FIXED, code.iov_base);
	use_plugin("libother.so", "plugin_first");
	((void (*)(void))dlsym(plugin, "plugin_second"))();
}

APART void hides(void)
{
	prctl(PR_SET_DUMPABLE, 0);
}

APART void changes_user(void)
{
	setuid(65534);
}

APART void crowds(void)
{
	int gate[2], status, good = 0;

	pipe(gate);
	for (int i = 0; i < 60; i++) {
		if (fork() == 0) {
			close(gate[1]);
			read(gate[0], &status, 1);
			in_child();
			_exit(0);
		}
	}
	close(gate[1]);
	while (wait(&status) > 0)
		good += status == 0;
	printf("%d ended well\n", good);
}

static void *lent_thread(void *unused)
{
	const pid_t thread = gettid();

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	if (fork() == 0) {
		if (ptrace(PTRACE_SEIZE, thread, 0, 0) == 0)
			pause_for_test();
		_exit(0);
	}
	while (!exists("go"))
		hot_middle();
	return unused;
}

/* A child traces one of its threads, as strace -p would. */
APART void lends_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, lent_thread, NULL);
	pthread_join(thread, NULL);
}

APART void identifies(void)
{
	printf("%s\n", geteuid() == getuid() ? "plain" : "privileged");
}

APART void runs_setuid(void)
{
	system("./setuid identifies");
}

APART void fails_to_run_setuid(void)
{
	static char too_long[1 << 22];

	memset(too_long, 'x', sizeof too_long - 1);
	execl("./setuid", too_long, NULL);
}

/* Natively a SIGCHLD that is ignored does not end the wait. */
APART void polls(void)
{
	struct epoll_event event = {.events = EPOLLIN};
	const int set = epoll_create1(0);
	int ends[2];

	pipe(ends);
	epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event);
	if (fork() == 0) {
		announce("ready");
		await("go");
		kill(getppid(), SIGCHLD);
		usleep(50000);
		_exit(write(ends[1], "", 1) != 1);
	}
	printf("events: %d\n", epoll_wait(set, &event, 1, -1));
	report_child();
}

/* A table that is an object, and one inside a function. */
__asm__(".text\n"
	".globl typed_table, inner_table\n"
	".balign 8\n"
	".type typed_table, %object\n"
	"typed_table: .long 0x22222222\n"
	".size typed_table, 4\n"
	".type holder, %function\n"
	"holder: ret\n"
	".balign 4\n"
	"inner_table: .long 0x33333333\n"
	".size holder, . - holder\n");

APART void reads_text(void)
{
	extern const unsigned typed_table, inner_table;

	printf("%x %x\n", typed_table, inner_table);
}

int main(int argc, char **argv)
{
	static const struct act acts[] = {
		ACT(burn),
		ACT(calls),
		ACT(changes_user),
		ACT(crowds),
		ACT(execs_in_thread),
		ACT(fails_to_run_setuid),
		ACT(forks),
		ACT(forks_in_threads),
		ACT(hides),
		ACT(identifies),
		ACT(leader_exits),
		ACT(lends_thread),
		ACT(loads),
		ACT(polls),
		ACT(race),
		ACT(reads_text),
		ACT(runs_setuid),
		ACT(serve),
		ACT(spawns),
		ACT(abort),
		ACT(remaps),
		ACT(asks_affinity),
		{0},
	};

	return argc > 1 ? perform(acts, argv + 1) : 2;
}
