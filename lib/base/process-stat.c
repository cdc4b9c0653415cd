#include "base/process-stat.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/number.h"
#include "base/paths.h"

uint64_t process_stat_number(pid_t process, int field)
{
	char *path = xasprintf("/proc/%jd/stat", (intmax_t)process);
	struct buffer text = {0};
	/* The second field may hold anything, and ends with the last parenthesis. */
	const char *at = file_read(path, &text) && text.length ? strrchr(text.text, ')') : NULL;
	uint64_t number = 0;

	for (int i = 2; at && i < field; i++)
		if ((at = strchr(at, ' ')))
			at++;
	if (at)
		scan_decimal(&at, &number);
	buffer_release(&text);
	free(path);
	return number;
}
