#include "profile/meta.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"

static const char *const string_keys[] = {"architecture", "binary",  "buildid",	 "costs",
					  "edges",	  "offsets", "profiler", "symbols"};

/* The key's index among the sorted entries, or that at which to insert it. */
static size_t position(const struct meta *meta, const char *key, bool *found)
{
	size_t low = 0, high = meta->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (strcmp(meta->entries[middle].key, key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	*found = low < meta->count && equal(meta->entries[low].key, key);
	return low;
}

const char *meta_get(const struct meta *meta, const char *key)
{
	bool found;
	const size_t at = position(meta, key, &found);

	return found ? meta->entries[at].json : NULL;
}

/* jansson reports a lack of memory as bad syntax, if at all, but malloc leaves errno. */
static json_t *load(const char *json, json_error_t *fault)
{
	errno = 0;

	json_t *value = json_loads(json, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, fault);

	if (!value && errno == ENOMEM)
		out_of_memory();
	return value;
}

char *meta_get_string(const struct meta *meta, const char *key)
{
	const char *json = meta_get(meta, key);
	json_t *value = json ? load(json, NULL) : NULL;
	char *text = json_is_string(value) ? xstrdup(json_string_value(value)) : NULL;

	json_decref(value);
	return text;
}

/* json_dumps would allocate with whatever functions the process has given jansson. */
static char *dump(const json_t *value)
{
	const size_t flags = JSON_ENCODE_ANY | JSON_COMPACT;
	const size_t length = json_dumpb(value, NULL, 0, flags);
	char *text = xcalloc(length + 1, 1);

	if (!length || json_dumpb(value, text, length, flags) != length)
		out_of_memory();
	return text;
}

static char *get_member(const struct meta *meta, const char *key)
{
	const char *dot = strrchr(key, '.');
	char *outer = xstrndup(key, dot ? (size_t)(dot - key) : 0);
	const char *json = dot ? meta_get(meta, outer) : NULL;
	json_t *object = json ? json_loads(json, 0, NULL) : NULL;
	const json_t *member = object ? json_object_get(object, dot + 1) : NULL;
	char *text = json_is_string(member) ? xstrdup(json_string_value(member))
		     : member		    ? dump(member)
					    : NULL;

	json_decref(object);
	free(outer);
	return text;
}

char *meta_get_plain(const struct meta *meta, const char *key)
{
	static const char *const defaults[][2] = {{"runs", "1"}, {"weight", "1.0"}};
	const char *json = meta_get(meta, key);

	if (equal(key, "complete"))
		return xstrdup(meta_complete(meta) ? "true" : "false");
	if (json)
		return *json == '"' ? meta_get_string(meta, key) : xstrdup(json);
	if (equal(key, "format"))
		return xasprintf("%d", PROFILE_FORMAT);
	for (size_t i = 0; i < COUNT_OF(defaults); i++)
		if (equal(key, defaults[i][0]))
			return xstrdup(defaults[i][1]);
	return get_member(meta, key);
}

static bool weight_parse(const char *text, uint64_t *weight)
{
	return scan_fixed(&text, WEIGHT_DECIMALS, weight) && !*text && *weight <= WEIGHT_MAX;
}

static bool count_parse(const char *text, uint64_t *count)
{
	return scan_decimal(&text, count) && !*text;
}

static bool runs_parse(const char *text, uint64_t *runs)
{
	return count_parse(text, runs) && *runs;
}

uint64_t meta_weight(const struct meta *meta)
{
	const char *json = meta_get(meta, "weight");
	uint64_t weight;

	return json && weight_parse(json, &weight) ? weight : WEIGHT_ONE;
}

uint64_t meta_runs(const struct meta *meta)
{
	const char *json = meta_get(meta, "runs");
	uint64_t runs;

	return json && runs_parse(json, &runs) ? runs : 1;
}

bool meta_samples(const struct meta *meta, uint64_t *samples)
{
	const char *json = meta_get(meta, "samples");

	return json && count_parse(json, samples);
}

uint64_t meta_piece(const struct meta *meta)
{
	const char *json = meta_get(meta, "piece");
	uint64_t piece;

	return json && meta_get(meta, "recording") && count_parse(json, &piece) ? piece : 0;
}

const char *meta_recording(const struct meta *meta)
{
	return meta_piece(meta) ? meta_get(meta, "recording") : NULL;
}

static bool symbols_are(const struct meta *meta, const char *kind)
{
	char *symbols = meta_get_string(meta, "symbols");
	const bool same = symbols && equal(symbols, kind);

	free(symbols);
	return same;
}

bool meta_complete(const struct meta *meta)
{
	const char *json = meta_get(meta, "complete");

	return json && equal(json, "true") && !symbols_are(meta, "exported");
}

void meta_set_complete(struct meta *meta, bool complete)
{
	if (complete && !symbols_are(meta, "exported"))
		meta_set(meta, "complete", "true");
	else
		meta_remove(meta, "complete");
}

void meta_set_exported(struct meta *meta)
{
	meta_set_string(meta, "symbols", "exported");
	meta_remove(meta, "complete");
	meta_remove(meta, "coverage");
}

bool meta_unresolved(const struct meta *meta)
{
	return symbols_are(meta, "none");
}

static bool is_string_key(const char *key)
{
	for (size_t i = 0; i < COUNT_OF(string_keys); i++)
		if (equal(key, string_keys[i]))
			return true;
	return false;
}

/* NULL if the value suits the key; else the type that the key needs, for a message. */
static const char *wrong_type(const char *key, const json_t *value, const char *json)
{
	uint64_t number;

	if (equal(key, "weight") && !weight_parse(json, &number))
		return "a number from 0 to 1000000";
	if (equal(key, "runs") && !runs_parse(json, &number))
		return "a whole number above 0";
	if (equal(key, "complete") && !json_is_boolean(value))
		return "true or false";
	if (equal(key, "packaging") && !json_is_object(value))
		return "a JSON object";
	return is_string_key(key) && !json_is_string(value) ? "a JSON string" : NULL;
}

static bool check_key(const char *key, struct error *error)
{
	static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				      "0123456789_.-";

	if (!*key || key[strspn(key, allowed)])
		return fail(error, "the key '%.60s' is not made of letters, digits and _.-", key);
	if (equal(key, "format") || equal(key, "end"))
		return fail(error, "the key '%s' belongs to the format itself", key);
	return true;
}

/* In valid JSON a line break can only be white space. */
static char *one_line(const char *json)
{
	char *line = xstrdup(json + strspn(json, " \t\r\n"));
	size_t length = strlen(line);

	while (length && strchr(" \t\r\n", line[length - 1]))
		line[--length] = '\0';
	for (char *at = line; (at = strpbrk(at, "\r\n"));)
		*at = ' ';
	return line;
}

bool meta_parse(struct meta *meta, const char *key, const char *json, struct error *error)
{
	if (!check_key(key, error))
		return false;
	if (meta->bytes + strlen(key) + strlen(json) > LIMIT_METADATA_BYTES)
		return fail(error, "the metadata is larger than the limit of 1 MiB");
	if (meta->count >= LIMIT_METADATA_KEYS && !meta_get(meta, key))
		return fail(error, "more metadata keys than the limit of %d", LIMIT_METADATA_KEYS);

	json_error_t fault;
	json_t *value = load(json, &fault);

	if (!value)
		return fail(error, "the value of %s is not JSON: %s", key, fault.text);

	char *line = one_line(json);
	const char *wanted = wrong_type(key, value, line);

	if (wanted)
		error_set(error, STATUS_BAD_INPUT, "%s must be %s, not %.60s", key, wanted, line);
	else
		meta_set(meta, key, line);
	json_decref(value);
	free(line);
	return !wanted;
}

static char *quoted(const char *text)
{
	struct buffer printable = {0};
	json_t *value = json_string(text);

	/* jansson takes only UTF-8, and a file name can be any bytes. */
	if (!value) {
		buffer_add_printable(&printable, text);
		value = json_string(printable.text);
		buffer_release(&printable);
	}

	char *json = dump(value);

	json_decref(value);
	return json;
}

static bool set_weight(struct meta *meta, uint64_t weight)
{
	struct buffer json = {0};

	buffer_add_fixed(&json, weight, WEIGHT_DECIMALS);
	if (weight % WEIGHT_ONE == 0)
		buffer_add_string(&json, ".0");
	meta_set(meta, "weight", json.text);
	buffer_release(&json);
	return true;
}

bool meta_parse_loosely(struct meta *meta, const char *key, const char *text, struct error *error)
{
	uint64_t number;

	if (equal(key, "weight") && weight_parse(text, &number))
		return set_weight(meta, number);
	if ((equal(key, "samples") || equal(key, "piece")) && !count_parse(text, &number))
		return fail(error, "%s must be a whole number, not %.60s", key, text);

	json_t *value = load(text, NULL);
	const bool needs_string = is_string_key(key) || equal(key, "recording");
	/* Text that opens with a brace was meant as JSON, so a syntax error in it is reported. */
	const bool is_json = needs_string ? json_is_string(value) : value || *text == '{';
	char *json = is_json ? xstrdup(text) : quoted(text);
	const bool ok = meta_parse(meta, key, json, error);

	json_decref(value);
	free(json);
	return ok;
}

void meta_set(struct meta *meta, const char *key, const char *json)
{
	const struct meta_entry entry = {xstrdup(key), xstrdup(json)};
	bool found;

	meta_remove(meta, key);

	const size_t at = position(meta, entry.key, &found);

	GROW(meta->entries, meta->capacity, meta->count + 1);
	memmove(meta->entries + at + 1, meta->entries + at, (meta->count++ - at) * sizeof entry);
	meta->entries[at] = entry;
	meta->bytes += strlen(entry.key) + strlen(entry.json);
}

void meta_set_string(struct meta *meta, const char *key, const char *text)
{
	char *json = quoted(text);

	meta_set(meta, key, json);
	free(json);
}

void meta_set_count(struct meta *meta, const char *key, uint64_t count)
{
	char *json = xasprintf("%" PRIu64, count);

	meta_set(meta, key, json);
	free(json);
}

void meta_remove(struct meta *meta, const char *key)
{
	bool found;
	const size_t at = position(meta, key, &found);

	if (!found)
		return;

	const struct meta_entry entry = meta->entries[at];

	memmove(meta->entries + at, meta->entries + at + 1, (--meta->count - at) * sizeof entry);
	meta->bytes -= strlen(entry.key) + strlen(entry.json);
	free(entry.key);
	free(entry.json);
}

void meta_update(struct meta *meta, const struct meta *from)
{
	for (size_t i = 0; i < from->count; i++)
		meta_set(meta, from->entries[i].key, from->entries[i].json);
}

static bool same_value(const char *a, const char *b)
{
	if (equal(a, b))
		return true;

	json_t *first = load(a, NULL), *second = load(b, NULL);
	const bool same = json_equal(first, second);

	json_decref(first);
	json_decref(second);
	return same;
}

static bool is_shorter_or_lesser(const char *a, const char *b)
{
	return strlen(a) != strlen(b) ? strlen(a) < strlen(b) : strcmp(a, b) < 0;
}

void meta_keep_common(struct meta *meta, const struct meta *other)
{
	for (size_t i = meta->count; i-- > 0;) {
		const struct meta_entry entry = meta->entries[i];
		const char *json = meta_get(other, entry.key);

		/*
		 * Of two spellings of one value keep the shorter, so that the inputs' order cannot
		 * matter.
		 */
		if (!json || !same_value(entry.json, json))
			meta_remove(meta, entry.key);
		else if (is_shorter_or_lesser(json, entry.json))
			meta_set(meta, entry.key, json);
	}
}

char *meta_to_json(const struct meta *meta)
{
	struct buffer json = {0};

	buffer_add_char(&json, '{');
	for (size_t i = 0; i < meta->count; i++)
		buffer_printf(&json, "%s\n  \"%s\": %s", i ? "," : "", meta->entries[i].key,
			      meta->entries[i].json);
	buffer_add_string(&json, meta->count ? "\n}" : "}");
	return buffer_detach(&json);
}

void meta_release(struct meta *meta)
{
	for (size_t i = 0; i < meta->count; i++) {
		free(meta->entries[i].key);
		free(meta->entries[i].json);
	}
	free(meta->entries);
	*meta = (struct meta){0};
}
