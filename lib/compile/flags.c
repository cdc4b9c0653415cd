#include "compile/flags.h"

#include "base/alloc.h"

/*
 * From 13 on GCC matches discriminators, which differ between builds, so a line's count is repeated
 * under each of the usual ones.
 */
static const struct dialect dialects[] = {
	{FAMILY_CLANG, 14, 22, "-fprofile-sample-use=", 0, 1, 1000},
	{FAMILY_GCC, 12, 12, "-fauto-profile=", 2, 1, 1000},
	{FAMILY_GCC, 13, 15, "-fauto-profile=", 2, 16, 1000},
	{FAMILY_GCC, 16, 16, "-fauto-profile=", 3, 16, 1000},
};

/* A row applies to its versions when all of its circumstances hold. */
static const struct flag_row {
	enum family family;
	unsigned first, last, when;
	const char *words;
} flag_rows[] = {
	/* A link or an assembler run would call some of these unused, which -Werror makes fatal. */
	{FAMILY_CLANG, 14, 22, 0, "--start-no-unused-arguments"},
	/* The profile has no discriminators, and without this a one-line loop gets no count. */
	{FAMILY_CLANG, 14, 22, WHEN_COMPILING, "-mllvm -no-discriminators"},
	/* Infer the counts of the blocks that the profile lacks. Later versions do so unasked. */
	{FAMILY_CLANG, 14, 15, WHEN_COMPILING, "-mllvm -sample-profile-use-profi"},
	/* Only what never ran is cold. Otherwise what runs rarely is compiled for size. */
	{FAMILY_CLANG, 14, 22, WHEN_COMPILING, "-mllvm -profile-summary-cold-count=0"},
	{FAMILY_CLANG, 14, 22, WHEN_LINKING, "-Wl,-plugin-opt=-profile-summary-cold-count=0"},
	/* At the default of 3000, inlining at hot calls grows a program's code by a fifth. */
	{FAMILY_CLANG, 14, 22, WHEN_COMPILING, "-mllvm -hot-callsite-threshold=750"},
	{FAMILY_CLANG, 14, 22, WHEN_LINKING, "-Wl,-plugin-opt=-hot-callsite-threshold=750"},
	/* Lay blocks out for short jumps as well as for falling through. */
	{FAMILY_CLANG, 14, 22, WHEN_COMPILING, "-mllvm -enable-ext-tsp-block-placement"},
	{FAMILY_CLANG, 14, 22, WHEN_LINKING, "-Wl,-plugin-opt=-enable-ext-tsp-block-placement"},
	/* A tight loop across two cache lines can take a third longer. */
	{FAMILY_CLANG, 14, 22, WHEN_COMPILING | WHEN_X86_ELF, "-falign-loops=32"},
	/* Move the blocks that never ran out of their function. */
	{FAMILY_CLANG, 14, 22, WHEN_ZEROS_PROVED | WHEN_X86_ELF, "-fsplit-machine-functions"},
	/* Follow lines that have moved, by the calls on them. */
	{FAMILY_CLANG, 17, 22, WHEN_STALE | WHEN_COMPILING, "-mllvm -salvage-stale-profile"},
	{FAMILY_CLANG, 17, 22, WHEN_STALE | WHEN_LINKING, "-Wl,-plugin-opt=-salvage-stale-profile"},
	/* A block that seems rare by stale lines may be hot, so none is compiled for size. */
	{FAMILY_CLANG, 14, 22, WHEN_STALE | WHEN_COMPILING, "-mllvm -pgso=false"},
	{FAMILY_CLANG, 14, 22, WHEN_STALE | WHEN_LINKING, "-Wl,-plugin-opt=-pgso=false"},
	/* Remarks on the profile's kind, and on functions without debug information. */
	{FAMILY_CLANG, 14, 22, WHEN_COMPILING, "-Wno-backend-plugin"},
	/* A crash is retried without the profile, so it should leave no reproducer behind. */
	{FAMILY_CLANG, 14, 22, 0, "-fno-crash-diagnostics"},
	{FAMILY_CLANG, 14, 22, 0, "--end-no-unused-arguments"},

	/* A profile turns these on even where nothing ran, which grows the code by a fifth. */
	{FAMILY_GCC, 12, 15, 0, "-fno-unroll-loops -fno-peel-loops"},
	/* It also turns on these passes of -O3, which crash on a loop or a call of count 0. */
	{FAMILY_GCC, 12, 12, WHEN_BELOW_O3, "-fvect-cost-model=very-cheap -fno-ipa-cp-clone"},
	/* As for clang: to the next cache line if that is under 32 bytes away, or else to 16. */
	{FAMILY_GCC, 12, 16, WHEN_X86_ELF, "-falign-loops=64:32:16"},
	/* Otherwise every function that the profile lacks is cold. */
	{FAMILY_GCC, 16, 16, 0, "-fprofile-partial-training"},
	/* If the counts in these objects crash the link's compiler, the link can do without LTO. */
	{FAMILY_GCC, 12, 16, WHEN_COMPILING | WHEN_LTO, "-ffat-lto-objects"},
};

const struct dialect *dialect_find(enum family family, unsigned version)
{
	for (const struct dialect *at = dialects; at < dialects + COUNT_OF(dialects); at++)
		if (at->family == family && at->first <= version && version <= at->last)
			return at;
	return NULL;
}

void compiler_add_flags(const struct compiler *compiler, unsigned circumstances, const char *path,
			struct string_list *flags)
{
	if (compiler->x86_elf)
		circumstances |= WHEN_X86_ELF;
	string_list_take(flags, xasprintf("%s%s", compiler->dialect->option, path));
	for (const struct flag_row *row = flag_rows; row < flag_rows + COUNT_OF(flag_rows); row++)
		if (row->family == compiler->dialect->family && row->first <= compiler->version &&
		    compiler->version <= row->last && !(row->when & ~circumstances))
			string_list_split(flags, row->words, " ");
}
