#include "link/hook.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/capture.h"
#include "config.h"
#include "link/files.h"

char *hook_data_path(const char *name)
{
	char *own = realpath(OWN_PROGRAM, NULL);
	char *beside = own ? xasprintf("%s/../share/profiledb", dirname(own)) : NULL;
	char *found = beside && directory_has(beside, "gcc.specs") ? realpath(beside, NULL) : NULL;
	char *path = xasprintf("%s/%s", found ? found : PROFILEDB_DATADIR "/profiledb", name);

	free(found);
	free(beside);
	free(own);
	return path;
}

static bool answers(const struct words *compiler, const char *question, const char *sign)
{
	struct words command = {0};
	struct buffer answer = {0};

	words_append(&command, compiler);
	words_add(&command, question);

	const bool found =
		capture((const char *const *)command.items, &answer) && strstr(answer.text, sign);

	buffer_release(&answer);
	words_release(&command);
	return found;
}

/* Hidden in a response file, -specs and -B survive every libtool. */
static char *flag_for(const char *name)
{
	char *path = hook_data_path(name);
	char *flag = xasprintf("@%s", path);

	free(path);
	return flag;
}

char *hook_flags(const struct words *compiler, struct error *error)
{
	if (answers(compiler, "-dumpspecs", "*linker:"))
		return flag_for("gcc.flags");
	if (answers(compiler, "--version", "clang"))
		return flag_for("clang.flags");
	error_set(error, STATUS_BAD_INPUT, "%s: cannot be run, or is neither gcc nor clang",
		  compiler->items[0]);
	return NULL;
}
