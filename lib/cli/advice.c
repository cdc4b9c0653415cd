#include "cli/advice.h"

#include "base/alloc.h"

static const struct {
	enum input_kind kind;
	const char *text;
} advice[] = {
	{KIND_PROFILE, "already a profile; prof-report, prof-merge and prof-order read it"},
	{KIND_LLVM_BINARY, "an LLVM binary sample profile; "
			   "convert it with llvm-profdata merge --sample --text FILE -o -"},
	{KIND_PERF_DATA, "perf.data; use perf2prof"},
	{KIND_PERF_SCRIPT, "perf script text; use perf2prof"},
	{KIND_GMON, "gmon.out; use gmon2prof"},
	{KIND_DOT, "a DOT graph; use dot2prof"},
	{KIND_CALLGRIND, "callgrind output; use callgrind2prof"},
	{KIND_FOLDED, "folded stacks; use fold2prof"},
	{KIND_ADDRESSES, "a list of addresses; use pc2prof"},
	{KIND_ELF_FILE, "an ELF file; "
			"prof-record profiles a program, and elf2prof reads its static call graph"},
	{KIND_ARCHIVE, "an archive of objects; use elf2prof"},
	{KIND_LLVM_INSTRUMENTED,
	 "an LLVM instrumentation profile; record the program with prof-record instead"},
	{KIND_PPROF, "a pprof profile; pipe pprof -dot into dot2prof"},
	{KIND_XZ, "compressed with xz; pipe it through xz -dc"},
	{KIND_BZIP2, "compressed with bzip2; pipe it through bzip2 -dc"},
	{KIND_PERF_REPORT, "perf's report; give perf.data itself to perf2prof"},
	{KIND_GPROF_REPORT, "gprof's report; give gmon.out itself to gmon2prof"},
	{KIND_CALLGRIND_REPORT,
	 "callgrind_annotate's report; give callgrind.out itself to callgrind2prof"},
};

const char *advice_for_input(struct input *input, unsigned kinds)
{
	const enum input_kind kind =
		sniff_is(input, kinds) ? KIND_UNKNOWN : sniff_kind(input, ~kinds);

	for (size_t i = 0; i < COUNT_OF(advice); i++)
		if (advice[i].kind == kind)
			return advice[i].text;
	return NULL;
}
