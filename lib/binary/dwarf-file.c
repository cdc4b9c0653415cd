#include "binary/dwarf-file.h"

#include <dwarf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "binary/debuginfo.h"

static Dwarf *open_dwarf(const char *path, int *fd)
{
	*fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	return *fd < 0 ? NULL : dwarf_begin(*fd, DWARF_C_READ);
}

static void close_dwarf(Dwarf *dwarf, int fd)
{
	dwarf_end(dwarf);
	if (fd >= 0)
		close(fd);
}

bool dwarf_file_open(struct dwarf_file *file, const struct binary *binary)
{
	char *path = binary_find_dwarf(binary);

	file->dwarf = open_dwarf(path, &file->fd);

	char *alt_path = file->dwarf ? dwarf_file_find_alt(path, binary) : NULL;

	file->alt = open_dwarf(alt_path, &file->alt_fd);
	free(alt_path);
	free(path);
	if (file->alt)
		dwarf_setalt(file->dwarf, file->alt);
	if (file->dwarf)
		return true;
	dwarf_file_close(file);
	return false;
}

void dwarf_file_close(struct dwarf_file *file)
{
	close_dwarf(file->dwarf, file->fd);
	close_dwarf(file->alt, file->alt_fd);
}

Dwarf_Die dwarf_unit_contents(Dwarf_Die top)
{
	Dwarf_Die split;
	uint8_t type;

	return dwarf_cu_info(top.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
			       type == DW_UT_skeleton && split.addr
		       ? split
		       : top;
}

bool dwarf_follow(Dwarf_Die *entry, unsigned attribute)
{
	Dwarf_Attribute reference;
	Dwarf_Die target;

	if (!dwarf_formref_die(dwarf_attr(entry, attribute, &reference), &target))
		return false;
	*entry = target;
	return true;
}

uint32_t dwarf_number(Dwarf_Attribute *attribute)
{
	Dwarf_Word number;

	return dwarf_formudata(attribute, &number) == 0 ? (uint32_t)number : 0;
}

bool dwarf_unit_is_by_llvm(Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute));

	return producer && (strstr(producer, "clang") || strstr(producer, "LLVM"));
}

const char *dwarf_linkage_name(Dwarf_Die *entry)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute));

	return name ? name
		    : dwarf_formstring(
			      dwarf_attr_integrate(entry, DW_AT_MIPS_linkage_name, &attribute));
}
