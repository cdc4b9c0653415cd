/* Dumps of addresses, read in each format, against overlapping functions. */
#include <string.h>

#include "base/alloc.h"
#include "fuzz.h"
#include "import/pc/dump.h"
#include "profile/write.h"

static void convert(const uint8_t *data, size_t size, struct dump_format format)
{
	static const char *const functions[] = {"a", "b", "b.cold", "__cyg_profile_func_enter"};
	struct input *input = input_from_memory("input", data, size);
	struct trace trace = {.thumb = size % 2};
	struct error error = {0};
	struct names names = {0};
	struct profile profile;

	for (size_t i = 0; i < COUNT_OF(functions); i++)
		ranges_add(&trace.ranges, 0x80 * i, UINT64_C(0x800) << 4 * i,
			   names_intern(&trace.ranges.names, functions[i], strlen(functions[i])));
	ranges_cut(&trace.ranges);
	profile_init(&profile, &names);
	if (dump_read(&trace, input, format, &error)) {
		trace_report(&trace, fuzz_sink());
		trace_to_profile(&trace, "input", &profile);
		profile_write(&profile, fuzz_sink());
	}
	profile_release(&profile);
	names_release(&names);
	trace_release(&trace);
	error_release(&error);
	input_close(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	convert(data, size, (struct dump_format){.pairs = size % 3 == 0, .returns = size % 6 == 0});
	if (size && size % 4 == 0)
		convert(data, size,
			(struct dump_format){1 + data[0] % 8, (enum byte_order)(size % 3),
					     .pairs = size % 8 == 0});
	return 0;
}
