#include "compile/ccache.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/output.h"
#include "compile/cache.h"

/*
 * In its direct mode ccache skips -E while the included files are the same, and so would miss a new
 * profile. It gives that mode up for a compile that includes a file which it cannot find.
 */
static bool append_marker(const char *output, const char *digest)
{
	FILE *stream = output_is_standard(output) ? stdout : fopen(output, "ae");

	if (!stream)
		return false;
	fprintf(stream, "# 1 \"/nonexistent/prof-cc-%s\"\n", digest);
	return (stream == stdout ? fflush(stream) : fclose(stream)) == 0;
}

bool ccache_add_key(const char *output, const char *compiler, const struct string_list *flags,
		    int profile, struct error *error)
{
	struct buffer key = {0};
	struct stat status;
	bool ok = stat(compiler, &status) == 0 && (!flags->count || cache_read(profile, &key));

	if (ok) {
		buffer_printf(&key, "%jd %jd", (intmax_t)status.st_size, (intmax_t)status.st_mtime);
		for (size_t i = 0; i < flags->count; i++)
			buffer_printf(&key, " %s", flags->items[i]);

		char *digest = cache_digest(&key);

		ok = append_marker(output, digest);
		free(digest);
	}
	buffer_release(&key);
	return ok || fail_errno(error, "cannot tell ccache of the profile");
}
