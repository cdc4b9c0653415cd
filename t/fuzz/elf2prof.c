/* Binaries, objects and archives: their calls, and the layout of those that are linked. */
#include <string.h>

#include "fuzz.h"
#include "import/elf/static-graph.h"
#include "profile/write.h"
#include "report/layout-check.h"

static void judge(const struct profile *profile, const char *path)
{
	struct error error = {0};
	struct table table = {.row_limit = 20};
	const struct cause *cause;
	struct binary binary;

	if (binary_open(&binary, path, &error) && binary.function_count)
		layout_check(&table, profile, &binary,
			     (struct layout_options){90, 4096, "/dev/null"}, &cause, &error);
	table_release(&table);
	binary_release(&binary);
	error_release(&error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error error = {0};
	struct names names = {0};
	struct profile profile;

	/* A thin archive would have other files read, and a compressed input could be one. */
	if (size < 8 || (memcmp(data, ELFMAG, SELFMAG) != 0 && memcmp(data, "!<arch>\n", 8) != 0))
		return 0;

	const char *path = fuzz_file(data, size);

	profile_init(&profile, &names);
	if (static_graph_read(&profile, &path, 1, &error)) {
		profile_write(&profile, fuzz_sink());
		profile.frames[0].facts.ran = SHARE_ONE;
		judge(&profile, path);
	}
	profile_release(&profile);
	names_release(&names);
	error_release(&error);
	return 0;
}
