/* The verdict as text or JSON. The commands give jansson an allocator that never fails. */
#include "bench/verdict.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"

static const char *const state_names[CACHE_STATES] = {"warm", "cold"};
static const char *const verdict_names[] = {"no difference", "better", "worse", "worse"};

static const struct {
	const char *key, *words, *unit;
	double scale;
	int decimals;
} quantities[QUANTITIES] = {
	{"peak_rss", "peak RSS", "MiB", 1 << 20, 2},
	{"page_faults", "page faults", "", 1, 0},
	{"cpu_time", "CPU time", "ms", 1e-3, 2},
	{"wall_time", "wall time", "ms", 1e-3, 2},
};

static double median_of(const struct judge *judge, size_t contender, enum cache_state state,
			enum quantity quantity)
{
	return median(benchmark_values(judge->benchmark, contender, state, quantity),
		      judge->benchmark->options.runs);
}

static void write_row(const struct judge *judge, size_t contender, enum cache_state state,
		      enum quantity quantity, FILE *stream)
{
	const struct comparison result = judge_quantity(judge, contender, state, quantity);
	const size_t columns[] = {0, contender};

	fprintf(stream, "  %-11s", quantities[quantity].words);
	for (size_t i = 0; i < 2; i++)
		fprintf(stream, " %8.*f %-3s", quantities[quantity].decimals,
			median_of(judge, columns[i], state, quantity) / quantities[quantity].scale,
			quantities[quantity].unit);
	fprintf(stream, " %7.3f  %6.3f to %-6.3f  %s%s\n", result.ratio.median, result.ratio.low,
		result.ratio.high, verdict_names[result.verdict],
		result.verdict == VERDICT_SLIGHTLY_WORSE ? ", within the threshold" : "");
}

static void write_command(const struct judge *judge, size_t at, FILE *stream)
{
	const struct contender *contender = &judge->benchmark->contenders[at];
	const struct string_list *resident = &contender->resident;
	struct buffer text = {0};

	buffer_add_string(&text, at ? "new: " : "old: ");
	buffer_add_printable(&text, contender->command.name);
	if (contender->evicted.count || resident->count)
		buffer_printf(&text, "\n     evicted %zu of %zu files", contender->evicted.count,
			      contender->evicted.count + resident->count);
	for (size_t i = 0; i < resident->count; i++) {
		buffer_add_string(&text, i ? ", " : "; not ");
		buffer_add_printable(&text, base_name(resident->items[i]));
	}
	fprintf(stream, "%s\n", text.text);
	buffer_release(&text);
}

void judge_write_text(const struct judge *judge, FILE *stream)
{
	const struct benchmark_options *options = &judge->benchmark->options;

	write_command(judge, 0, stream);
	for (size_t i = 1; i < options->commands.count; i++) {
		fputs(i > 1 ? "\n" : "", stream);
		write_command(judge, i, stream);
		for (enum cache_state state = 0; state < CACHE_STATES; state++) {
			if (options->skips[state])
				continue;
			fprintf(stream, "\n%-13s %8s %12s %11s  %.2f%% interval\n",
				state_names[state], "old", "new", "new/old",
				100 * judge_confidence(judge));
			for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++)
				write_row(judge, i, state, quantity, stream);
		}
		fprintf(stream, "\nverdict: %s\n", verdict_names[judge_contender(judge, i)]);
	}
}

static json_t *text_to_json(const char *text)
{
	char *printable = printable_copy(text);
	json_t *json = json_string(printable);

	free(printable);
	return json;
}

static json_t *list_to_json(const struct string_list *list)
{
	json_t *json = json_array();

	for (size_t i = 0; i < list->count; i++)
		json_array_append_new(json, text_to_json(list->items[i]));
	return json;
}

static json_t *quantity_to_json(const struct judge *judge, size_t contender, enum cache_state state,
				enum quantity quantity)
{
	const double *values = benchmark_values(judge->benchmark, contender, state, quantity);
	json_t *list = json_array();
	json_t *json = json_pack("{sf}", "median", median_of(judge, contender, state, quantity));

	if (contender) {
		const struct comparison result = judge_quantity(judge, contender, state, quantity);
		const double high = result.ratio.high;

		json_object_update_new(json,
				       json_pack("{sfsfsoss}", "ratio", result.ratio.median, "low",
						 result.ratio.low, "high",
						 isfinite(high) ? json_real(high) : json_null(),
						 "verdict", verdict_names[result.verdict]));
	}
	for (size_t i = 0; i < judge->benchmark->options.runs; i++)
		json_array_append_new(list, json_real(values[i]));
	json_object_set_new(json, "values", list);
	return json;
}

static json_t *command_to_json(const struct judge *judge, size_t at)
{
	const struct benchmark_options *options = &judge->benchmark->options;
	const struct contender *contender = &judge->benchmark->contenders[at];
	json_t *json = json_pack("{sososososs*}", "name", text_to_json(contender->command.name),
				 "command", text_to_json(options->commands.items[at]), "evicted",
				 list_to_json(&contender->evicted), "not_evicted",
				 list_to_json(&contender->resident), "verdict",
				 at ? verdict_names[judge_contender(judge, at)] : NULL);

	for (enum cache_state state = 0; state < CACHE_STATES; state++) {
		if (options->skips[state])
			continue;

		json_t *results = json_object();

		for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++)
			json_object_set_new(results, quantities[quantity].key,
					    quantity_to_json(judge, at, state, quantity));
		json_object_set_new(json, state_names[state], results);
	}
	return json;
}

void judge_write_json(const struct judge *judge, FILE *stream)
{
	const struct benchmark_options *options = &judge->benchmark->options;
	json_t *commands = json_array();

	for (size_t i = 0; i < options->commands.count; i++)
		json_array_append_new(commands, command_to_json(judge, i));

	json_t *json = json_pack("{sssIsfsfso}", "verdict", verdict_names[judge_all(judge)], "runs",
				 (json_int_t)options->runs, "confidence", judge_confidence(judge),
				 "threshold", judge->threshold, "commands", commands);

	json_dumpf(json, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
	fputc('\n', stream);
	json_decref(json);
}
