#include "import/fold/fold.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "import/common/name-counts.h"
#include "import/common/name-lookup.h"
#include "profile/evidence.h"

/* Once any count has a fraction, all are in millionths. */
enum {
	FRACTION_DECIMALS = 6,
	FRACTION_SCALE = 1000000
};

struct reader {
	struct name_counts counts;
	struct map last_stacks; /* caller, callee: the last stack that added to the edge */
	name_id unnamed;	/* the module of frames that name none */
	name_id foreign;	/* and of those that no link could order */
	unsigned decimals;
	uint64_t stacks, paired_stacks;
};

/* The letter of a final mark such as _[k], or 0. */
static int annotation(const char *frame, size_t length)
{
	return length > 4 && after_prefix(frame + length - 4, "_[") && frame[length - 1] == ']'
		       ? frame[length - 2]
		       : 0;
}

/* Kernel and JIT code, [unknown], and the dashes that bcc puts between stacks. */
static bool is_foreign(const char *frame, size_t length)
{
	return annotation(frame, length) || (*frame == '[' && frame[length - 1] == ']') ||
	       strspn(frame, "-") == length;
}

/* DTrace writes module`function+0x1f. */
static uint32_t function_of(struct reader *reader, const char *frame, size_t length)
{
	struct name_counts *counts = &reader->counts;
	const char *tick = memchr(frame, '`', length), *name = tick ? tick + 1 : frame;
	const size_t name_length = name_length_without_offset(name, strlen(name));
	name_id module = reader->unnamed;

	if (is_foreign(frame, (size_t)(name - frame) + name_length) || !*name)
		return name_counts_function(counts, reader->foreign,
					    names_intern(&counts->names, "", 0));
	if (tick && tick > frame)
		module = names_intern(&counts->modules, frame, (size_t)(tick - frame));
	return name_counts_function(counts, module,
				    names_intern(&counts->names, name, name_length));
}

/* As strsep, but the semicolons of Rust's [u8; 4] and ';' and Go's struct { a; b } part nothing. */
static char *next_frame(char **stack)
{
	char *frame = *stack, *at = frame;

	for (size_t depth = 0; *(at += strcspn(at, ";[]{}'")); at++) {
		if (*at == ';' && !(depth && at[1] == ' '))
			break;
		if (after_prefix(at, "';'"))
			at += 2;
		depth += *at == '[' || *at == '{';
		depth -= depth && (*at == ']' || *at == '}');
	}
	*stack = *at ? at + 1 : NULL;
	*at = '\0';
	return frame;
}

/* A stack adds to an edge once, however deep it recurses. */
static void add_call(struct reader *reader, uint32_t caller, uint32_t callee, uint64_t count)
{
	uint64_t *last = map_at(&reader->last_stacks, caller, callee);

	if (*last != reader->stacks)
		map_add(&reader->counts.calls, caller, callee, count);
	*last = reader->stacks;
}

static void add_stack(struct reader *reader, char *stack, uint64_t count)
{
	uint32_t caller = NONE;

	do {
		const char *frame = skip_blanks(next_frame(&stack));
		const size_t length = strlen(frame);

		/* Inlined code belongs to the function around it. */
		if (caller != NONE && (!length || annotation(frame, length) == 'i'))
			continue;

		const uint32_t callee = function_of(reader, frame, length);

		reader->counts.functions[callee].ran = true;
		if (caller != NONE)
			add_call(reader, caller, callee, count);
		caller = callee;
	} while (stack);

	uint64_t *cost = &reader->counts.functions[caller].cost;

	*cost = count_add(*cost, count);
}

static void scale_up(uint64_t *count)
{
	*count = count_scale(*count, FRACTION_SCALE, 1);
}

static void start_fractions(struct reader *reader)
{
	for (size_t i = 0; i < reader->counts.function_count; i++)
		scale_up(&reader->counts.functions[i].cost);
	for (size_t i = 0; i < reader->counts.calls.count; i++)
		scale_up(&reader->counts.calls.entries[i].value);
	reader->decimals = FRACTION_DECIMALS;
}

/* The start of the text's last word. */
static size_t last_word(const char *text, size_t length)
{
	while (length && !is_blank(text[length - 1]))
		length--;
	return length;
}

static bool is_count(const char *word)
{
	uint64_t unused;

	return (is_digit(*word) && !word[strspn(word, "0123456789")]) ||
	       (scan_fixed(&word, 0, &unused) && !*word);
}

static bool read_line(struct reader *reader, struct line line, const struct input *input,
		      struct error *error)
{
	size_t length = last_word(line.text, line.length);
	const char *number = line.text + length;
	uint64_t count;

	if (!length || !is_count(number))
		return input_fail(input, error,
				  "expected a stack and then its count, such as 'main;parse 12', "
				  "but the line ends in '%.40s'",
				  number);
	if (!reader->decimals && strpbrk(number, ".-"))
		start_fractions(reader);
	if (!scan_fixed(&number, reader->decimals, &count))
		count = count_saturate();
	while (length && is_blank(line.text[length - 1]))
		length--;
	line.text[length] = '\0';

	const size_t before = last_word(line.text, length);

	reader->stacks++;
	reader->paired_stacks += before && is_count(line.text + before);
	if (count)
		add_stack(reader, line.text, count);
	return true;
}

static bool check_usable(const struct reader *reader, const char *input, struct error *error)
{
	bool has_native = false;

	for (size_t i = 0; i < reader->counts.function_count; i++)
		has_native |= reader->counts.functions[i].module != reader->foreign;
	if (reader->stacks > 1 && reader->paired_stacks == reader->stacks)
		return fail(error,
			    "%s: every stack has two counts, as in a differential flame "
			    "graph; convert one of the originals",
			    input);
	if (!has_native)
		return fail(error, "%s: read %" PRIu64 " stacks, %s", input, reader->stacks,
			    reader->counts.function_count
				    ? "all in the kernel, JIT code or [unknown]"
				    : "and none with a count above 0");
	return true;
}

bool fold_read(struct profile *profile, struct input *input, const char *binary,
	       struct error *error)
{
	const struct naming naming = {input_name(input), binary, NULL,
				      "have the profiler leave names mangled, as perf script "
				      "--no-demangle does"};
	struct reader reader = {0};
	struct names *modules = &reader.counts.modules;
	bool ok = true;

	reader.unnamed = names_intern(modules, UNKNOWN_MODULE, strlen(UNKNOWN_MODULE));
	reader.foreign = names_intern(modules, FOREIGN_MODULE, strlen(FOREIGN_MODULE));
	for (struct line line; ok && input_line(input, &line);)
		ok = !line.length || *line.text == '#' || read_line(&reader, line, input, error);
	ok = ok && input_ok(input, error) && check_usable(&reader, naming.input, error);
	/* Any lines that end in numbers, such as addresses with counts, parse as lone frames. */
	if ((!ok || !reader.counts.calls.count) && input_advise(input, INPUT_FOLDED, error))
		ok = false;
	if (ok) {
		profile_set_origin(profile, "folded", "samples", "samples");
		ok = name_counts_convert(&reader.counts, naming, profile, error);
		profile_estimate_samples(profile);
	}
	name_counts_release(&reader.counts);
	map_release(&reader.last_stacks);
	return ok;
}
