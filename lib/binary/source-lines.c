#include "binary/source-lines.h"

#include <stdlib.h>
#include <string.h>

/* bfd.h takes this as the sign that a config.h came first. */
#define PACKAGE "profiledb"
#include <bfd.h>

#include "base/alloc.h"
#include "binary/debuginfo.h"

enum {
	BUILD_ID_BYTES = 20
};

struct lines {
	bfd *file;
	asection *section; /* of the last address */
};

/* libbfd would print a complaint for each address. */
static void ignore_complaint(const char *format, va_list arguments)
{
	(void)format;
	(void)arguments;
}

/* libbfd cannot be handed an alt file, so its view of the link is made to name that file. */
static void set_alt(bfd *file, const char *path)
{
	asection *link = bfd_get_section_by_name(file, ALT_LINK_SECTION);
	/* A build-id follows the name. libbfd does not compare it, and libdw already has. */
	const size_t size = strlen(path) + 1 + BUILD_ID_BYTES;
	bfd_byte *contents = link ? bfd_zalloc(file, size) : NULL;

	if (!contents)
		return;
	link->contents = memcpy(contents, path, strlen(path) + 1);
	link->size = size;
	link->flags |= SEC_IN_MEMORY;
	/* libbfd puts the file's directory before even an absolute link, so the file loses its
	 * name. It must then stay open. */
	bfd_set_cacheable(file, false);
	bfd_set_filename(file, "");
}

struct lines *lines_open(const char *path, const char *alt_path)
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
	if (alt_path)
		set_alt(file, alt_path);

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
	if (!lines)
		return;

	asection *link = bfd_get_section_by_name(lines->file, ALT_LINK_SECTION);

	/* Newer releases of libbfd would free what set_alt() took from the file's own pool. */
	if (link)
		link->contents = NULL;
	bfd_close(lines->file);
	free(lines);
}
