#include "import/callgrind/callgrind.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "import/callgrind/header.h"
#include "import/callgrind/names.h"
#include "import/common/name-lookup.h"

/* Each kind of name has its own numbers for compression. */
enum name_kind {
	NAME_OF_MODULE,
	NAME_OF_FUNCTION,
};

struct reader {
	struct callgrind *run;
	struct header header;
	struct map numbered; /* kind, number: name */
	/* Calls with a cost but no count: pprof only samples, and writes calls=0 for them all. */
	struct map uncounted; /* caller, the callee's module (or NONE) << 32 | its name: cost */

	name_id module, name, called_module, called_name;
	uint32_t function; /* its position in counts; NONE until a line needs it */
	uint64_t address;  /* of the last cost line */
};

static name_id intern(struct name_counts *counts, enum name_kind kind, const char *text)
{
	if (kind == NAME_OF_MODULE) {
		const char *path = *text ? text : UNKNOWN_MODULE;

		return names_intern(&counts->modules, path, strlen(path));
	}
	return names_intern(&counts->names, text,
			    name_length_without_offset(text, callgrind_name_length(text)));
}

/* "(12) name" gives the name a number, and "(12)" uses it. */
static bool read_name(struct reader *reader, enum name_kind kind, const char *text, name_id *name)
{
	const char *at = text + (*text == '(');
	uint64_t number;

	if (at == text || !scan_decimal(&at, &number) || *at != ')') {
		*name = intern(&reader->run->counts, kind, text);
	} else if (at[1]) {
		*name = intern(&reader->run->counts, kind, skip_blanks(at + 1));
		*map_at(&reader->numbered, kind, number) = *name;
	} else {
		const uint64_t *known = map_find(&reader->numbered, kind, number);

		if (!known && kind == NAME_OF_FUNCTION)
			return header_fail(&reader->header,
					   "no function has the number (%" PRIu64 ")", number);
		/* Early versions never introduce a module whose path they lack. */
		*name = known ? (name_id)*known
			      : intern(&reader->run->counts, kind, UNKNOWN_MODULE);
	}
	return true;
}

/* Reads every position, and gives the first: absolute, or +N, -N or * from the last address. */
static bool read_positions(struct reader *reader, const char **cursor, uint64_t *address)
{
	const char *at = *cursor;

	for (size_t i = 0; i < reader->header.position_count; i++) {
		const char sign = *(at = skip_blanks(at));
		uint64_t value = 0;

		at += sign == '+' || sign == '-' || sign == '*';
		if ((sign != '*' && !callgrind_scan_number(&at, &value)) || (*at && !is_blank(*at)))
			return header_fail(&reader->header,
					   "expected %zu position%s, such as 12, 0x4f, +3 or *",
					   reader->header.position_count,
					   reader->header.position_count > 1 ? "s" : "");
		if (!i)
			*address = is_digit(sign) ? value
				   : sign == '-'  ? reader->address - value
						  : reader->address + value;
	}
	*cursor = at;
	return true;
}

static bool find_function(struct reader *reader)
{
	if (reader->name == NONE)
		return header_fail(&reader->header, "no 'fn=' line comes before the costs");
	if (reader->function == NONE)
		reader->function =
			name_counts_function(&reader->run->counts, reader->module, reader->name);
	return true;
}

/* NULL if addresses are not being kept. */
static struct callgrind_addresses *addresses_of(struct reader *reader, name_id module)
{
	struct callgrind *run = reader->run;

	run->wants_addresses &= reader->header.has_addresses;
	if (!run->wants_addresses)
		return NULL;
	GROW(run->addresses, run->address_capacity, (size_t)module + 1);
	while (run->address_count <= module)
		run->addresses[run->address_count++] = (struct callgrind_addresses){0};
	return &run->addresses[module];
}

static bool read_event(struct reader *reader, const char *costs, uint64_t *cost)
{
	return header_ready(&reader->header) &&
	       (header_count(&reader->header, costs, cost) ||
		header_fail(&reader->header, "a cost must be a whole number below 2^64"));
}

static bool read_cost(struct reader *reader, const char *text)
{
	uint64_t cost;

	if (!header_ready(&reader->header) || !find_function(reader) ||
	    !read_positions(reader, &text, &reader->address) || !read_event(reader, text, &cost))
		return false;

	struct name_counts_function *function = &reader->run->counts.functions[reader->function];
	struct callgrind_addresses *addresses = addresses_of(reader, reader->module);

	function->cost = count_add(function->cost, cost);
	function->ran = true;
	reader->header.part_cost = count_add(reader->header.part_cost, cost);
	reader->header.part_open = true;
	if (addresses)
		address_counts_add_cost(&addresses->counts, reader->address, cost);
	return true;
}

static bool is_position(char first)
{
	return is_digit(first) || first == '+' || first == '-' || first == '*';
}

static bool next_line(struct input *input, struct line *line)
{
	/* Valgrind's own messages start with ==PID==. */
	while (input_line(input, line))
		if (line->length && *line->text != '#' && *line->text != '=')
			return true;
	return false;
}

/*
 * The line after a call or jump has its source, and any cost there is the callee's. Valgrind
 * counts the next position from the last line of the function's own costs, not from this one.
 */
static bool read_source(struct reader *reader, uint64_t *source, const char **costs)
{
	struct line line;

	if (!next_line(reader->header.input, &line) || !is_position(*line.text))
		return header_fail(&reader->header,
				   "the cost line after a call or jump is missing");

	*costs = line.text;
	if (!read_positions(reader, costs, source))
		return false;
	if (!reader->header.from_valgrind)
		reader->address = *source;
	return true;
}

static void add_call(struct reader *reader, uint64_t source, uint64_t target, uint64_t count)
{
	const name_id module =
		reader->called_module == NONE ? reader->module : reader->called_module;
	const uint32_t callee =
		name_counts_function(&reader->run->counts, module, reader->called_name);
	struct callgrind_addresses *addresses = addresses_of(reader, module);

	map_add(&reader->run->counts.calls, reader->function, callee, count);
	if (!addresses)
		return;
	map_at(&addresses->targets, target, callee);
	if (module == reader->module)
		address_counts_add_call(&addresses->counts, source, target, count);
	else
		map_add(&addresses->entries, target, 0, count);
	/* The first call through a lazy stub is listed twice: the loader is called as well. */
	if (reader->run->wants_counts &&
	    !after_prefix(names_text(&reader->run->counts.names, reader->called_name),
			  "_dl_runtime_resolve") &&
	    (addresses = addresses_of(reader, reader->module)))
		map_add(&addresses->sites, source, 0, count);
}

static bool read_call(struct reader *reader, const char *text)
{
	uint64_t count, cost, source = 0, target = 0;

	if (!find_function(reader))
		return false;
	if (reader->called_name == NONE)
		return header_fail(&reader->header, "no 'cfn=' line comes before the call");
	if (!callgrind_scan_number(&text, &count) || (*text && !is_blank(*text)))
		return header_fail(&reader->header,
				   "a count of calls must be a whole number below 2^64");
	if ((reader->header.has_addresses && !read_positions(reader, &text, &target)) ||
	    !read_source(reader, &source, &text))
		return false;
	/* Valgrind's count of 0 is a call from an earlier part that had not returned. */
	if (count) {
		add_call(reader, source, target, count);
	} else if (!reader->header.from_valgrind) {
		if (!read_event(reader, text, &cost))
			return false;
		map_add(&reader->uncounted, reader->function,
			(uint64_t)reader->called_module << 32 | reader->called_name, cost);
	}
	reader->called_module = NONE;
	return true;
}

static bool read_assignment(struct reader *reader, const char *key, const char *text)
{
	name_id unused_name;
	uint64_t unused_source = 0;

	if (equal(key, "calls"))
		return read_call(reader, text);
	if (equal(key, "cfn"))
		return read_name(reader, NAME_OF_FUNCTION, text, &reader->called_name);
	if (equal(key, "cob"))
		return read_name(reader, NAME_OF_MODULE, text, &reader->called_module);
	if (equal(key, "jump") || equal(key, "jcnd"))
		return read_source(reader, &unused_source, &text);
	if (equal(key, "jfn") || equal(key, "frfn"))
		return read_name(reader, NAME_OF_FUNCTION, text, &unused_name);
	if (equal(key, "fn")) {
		reader->function = NONE;
		return read_name(reader, NAME_OF_FUNCTION, text, &reader->name);
	}
	if (equal(key, "ob")) {
		reader->function = NONE;
		return read_name(reader, NAME_OF_MODULE, text, &reader->module);
	}
	/* The rest name source files and basic blocks. */
	return true;
}

static bool read_line(struct reader *reader, char *text)
{
	size_t key = 0;

	if (is_position(*text))
		return read_cost(reader, text);
	while (text[key] >= 'a' && text[key] <= 'z')
		key++;

	const char separator = text[key];

	if (!key || (separator != ':' && separator != '='))
		return header_fail(&reader->header, "not a line of callgrind output: %.60s", text);
	text[key] = '\0';

	const char *value = skip_blanks(text + key + 1);

	return separator == ':' ? header_read(&reader->header, text, value)
				: read_assignment(reader, text, value);
}

/* pprof writes no cob= line, so a name that the caller's module lacks is sought in the others. */
static name_id module_of(const struct name_counts *counts, const struct map *modules,
			 uint32_t caller, name_id callee)
{
	const name_id own = counts->functions[caller].module;
	const uint64_t *other = map_find(modules, callee, 0);

	return other && !map_find(&counts->positions, own, callee) ? (name_id)*other : own;
}

/*
 * Adds the edges once counts has all its functions. If it has no counted call, each weighs
 * its cost and the result is true; otherwise each is one call.
 */
static bool add_uncounted_calls(const struct map *uncounted, struct name_counts *counts)
{
	const bool by_cost = uncounted->count && !counts->calls.count;
	struct map modules = {0}; /* name, 0: a module that has it */

	for (size_t i = 0; uncounted->count && i < counts->function_count; i++)
		*map_at(&modules, counts->functions[i].name, 0) = counts->functions[i].module;
	for (size_t i = 0; i < uncounted->count; i++) {
		const struct map_entry *call = &uncounted->entries[i];
		const uint32_t caller = (uint32_t)call->a;
		const name_id given = (name_id)(call->b >> 32), name = (name_id)call->b;
		const uint32_t callee = name_counts_function(
			counts, given == NONE ? module_of(counts, &modules, caller, name) : given,
			name);

		if (by_cost)
			map_add(&counts->calls, caller, callee, call->value ? call->value : 1);
		else if (!map_find(&counts->calls, caller, callee))
			map_add(&counts->calls, caller, callee, 1);
	}
	map_release(&modules);
	return by_cost;
}

/* With --toggle-collect or --instr-atstart=no, the program's first steps are not counted. */
static bool saw_start(const struct name_counts *counts)
{
	for (size_t i = 0; i < counts->function_count; i++) {
		const char *name = names_text(&counts->names, counts->functions[i].name);

		if (counts->functions[i].ran && (equal(name, BELOW_MAIN) || equal(name, "_start") ||
						 after_prefix(name, "__libc_start_main")))
			return true;
	}
	return false;
}

static bool finish(struct reader *reader)
{
	struct callgrind *run = reader->run;
	const struct header *header = &reader->header;

	if (!input_ok(reader->header.input, reader->header.error) ||
	    !header_check_closed(&reader->header))
		return false;
	if (!run->counts.function_count)
		return fail(reader->header.error,
			    "%s: no costs in its %" PRIu64 " lines; callgrind writes them when "
			    "the program ends, for the time that collection was on",
			    run->input, input_line_number(reader->header.input));
	if (!header_ready(&reader->header))
		return false;
	if (run->wants_counts && !(run->wants_addresses && equal(header->event, "Ir")))
		return fail(header->error,
			    "%s: --counts needs the event Ir for each instruction; run callgrind "
			    "with --dump-instr=yes",
			    run->input);
	if (!run->wanted_event && !run->wants_counts && strpbrk(header->columns, " \t"))
		diag_warn("%s: taking %s of the events %s; --event chooses", run->input,
			  header->event, header->columns);
	run->event = xstrdup(header->event);
	run->edges_are_costs = add_uncounted_calls(&reader->uncounted, &run->counts);
	run->complete = header_covers_run(&reader->header) && saw_start(&run->counts);
	callgrind_name_below_main(&run->counts);
	name_counts_close(&run->counts);
	return true;
}

bool callgrind_read(struct callgrind *run, struct input *input, struct error *error)
{
	struct reader reader = {
		.run = run,
		.header = {input, error, run->wanted_event ? xstrdup(run->wanted_event) : NULL,
			   .position_count = 1},
		.module = intern(&run->counts, NAME_OF_MODULE, UNKNOWN_MODULE),
		.name = NONE,
		.called_module = NONE,
		.called_name = NONE,
		.function = NONE,
	};
	bool ok = true;

	run->input = xstrdup(input_name(input));
	for (struct line line; ok && next_line(input, &line);)
		ok = read_line(&reader, line.text);
	ok = ok && finish(&reader);
	if (!ok)
		input_advise(input, INPUT_CALLGRIND, error);
	header_release(&reader.header);
	map_release(&reader.numbered);
	map_release(&reader.uncounted);
	return ok;
}

void callgrind_release(struct callgrind *run)
{
	for (size_t i = 0; i < run->address_count; i++) {
		address_counts_release(&run->addresses[i].counts);
		map_release(&run->addresses[i].entries);
		map_release(&run->addresses[i].sites);
		map_release(&run->addresses[i].targets);
	}
	free(run->addresses);
	name_counts_release(&run->counts);
	free(run->input);
	free(run->event);
}
