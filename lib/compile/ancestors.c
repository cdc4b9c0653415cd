#include "compile/ancestors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/paths.h"
#include "base/process-stat.h"
#include "base/text.h"

/* Fields of /proc/PID/stat. */
enum {
	STAT_PARENT = 4,
	STAT_START_TIME = 22,
};

static bool runs(uint64_t process, const char *name)
{
	char *link = xasprintf("/proc/%" PRIu64 "/exe", process);
	char *program = realpath(link, NULL);
	const bool does = program && equal(base_name(program), name);

	free(program);
	free(link);
	return does;
}

bool parent_is_ccache(void)
{
	return runs((uint64_t)getppid(), "ccache");
}

/* MAKELEVEL says how many makes belong to this build. One further out may be running many. */
bool ancestors_add_build(struct buffer *key)
{
	const char *level = getenv("MAKELEVEL");
	uint64_t makes = 0, build = 0;

	if (level)
		scan_decimal(&level, &makes);
	for (uint64_t process = (uint64_t)getppid(); process && (makes || !build);
	     process = process_stat_number((pid_t)process, STAT_PARENT)) {
		if (runs(process, "ninja")) {
			build = process;
		} else if (makes && (runs(process, "make") || runs(process, "gmake"))) {
			build = process;
			makes--;
		}
	}
	if (build)
		buffer_printf(key, "%" PRIu64 " %" PRIu64 "\n", build,
			      process_stat_number((pid_t)build, STAT_START_TIME));
	return build != 0;
}
