#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "config.h"

bool is_regular_file(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return false;
	errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
	return S_ISREG(status.st_mode);
}

bool directory_has(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", directory, name);
	const bool found = access(path, F_OK) == 0;

	free(path);
	return found;
}

bool file_read(const char *path, struct buffer *contents)
{
	FILE *stream = is_regular_file(path) ? fopen(path, "re") : NULL;
	char chunk[BUFSIZ];

	buffer_reset(contents);
	if (!stream)
		return false;
	for (size_t count; (count = fread(chunk, 1, sizeof chunk, stream)) > 0;)
		buffer_add(contents, chunk, count);

	const bool ok = !ferror(stream);

	fclose(stream);
	return ok;
}

FILE *temporary_file(struct error *error)
{
	const char *variable = getenv("TMPDIR");
	const char *directory = variable && *variable ? variable : P_tmpdir;
	char *path = xasprintf("%s/profiledb.XXXXXX", directory);
	const int fd = mkostemp(path, O_CLOEXEC);
	FILE *stream = fd < 0 ? NULL : fdopen(fd, "w+");

	if (fd < 0)
		error_set(error, STATUS_SYSTEM, "cannot create a temporary file in %s: %s",
			  directory, strerror(errno));
	else
		unlink(path);
	free(path);
	if (fd >= 0 && !stream)
		out_of_memory();
	return stream;
}

char *absolute_path(const char *path)
{
	char *directory = *path == '/' ? NULL : getcwd(NULL, 0);

	if (!directory)
		return xstrdup(path);
	while (after_prefix(path, "./"))
		path += 2;

	char *result = xasprintf("%s/%s", directory, path);

	free(directory);
	return result;
}

char *installed_directory(const char *relative, const char *member, const char *installed)
{
	char *own = realpath(OWN_PROGRAM, NULL);
	char *beside = own ? xasprintf("%s/../%s", dirname(own), relative) : NULL;
	char *found = beside && directory_has(beside, member) ? realpath(beside, NULL) : NULL;

	free(beside);
	free(own);
	return found ? found : xstrdup(installed);
}

char *installed_data_path(const char *name)
{
	char *directory =
		installed_directory("share/profiledb", "gcc.specs", PROFILEDB_DATADIR "/profiledb");
	char *path = xasprintf("%s/%s", directory, name);

	free(directory);
	return path;
}
