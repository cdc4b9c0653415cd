#include "import/fold/fold.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "import/common/name-counts.h"
#include "import/common/name-lookup.h"

/* Once any count has a fraction, all are in millionths. */
enum {
	FRACTION_DECIMALS = 6,
	FRACTION_SCALE = 1000000
};

struct folder {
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
static uint32_t function_of(struct folder *folder, const char *frame, size_t length)
{
	struct name_counts *counts = &folder->counts;
	const char *tick = memchr(frame, '`', length), *name = tick ? tick + 1 : frame;
	const size_t name_length = spelling_without_offset(name, strlen(name));
	name_id module = folder->unnamed;

	if (is_foreign(frame, (size_t)(name - frame) + name_length) || !*name)
		return name_counts_function(counts, folder->foreign,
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
static void add_call(struct folder *folder, uint32_t caller, uint32_t callee, uint64_t count)
{
	uint64_t *last = map_at(&folder->last_stacks, caller, callee);

	if (*last != folder->stacks)
		map_add(&folder->counts.calls, caller, callee, count);
	*last = folder->stacks;
}

static void add_stack(struct folder *folder, char *stack, uint64_t count)
{
	uint32_t caller = NONE;

	do {
		const char *frame = skip_blanks(next_frame(&stack));
		const size_t length = strlen(frame);

		/* Inlined code belongs to the function around it. */
		if (caller != NONE && (!length || annotation(frame, length) == 'i'))
			continue;

		const uint32_t callee = function_of(folder, frame, length);

		folder->counts.functions[callee].ran = true;
		if (caller != NONE)
			add_call(folder, caller, callee, count);
		caller = callee;
	} while (stack);

	uint64_t *cost = &folder->counts.functions[caller].cost;

	*cost = count_add(*cost, count);
}

static void scale_up(uint64_t *count)
{
	*count = count_scale(*count, FRACTION_SCALE, 1);
}

static void start_fractions(struct folder *folder)
{
	for (size_t i = 0; i < folder->counts.function_count; i++)
		scale_up(&folder->counts.functions[i].cost);
	for (size_t i = 0; i < folder->counts.calls.count; i++)
		scale_up(&folder->counts.calls.entries[i].value);
	folder->decimals = FRACTION_DECIMALS;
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

static bool read_line(struct folder *folder, struct line line, const struct input *input,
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
	if (!folder->decimals && strpbrk(number, ".-"))
		start_fractions(folder);
	if (!scan_fixed(&number, folder->decimals, &count))
		count = count_saturate();
	while (length && is_blank(line.text[length - 1]))
		length--;
	line.text[length] = '\0';

	const size_t before = last_word(line.text, length);

	folder->stacks++;
	folder->paired_stacks += before && is_count(line.text + before);
	if (count)
		add_stack(folder, line.text, count);
	return true;
}

static bool check_usable(const struct folder *folder, const char *input, struct error *error)
{
	bool has_native = false;

	for (size_t i = 0; i < folder->counts.function_count; i++)
		has_native |= folder->counts.functions[i].module != folder->foreign;
	if (folder->stacks > 1 && folder->paired_stacks == folder->stacks)
		return fail(error,
			    "%s: every stack has two counts, as in a differential flame "
			    "graph; convert one of the originals",
			    input);
	if (!has_native)
		return fail(error, "%s: read %" PRIu64 " stacks, %s", input, folder->stacks,
			    folder->counts.function_count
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
	struct folder folder = {0};
	struct names *modules = &folder.counts.modules;
	bool ok = true;

	folder.unnamed = names_intern(modules, UNKNOWN_MODULE, strlen(UNKNOWN_MODULE));
	folder.foreign = names_intern(modules, FOREIGN_MODULE, strlen(FOREIGN_MODULE));
	for (struct line line; ok && input_line(input, &line);)
		ok = !line.length || *line.text == '#' || read_line(&folder, line, input, error);
	ok = ok && input_ok(input, error) && check_usable(&folder, naming.input, error);
	/* Any lines that end in numbers, such as addresses with counts, parse as lone frames. */
	if ((!ok || !folder.counts.calls.count) && input_advise(input, INPUT_FOLDED, error))
		ok = false;
	if (ok) {
		name_counts_close(&folder.counts);
		profile_set_origin(profile, "folded", "samples", "samples");
		ok = name_counts_convert(&folder.counts, naming, profile, error);
	}
	name_counts_release(&folder.counts);
	map_release(&folder.last_stacks);
	return ok;
}
