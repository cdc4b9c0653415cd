#include "database/listing.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/input.h"
#include "base/number.h"
#include "base/text.h"

static const char *keep(struct listing *listing, const char *text, size_t length)
{
	return names_text(&listing->texts, names_intern(&listing->texts, text, length));
}

/* Undoes the octal escapes of core.quotePath, which are those of bytes outside ASCII. */
static size_t unescape_high_bytes(char *path, size_t length)
{
	size_t kept = 0;

	for (const char *at = path; at < path + length; at++) {
		if (*at == '\\' && (at[1] == '2' || at[1] == '3') &&
		    strspn(at + 1, "01234567") >= 3) {
			path[kept++] =
				(char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
			at += 3;
			continue;
		}
		if (*at == '\\' && at[1] == '\\')
			path[kept++] = *at++;
		path[kept++] = *at;
	}
	return kept;
}

/* MODE TYPE OBJECT SIZE<tab>PATH, where the size is "-" for a submodule. */
static bool parse_entry(struct listing *listing, char *line, struct entry *entry)
{
	const char *mode = strsep(&line, " "), *type = strsep(&line, " ");
	const char *object = strsep(&line, " "), *size = strsep(&line, "\t");

	if (!line || !scan_decimal(&mode, &entry->mode))
		return false;
	size = skip_blanks(size);
	entry->size = 0;
	entry->is_repeat = false;
	if (equal(type, "blob") && !scan_decimal(&size, &entry->size))
		return false;

	size_t length = strlen(line);

	if (*line == '"' && length >= 2) {
		length = unescape_high_bytes(++line, length - 2);
	}
	entry->object = keep(listing, object, strlen(object));
	entry->path = keep(listing, line, length);
	return true;
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct entry *)a)->path, ((const struct entry *)b)->path);
}

bool listing_read(struct listing *listing, const char *path, struct error *error)
{
	struct input *input = input_open(path, error);
	bool ok = input;

	if (input)
		input_keep_blanks(input);
	for (struct line line; ok && input_line(input, &line);) {
		const bool missing = strstr(line.text, " BAD\t");

		GROW(listing->entries, listing->capacity, listing->count + 1);
		if (parse_entry(listing, line.text, &listing->entries[listing->count]))
			listing->count++;
		else if (missing)
			ok = fail_system(error, "git cannot read an object; try git fsck");
		else
			ok = input_fail(input, error, "expected the output of git ls-tree -r -l");
	}
	sort_array(listing->entries, listing->count, sizeof *listing->entries, compare_entries);
	ok = ok && input_ok(input, error);
	input_close(input);
	return ok;
}

void listing_mark_repeats(struct listing *listing)
{
	struct names seen = {0};

	for (size_t i = 0; i < listing->count; i++) {
		struct entry *entry = &listing->entries[i];
		const char *suffix = strrchr(entry->path, '.');
		char *key = xasprintf("%s%s", entry->object, suffix ? suffix : "");
		const size_t known = seen.count;

		entry->is_repeat = names_intern(&seen, key, strlen(key)) < known;
		free(key);
	}
	names_release(&seen);
}

/* Where PACKAGE-VERSION/BINARY/UUID ends, or NULL for a file that is not so deep. */
static const char *third_slash(const char *path)
{
	const char *slash = strchr(path, '/');

	for (int i = 1; slash && i < 3; i++)
		slash = strchr(slash + 1, '/');
	return slash;
}

bool listing_next(struct listing *listing, struct item *item)
{
	const size_t at =
		item->entries ? (size_t)(item->entries - listing->entries) + item->count : 0;

	if (at == listing->count)
		return false;

	const struct entry *first = &listing->entries[at];
	const char *slash = third_slash(first->path);

	*item = (struct item){first->path, slash != NULL, first, 1};
	if (slash) {
		const size_t length = (size_t)(slash - first->path);

		item->path = keep(listing, first->path, length);
		while (at + item->count < listing->count &&
		       strncmp(first[item->count].path, first->path, length + 1) == 0)
			item->count++;
	}
	return true;
}

void listing_release(struct listing *listing)
{
	free(listing->entries);
	names_release(&listing->texts);
	*listing = (struct listing){0};
}
