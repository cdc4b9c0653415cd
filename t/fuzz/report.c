/* Any profile, whatever its names, can be shown in every way. */
#include "fuzz.h"
#include "profile/read.h"
#include "report/compare.h"
#include "report/subgraph.h"
#include "report/summary.h"

static void show(const struct hot_functions *hot, bool as_json)
{
	struct table table = {.as_json = as_json, .name_width = 12, .row_limit = 20};
	struct error error = {0};

	summary_add_profile(&table, hot);
	summary_add_function(&table, hot, hot->hottest[0]);
	compare_profiles(&table, hot, hot);
	hot_functions_find(hot, "parse", &error);
	if (!table_save(&table, "/dev/null", &error))
		abort();
	table_release(&table);
	error_release(&error);
}

static void draw(const struct hot_functions *hot)
{
	struct subgraph subgraph;

	subgraph_hottest(&subgraph, hot, 4);
	subgraph_write_dot(&subgraph, 40, fuzz_sink());
	subgraph_release(&subgraph);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input *input = input_from_memory("input", data, size);
	struct error error = {0};
	struct names names = {0};
	struct profile profile;
	struct hot_functions hot;

	profile_init(&profile, &names);
	if (profile_read(&profile, input, &error)) {
		hot_functions_init(&hot, &profile);
		show(&hot, false);
		show(&hot, true);
		draw(&hot);
		hot_functions_release(&hot);
	}
	profile_release(&profile);
	names_release(&names);
	error_release(&error);
	input_close(input);
	return 0;
}
