/* Any profile, whatever its names, can be shown in every way. */
#include "fuzz.h"
#include "profile/read.h"
#include "report/compare.h"
#include "report/subgraph.h"
#include "report/summary.h"

static void show(const struct heat *heat, bool as_json)
{
	struct sheet sheet = {.as_json = as_json, .name_width = 12, .row_limit = 20};
	struct error error = {0};

	report_summary(&sheet, heat);
	report_function(&sheet, heat, heat->hottest[0]);
	report_comparison(&sheet, heat, heat);
	heat_find(heat, "parse", &error);
	if (!sheet_save(&sheet, "/dev/null", &error))
		abort();
	sheet_release(&sheet);
	error_release(&error);
}

static void draw(const struct heat *heat)
{
	struct sketch sketch;

	sketch_hottest(&sketch, heat, 4);
	sketch_write_dot(&sketch, 40, fuzz_sink());
	sketch_release(&sketch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input *input = input_from_memory("input", data, size);
	struct error error = {0};
	struct names names = {0};
	struct profile profile;
	struct heat heat;

	profile_init(&profile, &names);
	if (profile_read(&profile, input, &error)) {
		heat_init(&heat, &profile);
		show(&heat, false);
		show(&heat, true);
		draw(&heat);
		heat_release(&heat);
	}
	profile_release(&profile);
	names_release(&names);
	error_release(&error);
	input_close(input);
	return 0;
}
