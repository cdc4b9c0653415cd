#include "database/tree-check.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/limits.h"
#include "base/text.h"
#include "database/consensus-tree.h"
#include "database/path.h"

/* git's octal modes, read as decimal. */
enum {
	MODE_FILE = 100644,
	MODE_EXECUTABLE = 100755,
	MODE_LINK = 120000
};

enum {
	/* One submission with a million stray files is worth a few lines. */
	MOST_STRAYS_NAMED = 10
};

static const char *const top_files[] = {"LICENSE", "README", "README.md", "aliases", "policy.json"};

/* The entry, if it is a plain file within the limit. */
static const struct entry *readable(struct batch_reader *reader, const struct entry *entry,
				    uint64_t limit, const char *setting)
{
	if (!entry)
		return NULL;
	if (entry->mode != MODE_FILE)
		batch_reader_fault(reader, "%s: %s, where only a plain file may be", entry->path,
				   entry->mode == MODE_EXECUTABLE ? "an executable"
				   : entry->mode == MODE_LINK	  ? "a symbolic link"
								  : "a submodule");
	else if (entry->size > limit)
		batch_reader_fault(reader, "%s: %" PRIu64 " bytes is larger than %s of %" PRIu64,
				   entry->path, entry->size, setting, limit);
	else
		return entry;
	return NULL;
}

static const struct entry *check_lone_file(struct batch_reader *reader, const struct entry *entry)
{
	for (size_t i = 0; i < COUNT_OF(top_files); i++)
		if (equal(entry->path, top_files[i]))
			return readable(reader, entry, LIMIT_METADATA_BYTES, "the limit");
	batch_reader_fault(reader, "%s: outside the layout PACKAGE-VERSION/BINARY/UUID/FILE",
			   entry->path);
	return NULL;
}

/* Gives the entry its place among the contents, or returns why it has none. */
static const char *place(struct contents *contents, const struct entry *entry, const char *name)
{
	const bool is_profile = ends_with(name, ".profdata") || ends_with(name, UNRESOLVED_SUFFIX);
	const struct entry **slot = is_profile ? &contents->profile : &contents->text;
	const char *fault;

	if (strchr(name, '/') || (!is_profile && !equal(name, "metadata.json")))
		return "a submission holds only metadata.json and one NAME.profdata or "
		       "NAME" UNRESOLVED_SUFFIX;
	if ((fault = file_name_fault(name)))
		return fault;
	if (*slot)
		return "a submission holds only one file of this kind";
	*slot = entry;
	return NULL;
}

static struct contents find_contents(struct batch_reader *reader, const struct item *item)
{
	const size_t name_offset = strlen(item->path) + 1;
	struct contents contents = {0};
	size_t strays = 0;

	for (const struct entry *at = item->entries; at < item->entries + item->count; at++) {
		const char *fault = place(&contents, at, at->path + name_offset);

		if (fault && ++strays <= MOST_STRAYS_NAMED)
			batch_reader_fault(reader, "%s: %s", at->path, fault);
	}
	if (strays > MOST_STRAYS_NAMED)
		batch_reader_fault(reader, "%s: %zu more files that do not belong", item->path,
				   strays - MOST_STRAYS_NAMED);
	return contents;
}

static struct contents check_consensus_file(struct batch_reader *reader, const struct item *item)
{
	const char *file = reader->of_lines ? "/" LINES_FILE : "/" CONSENSUS_FILE;

	if (equal(item->path, "aliases") || equal(item->path, "LICENSE"))
		return (struct contents){.text = check_lone_file(reader, item->entries)};
	if (item->is_submission || !ends_with(item->path, file)) {
		batch_reader_fault(reader, "%s: outside the layout PACKAGE-VERSION/BINARY%s",
				   item->path, file);
		return (struct contents){0};
	}

	char *directory = xstrndup(item->path, strlen(item->path) - strlen(file));
	const char *fault = directory_fault(directory, false);

	free(directory);
	if (fault)
		batch_reader_fault(reader, "%s: %s", item->path, fault);
	if (reader->of_lines)
		return (struct contents){.profile = readable(reader, item->entries,
							     reader->policy.voting.max_lines_bytes,
							     "this database's max_lines_bytes")};
	return (struct contents){.profile = readable(reader, item->entries,
						     reader->policy.voting.max_consensus_bytes,
						     "this database's max_consensus_bytes")};
}

struct contents tree_check_item(struct batch_reader *reader, const struct item *item)
{
	if (reader->of_consensus)
		return check_consensus_file(reader, item);
	if (!item->is_submission)
		return (struct contents){.text = check_lone_file(reader, item->entries)};

	const char *fault = directory_fault(item->path, true);

	if (fault)
		batch_reader_fault(reader, "%s: %s", item->path, fault);

	struct contents contents = find_contents(reader, item);

	if (!contents.text)
		batch_reader_fault(reader, "%s: metadata.json is missing", item->path);
	if (!contents.profile)
		batch_reader_fault(reader, "%s: NAME.profdata is missing", item->path);
	contents.text = readable(reader, contents.text, reader->policy.max_metadata_bytes,
				 "this database's max_metadata_bytes");
	contents.profile = readable(reader, contents.profile, reader->policy.max_profile_bytes,
				    "this database's max_profile_bytes");
	if (reader->without_profiles || (contents.profile && contents.profile->is_repeat))
		contents.profile = NULL;
	return contents;
}
