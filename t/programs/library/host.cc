// A C++ host of libprofiledb, with state of its own that the library must leave alone. Several
// threads look up app-1, merge it, write the result to a file and order a link by it.
// usage: host DATABASE
#include <elf.h>
#include <fcntl.h>
#include <jansson.h>
#include <profiledb.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

// Names that the library has inside, or takes from libiberty.
extern "C" {
int sort, rank, layout, capture, demangle, profile_init, cplus_demangle_v3_callback;
}

// What this gives jansson cannot be passed to free.
static void *host_malloc(size_t size)
{
	return static_cast<char *>(malloc(size + 16)) + 16;
}

static void host_free(void *memory)
{
	free(static_cast<char *>(memory) - 16);
}

static void count_warning(void *count, const char *)
{
	++*static_cast<int *>(count);
}

static void check_order(profiledb_context *context, const profiledb_profile *profile)
{
	profiledb_link *link;
	const size_t *order;
	size_t count;

	assert(!profiledb_link_new(context, nullptr, &link));
	assert(!profiledb_link_add_symbol(link, "_Z1gl", 0, 8, STT_FUNC));
	assert(!profiledb_link_add_symbol(link, "data", 8, 8, STT_OBJECT));
	assert(!profiledb_link_add_symbol(link, "f@@V1", 16, 8, STT_FUNC));
	assert(!profiledb_link_add_symbol(link, "unused", 24, 8, STT_FUNC));
	assert(!profiledb_link_add_symbol(link, "_Z1gl", 32, 8, STT_FUNC));
	assert(!profiledb_link_order(link, profile, &order, &count));
	assert(std::vector<size_t>(order, order + count) == (std::vector<size_t>{2, 0, 4}));
	assert(profiledb_link_order(link, profile, &order, &count) == PROFILEDB_BAD_USAGE);
	profiledb_link_free(link);
}

static void work(const char *database, const profiledb_profile *shared, int number)
{
	int warnings = 0;
	const profiledb_context_opts context_opts = {sizeof context_opts, count_warning, &warnings};
	const profiledb_choice_opts opts = {sizeof opts, database, "app", 0};
	profiledb_context *context;
	profiledb_choice *choice;
	profiledb_profile *profile, *merged;
	profiledb_merge *merge;

	assert(!profiledb_context_new(&context_opts, &context));
	assert(!profiledb_choice_look_up(context, "app-1", &opts, &choice));
	assert(!profiledb_choice_read(choice, &profile));
	assert(!profiledb_merge_new(context, nullptr, &merge));
	assert(!profiledb_merge_add(merge, profile) && !profiledb_merge_add(merge, shared));
	assert(!profiledb_merge_finish(merge, &merged));
	assert(profiledb_merge_add(merge, profile) == PROFILEDB_BAD_USAGE);
	assert(!profiledb_profile_set_meta(merged, "profiler", "host"));
	assert(!profiledb_profile_write_path(merged, ("out" + std::to_string(number)).c_str()));
	check_order(context, merged);
	assert(!profiledb_profile_add_samples(profile, "f", UINT64_MAX) && warnings == 1);
	profiledb_merge_free(merge);
	profiledb_profile_free(merged);
	profiledb_profile_free(profile);
	profiledb_choice_free(choice);
	profiledb_context_free(context);
}

// A caller may have been compiled against an earlier or a later header.
static void check_struct_sizes(profiledb_context *context, profiledb_profile *profile)
{
	struct {
		profiledb_merge_opts known;
		size_t later;
	} opts = {{sizeof opts, 0}, 1};
	struct {
		profiledb_function known;
		size_t later;
	} function = {{offsetof(profiledb_function, cost), nullptr, 7, 7, 7, 7, 7, 7}, 7};
	profiledb_merge *merge;

	assert(profiledb_merge_new(context, &opts.known, &merge) == PROFILEDB_BAD_USAGE && !merge);
	opts.later = 0;
	assert(!profiledb_merge_new(context, &opts.known, &merge));
	profiledb_merge_free(merge);
	assert(!profiledb_profile_function_at(profile, 0, &function.known));
	assert(function.known.name && function.known.cost == 7);
	function.known.sz = sizeof function;
	assert(!profiledb_profile_function_at(profile, 0, &function.known));
	assert(function.known.cost == 1 && !function.later && function.known.sz == sizeof function);
	function.known.sz = 0;
	assert(profiledb_profile_function_at(profile, 0, &function.known) == PROFILEDB_BAD_USAGE);
}

static int inherited_descriptors(bool inherited)
{
	int count = 0;

	for (int fd = 0; fd < 100; fd++)
		count += fcntl(fd, F_GETFD) == (inherited ? 0 : FD_CLOEXEC);
	return count;
}

static void check_descriptors(profiledb_context *context)
{
	const int fd = open("out0", O_RDONLY | O_CLOEXEC), before = inherited_descriptors(true);
	profiledb_reader *by_path, *by_fd;

	assert(!profiledb_reader_open_path(context, "out0", &by_path));
	assert(!profiledb_reader_open_fd(context, fd, "out0", &by_fd));
	assert(inherited_descriptors(true) == before);
	profiledb_reader_free(by_path);
	profiledb_reader_free(by_fd);
	assert(close(fd) == 0);
}

int main(int, char **argv)
{
	const int descriptors = inherited_descriptors(false);
	const pid_t child = fork();
	std::vector<std::thread> threads;
	profiledb_context *context;
	profiledb_profile *shared;

	if (!child)
		_exit(0);
	json_set_alloc_funcs(host_malloc, host_free);
	assert(!profiledb_context_new(nullptr, &context));
	assert(!profiledb_profile_new(context, &shared));
	assert(!profiledb_profile_add_samples(shared, "f", 1));
	for (int i = 0; i < 4; i++)
		threads.emplace_back(work, argv[1], shared, i);
	for (std::thread &thread : threads)
		thread.join();
	check_struct_sizes(context, shared);
	check_descriptors(context);
	profiledb_profile_free(shared);
	profiledb_context_free(context);
	assert(inherited_descriptors(false) == descriptors);
	assert(waitpid(child, nullptr, 0) == child);
}
