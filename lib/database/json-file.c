#include "database/json-file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/limits.h"
#include "base/text.h"

/* Reads by lines, to take line ends and byte-order marks as every other reader does. */
static bool read_text(struct buffer *text, struct input *input, struct error *error)
{
	buffer_reset(text);
	for (struct line line; input_line(input, &line);) {
		if (input_line_number(input) > 1)
			buffer_add_char(text, '\n');
		buffer_add(text, line.text, line.length);
		if (text->length > LIMIT_METADATA_BYTES)
			return fail(error, "%s: larger than the limit of 1 MiB", input_name(input));
	}
	return input_ok(input, error);
}

static json_t *parse(const struct buffer *text, const char *name, struct error *error)
{
	json_error_t fault;

	json_set_alloc_funcs(xmalloc, free);

	json_t *value = json_loadb(text->length ? text->text : "", text->length,
				   JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &fault);

	if (json_is_object(value))
		return value;
	if (value)
		error_set(error, STATUS_BAD_INPUT, "%s: not a JSON object", name);
	else
		error_set(error, STATUS_BAD_INPUT, "%s:%d: not valid JSON: %s", name, fault.line,
			  fault.text);
	json_decref(value);
	return NULL;
}

json_t *json_file_read(struct input *input, struct error *error)
{
	struct buffer text = {0};
	json_t *object =
		read_text(&text, input, error) ? parse(&text, input_name(input), error) : NULL;

	buffer_release(&text);
	return object;
}

char *json_file_text(const json_t *value)
{
	const double real = json_real_value(value);

	/* Some programs write every number with a point. */
	if (json_is_real(value) && real >= 0 && real < 1e15 && real == (double)(uint64_t)real)
		return xasprintf("%" PRIu64, (uint64_t)real);

	/* With more digits, 0.1 would come back as 0.10000000000000001. */
	char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));

	if (!text)
		out_of_memory();
	return text;
}

static bool add_member(struct meta *meta, const char *key, const json_t *value, struct error *error)
{
	if (equal(key, "submitter") && !json_string_length(value))
		return fail(error, "submitter must be a JSON string, and not empty");
	if (equal(key, "weight") &&
	    json_number_value(value) > (double)WEIGHT_MAX / (double)WEIGHT_ONE) {
		meta_set_count(meta, key, WEIGHT_MAX / WEIGHT_ONE);
		return true;
	}

	char *json = json_file_text(value);
	const bool ok = meta_parse(meta, key, json, error);

	free(json);
	return ok;
}

bool metadata_read(struct meta *meta, struct input *input, struct error *error)
{
	json_t *object = json_file_read(input, error);
	bool ok = object;

	for (void *at = json_object_iter(object); ok && at; at = json_object_iter_next(object, at))
		ok = add_member(meta, json_object_iter_key(at), json_object_iter_value(at),
				error) ||
		     fail(error, "%s: %s", input_name(input), error->message);
	json_decref(object);
	return ok;
}
