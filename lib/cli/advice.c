#include "cli/advice.h"

#include <regex.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"

enum {
	EXCERPT_LINES = 8,
	LINE_END_BYTES = 100, /* what an excerpt keeps of each end of a long line */
	RAW_TEST_BYTES = 256, /* this many bytes of raw addresses nearly always include a NUL */
};

#define LLVM_MAGIC "\xd0\xb1\xf4\xc9\x94\xa8\x53"

/* The first that matches wins, so the more distinctive patterns come first. */
static const struct signature {
	enum input_format format;
	const char *advice;
	const char *magics[3]; /* the bytes that it may start with */
	const char *pattern;   /* an extended regular expression for the result of excerpt */
} signatures[] = {
	{INPUT_PERF_DATA, "perf.data; use perf2prof", {"PERFILE2", "2ELIFREP"}, NULL},
	{INPUT_ELF,
	 "an ELF file; prof-record profiles a program, and elf2prof reads its static call graph",
	 {"\177ELF"},
	 NULL},
	{INPUT_ELF, "an archive of objects; use elf2prof", {"!<arch>\n", "!<thin>\n"}, NULL},
	{INPUT_LLVM_BINARY,
	 "an LLVM binary sample profile; "
	 "convert it with llvm-profdata merge --sample --text FILE -o -",
	 {"\xff\xe5" LLVM_MAGIC, "\x84\xe4" LLVM_MAGIC, "\x82\xe4" LLVM_MAGIC},
	 NULL},
	{INPUT_OTHER,
	 "an LLVM instrumentation profile; record the program with prof-record instead",
	 {"\377lprofi\201", "\201rforpl\377"},
	 NULL},
	{INPUT_OTHER, "compressed with xz; pipe it through xz -dc", {"\3757zXZ"}, NULL},
	{INPUT_OTHER, "compressed with bzip2; pipe it through bzip2 -dc", {"BZh91AY"}, NULL},
	{INPUT_PROFILE,
	 "already a profile; prof-report, prof-merge and prof-order read it",
	 {"# profiledb.format:"},
	 "^[^ \n][^\n]*:[0-9]+:[0-9]+\n( +[0-9!]|[^\n]*:[0-9]+:[0-9]+\n|$)"},
	/* In a big-endian file a NUL follows the name, and ends the excerpt. */
	{INPUT_GMON, "gmon.out; use gmon2prof", {"gmon\1"}, "^gmon\n$"},
	{INPUT_DOT, "a DOT graph; use dot2prof",
	 .pattern = "(^|\n|[*]/)[ \t]*(strict +)?(di)?graph"
		    "([ \t]+(\"[^\n]*\"|[^ \t\n;{]+))?[ \t\n]*[{]"},
	{INPUT_CALLGRIND,
	 "callgrind output; use callgrind2prof",
	 {"# callgrind format"},
	 "(^|\n)(creator: +(callgrind|xdebug)|events: +[a-z]|positions: +[il]|desc: I1 cache)"},
	{INPUT_PERF_SCRIPT, "perf script text; use perf2prof",
	 .pattern = "(^|\n|: )[ \t]*[0-9a-f]+ [^\n]* \\([/[][^\n]*\\)\n| [0-9]+\\.[0-9]{6,9}: |"
		    "(^|\n)\t +[0-9a-f]+ [^-[]"},
	{INPUT_OTHER, "perf's report; give perf.data itself to perf2prof",
	 .pattern = "(^|\n) +[0-9.]+% [^\n]* \\[[.k]\\] "},
	{INPUT_OTHER, "gprof's report; give gmon.out itself to gmon2prof",
	 .pattern = "^(Flat profile:\n|[ \t]*Call graph[^\n]*\ngranularity)"},
	{INPUT_OTHER, "callgrind_annotate's report; give callgrind.out itself to callgrind2prof",
	 .pattern = "^-+\nProfile data file"},
	{INPUT_ADDRESSES, "a list of addresses; use pc2prof",
	 .pattern = "^([ \t]*(0x[0-9a-f]+|[0-9][0-9a-f]{3,15}|[0-9a-f]{8,16})"
		    "([ \t,]+(0x)?[0-9a-f.]+)*\n)+$"},
	/* With -F ip,sym and no call chains. */
	{INPUT_PERF_SCRIPT, "perf script text; use perf2prof",
	 .pattern = "^( +[0-9a-f]{4,16} [^ 0-9\n][^\n]*\n)+$"},
	{INPUT_FOLDED, "folded stacks; use fold2prof",
	 .pattern = "^([^ \n]([^\n]*[^:\n])?[ \t][0-9.]+\n)+$"},
};

/* The first lines that are neither empty nor comments, the long ones without their middles. */
static void excerpt(struct buffer *text, const char *head)
{
	const size_t length = strlen(head);
	struct input *input = input_from_memory("", head, length);
	size_t lines = 0;

	buffer_reset(text);
	for (struct line line; lines < EXCERPT_LINES && input_line(input, &line);) {
		const size_t front = line.length < LINE_END_BYTES ? line.length : LINE_END_BYTES;
		const size_t rest = line.length - front;
		const size_t back = rest < LINE_END_BYTES ? rest : LINE_END_BYTES;

		/* The last line of a full head is cut short, so only its start counts. */
		if (length == INPUT_HEAD_BYTES && input_at_end(input)) {
			buffer_add(text, line.text, rest && !lines ? front : 0);
		} else if (line.length && *line.text != '#') {
			buffer_add(text, line.text, front);
			buffer_printf(text, "%s\n", line.text + line.length - back);
			lines++;
		}
	}
	input_close(input);
}

static bool text_matches(const char *pattern, const char *head)
{
	struct buffer text = {0};
	regex_t compiled;

	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
		out_of_memory();
	excerpt(&text, head);

	const bool found = regexec(&compiled, text.text, 0, NULL, 0) == 0;

	regfree(&compiled);
	buffer_release(&text);
	return found;
}

/* The advice if the head looks like one of the formats, or NULL. A magic number is conclusive. */
static const char *recognise(const char *head, unsigned formats)
{
	const struct signature *end = signatures + COUNT_OF(signatures);

	if (formats & INPUT_PROFILE && strstr(head, "\n# profiledb.symbols: \"none\""))
		return "an unresolved profile; use prof-resolve";
	for (const struct signature *at = signatures; at < end; at++)
		for (size_t i = 0; i < COUNT_OF(at->magics) && at->magics[i]; i++)
			if (after_prefix(head, at->magics[i]))
				return at->format & formats ? at->advice : NULL;
	for (const struct signature *at = signatures; at < end; at++)
		if (at->pattern && (at->format & formats) && text_matches(at->pattern, head))
			return at->advice;
	return NULL;
}

/* Both formats are binary and may start with NULs, which the signatures cannot express. */
static bool is_pprof(const char *head, size_t length)
{
	/* The protobuf has no magic number, but its first event is named by strings 1 and 2. */
	static const char first_event[] = "\4\10\1\20\2";
	/* gperftools starts with the words 0, 3, 0. */
	static const char words64[24] = {[8] = 3}, words32[12] = {[4] = 3};

	return length >= sizeof words64 &&
	       (memmem(head, sizeof words64, first_event, strlen(first_event)) ||
		memcmp(head, words64, sizeof words64) == 0 ||
		memcmp(head, words32, sizeof words32) == 0);
}

const char *advice_for_input(const char *head, size_t length, enum input_format expected)
{
	if (expected == INPUT_RAW_ADDRESSES) {
		const size_t tested = length < RAW_TEST_BYTES ? length : RAW_TEST_BYTES;

		/* The few bytes before a NUL can look like any text, so only binary formats count.
		 */
		if (strlen(head) < tested)
			return recognise(head, INPUT_ELF | INPUT_PERF_DATA | INPUT_GMON |
						       INPUT_LLVM_BINARY);
		if (memchr(head, '\n', tested) && recognise(head, INPUT_ADDRESSES))
			return "text; leave out --raw";
		expected = INPUT_ADDRESSES;
	}
	if (is_pprof(head, length))
		return expected == INPUT_PPROF ? NULL : "a pprof profile; use pprof2prof";

	/* Addresses with counts also match the pattern of folded stacks. */
	const bool as_expected = recognise(head, expected) &&
				 !(expected == INPUT_FOLDED && recognise(head, INPUT_ADDRESSES));

	return as_expected ? NULL : recognise(head, ~(unsigned)expected);
}
