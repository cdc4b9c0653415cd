/* Tables of functions: whatever is read can be hit, and the shares keep within their bounds. */
#include "fuzz.h"
#include "import/pc/function-table.h"
#include "import/pc/trace.h"
#include "profile/write.h"

static void hit_and_write(struct trace *trace, struct error *error)
{
	const struct ranges *ranges = &trace->ranges;
	struct names names = {0};
	struct profile profile;

	ranges_cut(&trace->ranges);
	for (size_t i = 0; i < ranges->count; i++)
		trace_hit(trace, ranges->list[i].end - 1, 1 + i);
	if (!trace_finish(trace, "input", error) || trace->outside)
		abort();
	for (const struct range *range = ranges->list; range < ranges->list + ranges->count;
	     range++)
		if (!range->greatest || range->least > range->shared ||
		    range->shared > range->greatest)
			abort();
	profile_init(&profile, &names);
	trace_report(trace, fuzz_sink());
	trace_to_profile(trace, "input", &profile);
	profile_write(&profile, fuzz_sink());
	profile_release(&profile);
	names_release(&names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input *input = input_from_memory("input", data, size);
	struct trace trace = {0};
	struct error error = {0};

	if (function_table_read(&trace.ranges, input, size % 2, &error))
		hit_and_write(&trace, &error);
	trace_release(&trace);
	error_release(&error);
	input_close(input);
	return 0;
}
