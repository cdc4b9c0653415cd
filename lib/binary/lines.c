#include "binary/lines.h"

#include <stdlib.h>

/* bfd.h takes this as the sign that a config.h came first. */
#define PACKAGE "profiledb"
#include <bfd.h>

#include "base/alloc.h"

struct lines {
	bfd *file;
	asection *section; /* of the last address */
};

/* It would complain once for each address. */
static void ignore_complaint(const char *format, va_list arguments)
{
	(void)format;
	(void)arguments;
}

struct lines *lines_open(const char *path)
{
	/* A shared libbfd of another release lays its structures out differently. */
	if (bfd_init() != BFD_INIT_MAGIC)
		return NULL;
	bfd_set_error_handler(ignore_complaint);

	bfd *file = bfd_openr(path, NULL);

	if (!file)
		return NULL;
	file->flags |= BFD_DECOMPRESS;
	if (!bfd_check_format(file, bfd_object)) {
		bfd_close(file);
		return NULL;
	}

	struct lines *lines = xcalloc(1, sizeof *lines);

	lines->file = file;
	return lines;
}

static bool holds(const asection *section, uint64_t address)
{
	return section && section->flags & SEC_CODE && address - section->vma < section->size;
}

bool lines_find(struct lines *lines, uint64_t address, struct source_line *line)
{
	/* Given NULL in place of this, libbfd does not decompress sections. */
	static asymbol *no_symbols[] = {NULL};
	const char *file = NULL, *function = NULL;
	unsigned number = 0, discriminator = 0;

	if (!holds(lines->section, address))
		for (lines->section = lines->file->sections;
		     lines->section && !holds(lines->section, address);)
			lines->section = lines->section->next;
	if (!lines->section ||
	    !bfd_find_nearest_line_discriminator(lines->file, lines->section, no_symbols,
						 address - lines->section->vma, &file, &function,
						 &number, &discriminator))
		return false;
	*line = (struct source_line){number, discriminator};
	return file || number;
}

void lines_close(struct lines *lines)
{
	if (lines)
		bfd_close(lines->file);
	free(lines);
}
