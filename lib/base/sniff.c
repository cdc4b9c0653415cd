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
};

#define LLVM_MAGIC "\xd0\xb1\xf4\xc9\x94\xa8\x53"

/* The surer signatures come first. */
static const struct signature signatures[] = {
	{KIND_PERF_DATA, "PERFILE2", NULL},
	{KIND_PERF_DATA, "2ELIFREP", NULL},
	{KIND_GMON, "gmon\1", NULL},
	{KIND_ELF_FILE, "\177ELF", NULL},
	{KIND_ARCHIVE, "!<arch>\n", NULL},
	{KIND_ARCHIVE, "!<thin>\n", NULL},
	{KIND_LLVM_BINARY, "\xff\xe5" LLVM_MAGIC, NULL},
	{KIND_LLVM_BINARY, "\x84\xe4" LLVM_MAGIC, NULL},
	{KIND_LLVM_BINARY, "\x82\xe4" LLVM_MAGIC, NULL},
	{KIND_LLVM_INSTRUMENTED, "\377lprofi\201", NULL},
	{KIND_LLVM_INSTRUMENTED, "\201rforpl\377", NULL},
	{KIND_PPROF, "\n\4\10\1\20\2", NULL},
	{KIND_XZ, "\3757zXZ", NULL},
	{KIND_BZIP2, "BZh91AY", NULL},
	{KIND_PROFILE, "# profiledb.format:", NULL},
	{KIND_CALLGRIND, "# callgrind format", NULL},

	{KIND_PROFILE, NULL, "^[^ \n][^\n]*:[0-9]+:[0-9]+\n( +[0-9!]|[^\n]*:[0-9]+:[0-9]+\n|$)"},
	{KIND_GMON, NULL, "^gmon\n$"},
	/* Go's runtime puts the time first. */
	{KIND_PPROF, NULL, "^H[^\n]{8,10}\n\4\10\1\20\2"},
	{KIND_DOT, NULL,
	 "(^|\n|[*]/)[ \t]*(strict +)?(di)?graph([ \t]+(\"[^\n]*\"|[^ \t\n;{]+))?[ \t\n]*[{]"},
	{KIND_CALLGRIND, NULL,
	 "(^|\n)(creator: +(callgrind|xdebug)|events: +[a-z]|positions: +[il]|desc: I1 cache)"},
	{KIND_PERF_SCRIPT, NULL,
	 "(^|\n|: )[ \t]*[0-9a-f]+ [^\n]* \\([/[][^\n]*\\)\n| [0-9]+\\.[0-9]{6,9}: |"
	 "(^|\n)\t +[0-9a-f]+ [^-[]"},
	{KIND_PERF_REPORT, NULL, "(^|\n) +[0-9.]+% [^\n]* \\[[.k]\\] "},
	{KIND_GPROF_REPORT, NULL, "^(Flat profile:\n|[ \t]*Call graph[^\n]*\ngranularity)"},
	{KIND_CALLGRIND_REPORT, NULL, "^-+\nProfile data file"},
	{KIND_ADDRESSES, NULL,
	 "^([ \t]*(0x[0-9a-f]+|[0-9][0-9a-f]{3,15}|[0-9a-f]{8,16})"
	 "([ \t,]+(0x)?[0-9a-f.]+)*\n)+$"},
	/* With -F ip,sym and no call chains. */
	{KIND_PERF_SCRIPT, NULL, "^( +[0-9a-f]{4,16} [^ 0-9\n][^\n]*\n)+$"},
	{KIND_FOLDED, NULL, "^([^ \n]([^\n]*[^:\n])?[ \t][0-9.]+\n)+$"},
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

enum input_kind sniff_kind(struct input *input, unsigned kinds)
{
	const struct signature *signature = recognise(input, kinds);

	return signature ? signature->kind : KIND_UNKNOWN;
}

static sniff_adviser *adviser;

void sniff_set_adviser(sniff_adviser *advise)
{
	adviser = advise;
}

bool sniff_expect(struct input *input, unsigned kinds, struct error *error)
{
	const char *advice = adviser ? adviser(input, kinds) : NULL;

	return advice ? fail(error, "%s: this is %s", input_name(input), advice)
		      : input_ok(input, error);
}
