/* Binaries, objects and archives: their calls, and the layout of those that are linked. */
#include <string.h>

#include "fuzz.h"
#include "import/elf/static-graph.h"
#include "profile/write.h"
#include "report/layout-check.h"

static void judge(const struct profile *profile, const char *path)
{
	struct error error = {0};
	struct layout_check verdict;
	struct binary binary;

	if (binary_open(&binary, path, &error) && binary.function_count) {
		layout_check_init(&verdict, profile, &binary, 90, 4096);
		pages_draw(&verdict.pages, "", fuzz_sink());
		layout_check_release(&verdict);
	}
	binary_release(&binary);
	error_release(&error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error error = {0};
	struct names names = {0};
	struct profile profile;
	struct static_graph graph = {.profile = &profile};

	/* A thin archive would have other files read, and a compressed input could be one. */
	if (size < 8 || (memcmp(data, ELFMAG, SELFMAG) != 0 && memcmp(data, "!<arch>\n", 8) != 0))
		return 0;

	const char *path = fuzz_file(data, size);

	profile_init(&profile, &names);
	if (static_graph_add(&graph, path, &error) && static_graph_finish(&graph, &error)) {
		profile_write(&profile, fuzz_sink());
		profile.frames[0].facts.ran = SHARE_ONE;
		judge(&profile, path);
	}
	static_graph_release(&graph);
	profile_release(&profile);
	names_release(&names);
	error_release(&error);
	return 0;
}
