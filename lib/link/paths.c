#include "link/paths.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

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

bool is_prof_ld(const char *path)
{
	char *real = realpath(path, NULL), *own = realpath(OWN_PROGRAM, NULL);
	const bool is = real && (equal(base_name(real), "prof-ld") || (own && equal(real, own)));

	free(own);
	free(real);
	return is;
}
