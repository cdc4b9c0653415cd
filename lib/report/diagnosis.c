#include "report/diagnosis.h"

#include <elfutils/libdw.h>

#include "base/text.h"

enum {
	/* Fewer functions than this can lie in order, or together, by chance. */
	FEW_FUNCTIONS = 3,
	MANY_FUNCTIONS = 16,
};

static const struct cause stripped = {
	"stripped", "the binary is stripped, so the profile's functions cannot be found",
	"check it before it is stripped, or install its debug file"};
static const struct cause other_program = {
	"other-program", "the profile is of another program: few of its functions are here",
	"give the binary or library that the profile's metadata names"};
static const struct cause mold = {"mold", "it was linked by mold, which cannot order functions",
				  "link with GNU ld, gold or lld"};
static const struct cause no_sections = {
	"no-function-sections", "its code was compiled without -ffunction-sections",
	"add -ffunction-sections to the compiler's flags, and with GCC's LTO to the link's too"};
static const struct cause folded = {
	"folded", "the functions out of place have several names, as --icf or aliases give them",
	"give the linker the order that prof-order --binary makes for this binary"};
static const struct cause other_order = {
	"other-order", "the functions are together, but in the order of another profile or tool",
	"check against the profile that the link used"};
static const struct cause partial = {
	"partial", "some objects lack function sections, or the link used another profile",
	"compile the functions out of place with -ffunction-sections, or lower --threshold"};
static const struct cause not_given = {
	"no-order", "the linker was not given this order",
	"link through prof-ld with --profile, or pass it the output of prof-order"};
static const struct cause not_given_or_no_sections = {
	"no-order-or-sections",
	"the linker was not given this order, or the code lacks function sections",
	"compile with -ffunction-sections, and link through prof-ld with --profile"};

/* Of the listed functions, how many shared a section with another, and how many had their own. */
struct section_counts {
	size_t shared, own, visited;
};

static void count_range(struct section_counts *seen, const struct placement *placement,
			uint64_t start, uint64_t end)
{
	const struct binary *binary = placement->binary;
	const struct symbol *first = binary_function_at(binary, start);
	const struct symbol *last = binary_function_at(binary, end - 1);

	if (!first || !last || start >= end)
		return;
	/* Only corrupt ranges overlap; counting the functions visited bounds the time for those. */
	for (const struct symbol *function = first;
	     function <= last && seen->visited++ < binary->function_count; function++) {
		const ptrdiff_t at = function - binary->functions;

		if (placement->nodes[at] != NONE && !placement->runtime[at])
			(*(first == last ? &seen->own : &seen->shared))++;
	}
}

/* Debug information gives each of a compilation's sections as one range of addresses. */
static struct section_counts count_sections(const struct placement *placement)
{
	Dwarf *dwarf = dwarf_begin_elf(placement->binary->elf, DWARF_C_READ, NULL);
	struct section_counts seen = {0};
	Dwarf_Addr base, start, end;
	Dwarf_Die die;

	for (Dwarf_CU *unit = NULL;
	     dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
		for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;)
			count_range(&seen, placement, start, end);
	dwarf_end(dwarf);
	return seen;
}

const struct cause *diagnosis_of_layout(const struct placement *placement, size_t expected,
					unsigned threshold)
{
	const struct binary *binary = placement->binary;
	const uint64_t judged = placement_judged(placement);
	const uint64_t in_order = placement->counts[PLACEMENT_IN_ORDER];

	if (!judged || judged * (judged < FEW_FUNCTIONS ? 2 : 10) < expected)
		return binary->symbol_source == SYMBOLS_DYNAMIC ? &stripped : &other_program;
	if (in_order * 100 >= judged * threshold)
		return NULL;
	if (linked_by(binary, "mold "))
		return &mold;
	if (in_order >= FEW_FUNCTIONS && (in_order + placement->folded) * 100 >= judged * threshold)
		return &folded;

	const struct section_counts seen = count_sections(placement);
	/* If most of a program is listed, those functions lie together even without an order. */
	const bool significant = judged >= MANY_FUNCTIONS && judged * 2 <= binary->function_count;

	if (seen.shared && seen.shared * 2 >= judged - in_order)
		return &no_sections;
	if (significant && placement->together * 10 >= judged * 9)
		return &other_order;
	if (significant && in_order * 3 >= judged)
		return &partial;
	return seen.own * 2 >= judged ? &not_given : &not_given_or_no_sections;
}
