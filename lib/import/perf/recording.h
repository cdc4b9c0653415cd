/* A whole perf recording, binary or text, and the profile of any of its modules. */
#ifndef IMPORT_PERF_RECORDING_H
#define IMPORT_PERF_RECORDING_H

#include "base/input.h"
#include "import/perf-script/resolve.h"
#include "sampling/event-choice.h"
#include "sampling/sampler.h"

struct perf_options {
	const char *binary, *event, *symfs; /* the arguments of those options, or NULL */
	bool no_lines, counts;
	bool shares_only; /* no profile will be asked for */
};

/* Starts zeroed, but for the options. It must not move. */
struct perf_recording {
	struct perf_options options;
	struct module_share *shares;
	size_t share_count;

	char *name, *wanted_build_id;
	struct sampler sampler;
	struct event_choice choice;
	bool is_text;
	struct frame_counts printed;
};

/* The path is a file, the directory of perf record --threads, or standard input. */
bool perf_load(struct perf_recording *recording, const char *path, struct error *error);
/* The module that --binary means, or the busiest. */
struct module *perf_choose(struct perf_recording *recording, struct error *error);
/* Into an empty profile, once for each module. */
bool perf_to_profile(struct perf_recording *recording, struct module *module,
		     struct profile *profile, struct error *error);
/* Saves a profile of each module that can have one, warning of the rest. Fails if none can. */
bool perf_save_all(struct perf_recording *recording, const char *directory, struct error *error);
void perf_release(struct perf_recording *recording);

#endif
