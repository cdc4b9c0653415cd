#include "base/sniff.h"

#include <pthread.h>
#include <regex.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

enum {
	WINDOW_BYTES = 32 * 1024,
	TELLING_LINES = 8,
	LINE_END_BYTES = 100
};

struct signature {
	enum input_kind kind;
	const char *magic;   /* the first bytes; or else */
	const char *pattern; /* an extended regular expression for the text that excerpt gives */
	const char *what, *remedy;
};

#define PROFILE "already a profile", "prof-report, prof-merge and prof-order read it"
#define LLVM_MAGIC "\xd0\xb1\xf4\xc9\x94\xa8\x53"
#define LLVM_BINARY                                                                                \
	"an LLVM binary sample profile",                                                           \
		"convert it with llvm-profdata merge --sample --text FILE -o -"
#define INSTRUMENTED                                                                               \
	"an LLVM instrumentation profile", "record the program with prof-record instead"
#define PPROF "a pprof profile", "pipe pprof -dot into dot2prof"

/* The surer signatures come first. */
static const struct signature signatures[] = {
	{KIND_PERF_DATA, "PERFILE2", NULL, "perf.data", "use perf2prof"},
	{KIND_PERF_DATA, "2ELIFREP", NULL, "perf.data", "use perf2prof"},
	{KIND_GMON, "gmon\1", NULL, "gmon.out", "use gmon2prof"},
	{KIND_ELF, "\177ELF", NULL, "an ELF file",
	 "prof-record profiles a program, and elf2prof reads its static call graph"},
	{KIND_ELF, "!<arch>\n", NULL, "an archive of objects", "use elf2prof"},
	{KIND_ELF, "!<thin>\n", NULL, "an archive of objects", "use elf2prof"},
	{KIND_LLVM_BINARY, "\xff\xe5" LLVM_MAGIC, NULL, LLVM_BINARY},
	{KIND_LLVM_BINARY, "\x84\xe4" LLVM_MAGIC, NULL, LLVM_BINARY},
	{KIND_LLVM_BINARY, "\x82\xe4" LLVM_MAGIC, NULL, LLVM_BINARY},
	{KIND_FOREIGN, "\377lprofi\201", NULL, INSTRUMENTED},
	{KIND_FOREIGN, "\201rforpl\377", NULL, INSTRUMENTED},
	{KIND_FOREIGN, "\n\4\10\1\20\2", NULL, PPROF},
	{KIND_FOREIGN, "\3757zXZ", NULL, "compressed with xz", "pipe it through xz -dc"},
	{KIND_FOREIGN, "BZh91AY", NULL, "compressed with bzip2", "pipe it through bzip2 -dc"},
	{KIND_PROFILE, "# profiledb.format:", NULL, PROFILE},
	{KIND_CALLGRIND, "# callgrind format", NULL, "callgrind output", "use callgrind2prof"},

	{KIND_PROFILE, NULL, "^[^ \n][^\n]*:[0-9]+:[0-9]+\n( +[0-9!]|[^\n]*:[0-9]+:[0-9]+\n|$)",
	 PROFILE},
	{KIND_GMON, NULL, "^gmon\n$", "gmon.out", "use gmon2prof"},
	/* Go's runtime puts the time first. */
	{KIND_FOREIGN, NULL, "^H[^\n]{8,10}\n\4\10\1\20\2", PPROF},
	{KIND_DOT, NULL,
	 "(^|\n|[*]/)[ \t]*(strict +)?(di)?graph([ \t]+(\"[^\n]*\"|[^ \t\n;{]+))?[ \t\n]*[{]",
	 "a DOT graph", "use dot2prof"},
	{KIND_CALLGRIND, NULL,
	 "(^|\n)(creator: +(callgrind|xdebug)|events: +[a-z]|positions: +[il]|desc: I1 cache)",
	 "callgrind output", "use callgrind2prof"},
	{KIND_PERF_SCRIPT, NULL,
	 "(^|\n|: )[ \t]*[0-9a-f]+ [^\n]* \\([/[][^\n]*\\)\n| [0-9]+\\.[0-9]{6,9}: |"
	 "(^|\n)\t +[0-9a-f]+ [^-[]",
	 "perf script text", "use perf2prof"},
	{KIND_FOREIGN, NULL, "(^|\n) +[0-9.]+% [^\n]* \\[[.k]\\] ", "perf's report",
	 "give perf.data itself to perf2prof"},
	{KIND_FOREIGN, NULL, "^(Flat profile:\n|[ \t]*Call graph[^\n]*\ngranularity)",
	 "gprof's report", "give gmon.out itself to gmon2prof"},
	{KIND_FOREIGN, NULL, "^-+\nProfile data file", "callgrind_annotate's report",
	 "give callgrind.out itself to callgrind2prof"},
	{KIND_ADDRESSES, NULL,
	 "^([ \t]*(0x[0-9a-f]+|[0-9][0-9a-f]{3,15}|[0-9a-f]{8,16})"
	 "([ \t,]+(0x)?[0-9a-f.]+)*\n)+$",
	 "a list of addresses", "use pc2prof"},
	/* With -F ip,sym and no call chains. */
	{KIND_PERF_SCRIPT, NULL, "^( +[0-9a-f]{4,16} [^ 0-9\n][^\n]*\n)+$", "perf script text",
	 "use perf2prof"},
	{KIND_FOLDED, NULL, "^([^ \n]([^\n]*[^:\n])?[ \t][0-9.]+\n)+$", "folded stacks",
	 "use fold2prof"},
};

/* The first lines that say something, the long ones without their middles. */
static char *excerpt(const char *at, size_t available)
{
	const char *limit = at + strnlen(at, available < WINDOW_BYTES ? available : WINDOW_BYTES);
	char *text = xcalloc(TELLING_LINES + 1, 2 * LINE_END_BYTES + 1), *to = text;

	at += marks_length(at);
	for (size_t lines = 0; at < limit && lines < TELLING_LINES;) {
		const char *start = at, *end = at;

		while (end < limit && *end != '\n' && *end != '\r')
			end++;
		/* Of a line that goes on, only the start is known. */
		if (end == limit && *limit && end - start > LINE_END_BYTES && !lines)
			memcpy(to, start, LINE_END_BYTES);
		if (end == limit && *limit)
			break;
		at = end + 1;
		while (end > start && is_blank(end[-1]))
			end--;
		if (end == start || *start == '#')
			continue;
		if (end - start > 2 * LINE_END_BYTES) {
			to = mempcpy(to, start, LINE_END_BYTES);
			start = end - LINE_END_BYTES;
		}
		to = mempcpy(to, start, (size_t)(end - start));
		*to++ = '\n';
		lines++;
	}
	return text;
}

/* Compiling takes longer than reading a small profile does, so all threads share the result. */
static bool text_matches(size_t signature, const char *start, size_t available)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static regex_t compiled[COUNT_OF(signatures)];
	static bool ready[COUNT_OF(signatures)];
	char *text = excerpt(start, available);

	pthread_mutex_lock(&lock);
	if (!ready[signature] && regcomp(&compiled[signature], signatures[signature].pattern,
					 REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
		out_of_memory();
	ready[signature] = true;

	const bool found = regexec(&compiled[signature], text, 0, NULL, 0) == 0;

	pthread_mutex_unlock(&lock);
	free(text);
	return found;
}

/* A magic number settles it, but text may look like several kinds. */
static const struct signature *recognise(struct input *input, unsigned kinds)
{
	size_t available;
	const char *start = (const char *)input_peek(input, WINDOW_BYTES + 1, &available);

	for (size_t i = 0; i < COUNT_OF(signatures); i++) {
		const struct signature *signature = &signatures[i];

		if (signature->magic && after_prefix(start, signature->magic))
			return signature->kind & kinds ? signature : NULL;
		if (signature->pattern && (signature->kind & kinds) &&
		    text_matches(i, start, available))
			return signature;
	}
	return NULL;
}

bool sniff_is(struct input *input, unsigned kinds)
{
	return recognise(input, kinds) != NULL;
}

bool sniff_expect(struct input *input, unsigned kinds, struct error *error)
{
	const struct signature *other = sniff_is(input, kinds) ? NULL : recognise(input, ~kinds);

	if (other)
		return fail(error, "%s: this is %s; %s", input_name(input), other->what,
			    other->remedy);
	return input_ok(input, error);
}
