/* What the targets for perf's two formats share. */
#ifndef FUZZ_PERF_H
#define FUZZ_PERF_H

#include <libgen.h>

#include "base/alloc.h"
#include "converter.h"
#include "import/perf/recording.h"

/* The seeds' script leaves their binary there. */
static inline const char *fuzz_symfs(void)
{
	static char *directory;

	if (!directory) {
		char *self = realpath("/proc/self/exe", NULL);

		directory = xasprintf("%s/../corpus/perf-files", dirname(self));
		free(self);
	}
	return directory;
}

static inline void fuzz_recording(const uint8_t *data, size_t size, const char *symfs)
{
	struct perf_recording recording = {.options = {.symfs = symfs, .no_lines = true}};
	struct error error = {0};
	struct names names = {0};
	struct profile profile;
	struct module *module;

	profile_init(&profile, &names);
	if (perf_load(&recording, fuzz_file(data, size), &error) &&
	    (module = perf_choose(&recording, &error)) &&
	    perf_to_profile(&recording, module, &profile, &error))
		fuzz_reread(&profile);
	profile_release(&profile);
	names_release(&names);
	perf_release(&recording);
	error_release(&error);
}

#endif
