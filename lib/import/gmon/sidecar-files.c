#include "import/gmon/sidecar-files.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/input.h"
#include "base/limits.h"
#include "base/text.h"

enum {
	SHORTEST_BUILD_ID = 16 /* digits; fewer may be a process id or a date */
};

static char *member(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text && *text ? xstrdup(text) : NULL;
}

static bool parse_json(struct sidecars *sidecars, struct input *input, struct error *error)
{
	size_t length;
	const char *text = (const char *)input_peek(input, LIMIT_METADATA_BYTES + 1, &length);
	const size_t marks = marks_length(text);
	json_error_t fault;

	if (!input_ok(input, error))
		return false;
	if (length > LIMIT_METADATA_BYTES)
		return fail(error, "%s: larger than the limit of 1 MiB", input_name(input));

	json_t *object = json_loadb(text + marks, length - marks, 0, &fault);

	if (!object)
		return fail(error, "%s:%d: %s", input_name(input), fault.line, fault.text);
	sidecars->build_id = member(object, "buildid");
	sidecars->event = member(object, "libpfm-event");
	sidecars->binary = member(object, "mainfile");
	json_decref(object);
	return true;
}

static char *build_id_in_name(const char *path)
{
	const char *id = after_prefix(base_name(path), "gmon.");
	const size_t length = id ? strspn(id, "0123456789abcdef") : 0;

	return length >= SHORTEST_BUILD_ID && equal(id + length, ".out") ? xstrndup(id, length)
									 : NULL;
}

bool sidecars_read(struct sidecars *sidecars, const char *path, struct error *error)
{
	if (!path || !ends_with(path, ".out"))
		return true;

	const int stem = (int)(strlen(path) - strlen(".out"));
	char *json = xasprintf("%.*s.json", stem, path), *link = xasprintf("%.*s.exe", stem, path);
	struct input *input = NULL;
	const bool ok = access(json, F_OK) != 0 ||
			((input = input_open(json, error)) && parse_json(sidecars, input, error));

	input_close(input);
	if (!sidecars->build_id)
		sidecars->build_id = build_id_in_name(path);
	if (access(link, F_OK) == 0) {
		free(sidecars->binary);
		sidecars->binary = xstrdup(link);
	} else if (sidecars->binary && access(sidecars->binary, F_OK) != 0) {
		free(sidecars->binary);
		sidecars->binary = NULL;
	}
	free(link);
	free(json);
	return ok;
}

void sidecars_release(struct sidecars *sidecars)
{
	free(sidecars->build_id);
	free(sidecars->event);
	free(sidecars->binary);
}
