#include "import/gmon/binary-check.h"

#include <inttypes.h>

#include "binary/calls/return-address.h"

static bool rounds_up_to(uint64_t address, uint64_t high)
{
	return high - address < 4;
}

/* Linkers differ in where they put etext: after the code, or after the segment that has it. */
static bool could_be_etext(const struct binary *binary, uint64_t high)
{
	GElf_Shdr header;

	for (size_t i = 0; i < binary->segment_count; i++)
		if (rounds_up_to(binary->segments[i].address + binary->segments[i].memory_size,
				 high))
			return true;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
		    rounds_up_to(header.sh_addr + header.sh_size, high))
			return true;
	return false;
}

static bool follows_call(const struct binary *binary, uint64_t address)
{
	uint64_t target;

	return call_before(binary, binary_code_address(binary, address), &target) != CALL_NONE;
}

/* self follows the call of mcount, unless gprof -s has moved it to the function's start. */
static bool arc_fits(const struct gmon_file *file, const struct map_entry *arc,
		     const struct binary *binary)
{
	const uint64_t self = binary_code_address(binary, arc->b);

	if (!binary_has_code_at(binary, self))
		return false;
	if (follows_call(binary, file->dialect == GMON_STACKPROF ? arc->a : self))
		return true;

	const struct symbol *callee = binary_function_at(binary, self);

	return callee && callee->address == self;
}

bool gmon_check_binary(const struct gmon_file *file, const char *name, const struct binary *binary,
		       struct error *error)
{
	size_t misfits = 0;

	if (file->dialect == GMON_GLIBC && !could_be_etext(binary, file->high))
		return fail(error,
			    "%s: not written by this build of %s, whose code does not end at "
			    "%#" PRIx64,
			    name, binary->path, file->high);
	for (size_t i = 0; i < file->arcs.count; i++)
		misfits += !arc_fits(file, &file->arcs.entries[i], binary);
	/* Only glibc is known never to record a stray address. */
	if (misfits > (file->dialect == GMON_GLIBC ? 0 : file->arcs.count / 2))
		return fail(error,
			    "%s: not written by this build of %s, whose code does not fit %zu of "
			    "the %zu arcs",
			    name, binary->path, misfits, file->arcs.count);
	return true;
}
