#include "binary/debug-directories.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"

/* binary_open would read and sort the symbols of every file that is passed over. */
bool file_has_build_id(const char *path, const char *build_id)
{
	struct stat status;
	const int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode)
			       ? open(path, O_RDONLY | O_CLOEXEC)
			       : -1;

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	const void *bytes = NULL;
	const ssize_t length = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
	struct buffer hex = {0};

	for (ssize_t i = 0; i < length; i++)
		buffer_printf(&hex, "%02x", ((const unsigned char *)bytes)[i]);

	const bool same = hex.length && equal(hex.text, build_id);

	buffer_release(&hex);
	elf_end(elf);
	close(fd);
	return same;
}

struct search {
	const char *build_id;
	bool (*found)(const char *path, void *context);
	void *context;
};

static bool try_path(const struct search *search, const char *path)
{
	return file_has_build_id(path, search->build_id) && search->found(path, search->context);
}

/* Spares the walk where the directory is a debug directory or an unpacked package. */
static bool try_usual_paths(const struct search *search, const char *directory)
{
	static const char *const prefixes[] = {"", "/usr/lib/debug"};
	bool over = false;

	for (size_t i = 0; !over && i < COUNT_OF(prefixes); i++) {
		char *path = xasprintf("%s%s/.build-id/%.2s/%s.debug", directory, prefixes[i],
				       search->build_id, search->build_id + 2);

		over = try_path(search, path);
		free(path);
	}
	return over;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* A link to a directory is not followed, since one in an unpacked package may lead anywhere. */
static bool walk(const struct search *search, const char *directory)
{
	char *roots[] = {xstrdup(directory), NULL};
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries);
	bool over = false;

	for (const FTSENT *entry; tree && !over && (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
			over = try_path(search, entry->fts_path);
		else if (entry->fts_info == FTS_DNR)
			diag_warn("%s: cannot read: %s", entry->fts_path,
				  strerror(entry->fts_errno));
	}
	if (tree)
		fts_close(tree);
	free(*roots);
	return over;
}

void debug_directories_search(const char *const *directories, const char *build_id,
			      bool (*found)(const char *path, void *context), void *context)
{
	const struct search search = {build_id, found, context};

	for (; directories && *directories; directories++)
		if (try_usual_paths(&search, *directories) || walk(&search, *directories))
			return;
}
