#include "database/listing.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

static const char *keep(struct listing *listing, const char *text, size_t length)
{
	return names_text(&listing->texts, names_intern(&listing->texts, text, length));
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
	if (equal(type, "blob") && !scan_decimal(&size, &entry->size))
		return false;

	size_t length = strcspn(line, "\n");

	if (*line == '"' && length >= 2) {
		line++;
		length -= 2;
	}
	entry->object = keep(listing, object, strlen(object));
	entry->path = keep(listing, line, length);
	return true;
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct entry *)a)->path, ((const struct entry *)b)->path);
}

bool listing_read(struct listing *listing, FILE *stream, struct error *error)
{
	char *line = NULL;
	size_t capacity = 0;
	bool ok = true;

	/* Not input_line, which would tidy away the blanks at the end of a path. */
	while (ok && getline(&line, &capacity, stream) > 0) {
		GROW(listing->entries, listing->capacity, listing->count + 1);
		if (parse_entry(listing, line, &listing->entries[listing->count]))
			listing->count++;
		else
			ok = fail_system(error, "git cannot read an object; try git fsck");
	}
	free(line);
	sort_array(listing->entries, listing->count, sizeof *listing->entries, compare_entries);
	return ok && (feof(stream) || fail_system(error, "cannot read the list of files"));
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
