#include "database/tree-edit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/names.h"
#include "base/subprocess.h"

enum {
	MODE_TREE = 040000,
	MOST_HASH_BYTES = 32
};

/* A file or directory. Mode 0 stands for none. */
struct node {
	const char *name; /* for a change, its whole path */
	unsigned mode;
	unsigned char hash[MOST_HASH_BYTES];
};

struct change {
	struct node node;
	size_t line;
};

/* Starts zeroed. A node's place is the number of its name. */
struct directory {
	struct names names;
	struct node *nodes;
	size_t capacity;
};

/* A git that answers each line before it reads the next. */
struct dialogue {
	FILE *requests, *answers;
	pid_t git;
};

struct editor {
	struct dialogue reader, writer;
	const char *scratch;
	size_t hash_bytes;
	struct error *error;
};

static bool dialogue_start(struct dialogue *dialogue, const char *const *command,
			   struct error *error)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) != 0)
		return fail_errno(error, "cannot run git");

	const int answers = subprocess_start(command, ends[0], &dialogue->git);

	dialogue->requests = fdopen(ends[1], "w");
	dialogue->answers = answers < 0 ? NULL : fdopen(answers, "r");
	close(ends[0]);
	return (dialogue->requests && dialogue->answers) || fail_errno(error, "cannot run git");
}

static void dialogue_finish(struct dialogue *dialogue)
{
	if (dialogue->requests)
		fclose(dialogue->requests);
	if (dialogue->answers) {
		fclose(dialogue->answers);
		subprocess_wait(dialogue->git);
	}
}

/* Moves the cursor past an object's name. */
static bool scan_hash(struct editor *editor, char **cursor, unsigned char *hash)
{
	const size_t digits = strspn(*cursor, "0123456789abcdef");

	if (digits != 40 && digits != 64)
		return false;
	editor->hash_bytes = digits / 2;
	for (size_t i = 0; i < digits / 2; i++, *cursor += 2)
		hash[i] = (unsigned char)strtoul((char[]){(*cursor)[0], (*cursor)[1], 0}, NULL, 16);
	return true;
}

static void print_hash(const struct editor *editor, const unsigned char *hash, FILE *stream)
{
	for (size_t i = 0; i < editor->hash_bytes; i++)
		fprintf(stream, "%02x", hash[i]);
}

/* Ends the request. The answer starts with an object's name, which a tree's size may follow. */
static bool ask(struct editor *editor, struct dialogue *dialogue, unsigned char *hash, size_t *size)
{
	char answer[2 * MOST_HASH_BYTES + 32], *at = answer;

	if (fputc('\n', dialogue->requests) == EOF || fflush(dialogue->requests) != 0 ||
	    !fgets(answer, sizeof answer, dialogue->answers) || !scan_hash(editor, &at, hash))
		return false;
	if (size)
		*size = strncmp(at, " tree ", 6) == 0 ? strtoul(at + 6, &at, 10) : 0;
	return *at == '\n';
}

static struct node *find_or_add(struct directory *directory, const char *name, size_t length)
{
	const size_t count = directory->names.count;
	const name_id place = names_intern(&directory->names, name, length);

	GROW(directory->nodes, directory->capacity, (size_t)place + 1);
	if (place == count)
		directory->nodes[place] =
			(struct node){.name = names_text(&directory->names, place)};
	return &directory->nodes[place];
}

/* Each entry is an octal mode, a space, a name, a NUL and a hash. A NUL follows the last. */
static bool parse_tree(const struct editor *editor, char *at, const char *end,
		       struct directory *directory)
{
	while (at < end) {
		const unsigned mode = (unsigned)strtoul(at, &at, 8);
		const size_t length = strlen(at);

		if (*at != ' ' || length + editor->hash_bytes >= (size_t)(end - at))
			return false;

		struct node *node = find_or_add(directory, at + 1, length - 1);

		node->mode = mode;
		memcpy(node->hash, at + length + 1, editor->hash_bytes);
		at += length + 1 + editor->hash_bytes;
	}
	return true;
}

/* Takes the answer to the request that was begun. */
static bool read_tree(struct editor *editor, struct directory *directory)
{
	unsigned char hash[MOST_HASH_BYTES];
	size_t size;
	bool ok = ask(editor, &editor->reader, hash, &size);

	if (ok) {
		char *bytes = xmalloc(size + 1);

		ok = fread(bytes, 1, size + 1, editor->reader.answers) == size + 1;
		bytes[size] = '\0';
		ok = ok && parse_tree(editor, bytes, bytes + size, directory);
		free(bytes);
	}
	return ok || fail_system(editor->error, "git cannot read a tree; try git fsck");
}

/* git sorts a directory as if its name ended in a slash. */
static int compare_nodes(const void *a, const void *b)
{
	const struct node *x = a, *y = b;
	size_t i = 0;

	while (x->name[i] && x->name[i] == y->name[i])
		i++;
	return (x->name[i] || x->mode != MODE_TREE ? (unsigned char)x->name[i] : '/') -
	       (y->name[i] || y->mode != MODE_TREE ? (unsigned char)y->name[i] : '/');
}

/* An empty directory is no part of a tree, unless it is the top, which has no name. */
static bool write_tree(struct editor *editor, struct directory *directory, struct node *tree)
{
	size_t count = 0;

	for (size_t i = 0; i < directory->names.count; i++)
		if (directory->nodes[i].mode)
			directory->nodes[count++] = directory->nodes[i];
	if (!count && tree->name) {
		if (tree->mode == MODE_TREE)
			tree->mode = 0;
		return true;
	}
	sort_array(directory->nodes, count, sizeof *directory->nodes, compare_nodes);
	/* Some file systems write a file to disk when it is closed, if it was truncated. */
	unlink(editor->scratch);

	FILE *file = fopen(editor->scratch, "we");

	if (!file)
		return fail_errno(editor->error, "%s", editor->scratch);
	for (size_t i = 0; i < count; i++) {
		fprintf(file, "%o %s%c", directory->nodes[i].mode, directory->nodes[i].name, 0);
		fwrite(directory->nodes[i].hash, 1, editor->hash_bytes, file);
	}

	const bool written = !ferror(file);

	if (fclose(file) != 0 || !written)
		return fail_errno(editor->error, "%s", editor->scratch);
	tree->mode = MODE_TREE;
	fputs(editor->scratch, editor->writer.requests);
	return ask(editor, &editor->writer, tree->hash, NULL) ||
	       fail_system(editor->error, "git cannot store a tree");
}

/*
 * The sorted changes all lie in the tree, and their paths within it start at the offset. If the
 * tree exists, a request for it has been begun.
 */
static bool edit(struct editor *editor, struct node *tree, const struct change *changes,
		 size_t count, size_t offset)
{
	struct directory directory = {0};
	bool ok = tree->mode != MODE_TREE || read_tree(editor, &directory);

	for (size_t first = 0, end; ok && first < count; first = end) {
		const char *name = changes[first].node.name + offset;
		const size_t length = strcspn(name, "/");
		struct node *node = find_or_add(&directory, name, length);

		end = first + 1;
		if (!name[length]) {
			node->mode = changes[first].node.mode;
			memcpy(node->hash, changes[first].node.hash, sizeof node->hash);
			continue;
		}
		while (end < count &&
		       strncmp(changes[end].node.name + offset, name, length + 1) == 0)
			end++;
		if (node->mode == MODE_TREE)
			print_hash(editor, node->hash, editor->reader.requests);
		ok = edit(editor, node, changes + first, end - first, offset + length + 1);
	}
	ok = ok && write_tree(editor, &directory, tree);
	free(directory.nodes);
	names_release(&directory.names);
	return ok;
}

/* Undoes git's quoting, which is that of C, in place. Returns the length. */
static size_t unquote(char *path)
{
	static const char letters[] = "abtnvfr";
	size_t length = 0;

	if (*path != '"')
		return strlen(path);
	for (const char *at = path + 1; *at && *at != '"'; at++) {
		if (*at != '\\' || !at[1]) {
			path[length++] = *at;
		} else if (strspn(++at, "01234567") >= 3) {
			path[length++] = (char)strtoul((char[]){at[0], at[1], at[2], 0}, NULL, 8);
			at += 2;
		} else {
			const char *letter = strchr(letters, *at);

			path[length++] = (char)(letter ? '\a' + (letter - letters) : *at);
		}
	}
	return length;
}

static bool parse_change(struct editor *editor, char *at, struct names *paths, struct node *node)
{
	node->mode = (unsigned)strtoul(at, &at, 8);
	if (*at++ != ' ' || !scan_hash(editor, &at, node->hash) || *at++ != '\t')
		return false;
	node->name = names_text(paths, names_intern(paths, at, unquote(at)));
	return true;
}

static int compare_changes(const void *a, const void *b)
{
	const struct change *x = a, *y = b;
	const int order = strcmp(x->node.name, y->node.name);

	return order ? order : COMPARE(x->line, y->line);
}

static bool start_git(struct editor *editor)
{
	static const char *const reader[] = {"git", "cat-file", "--batch", NULL};
	/* A database may hold names that git would refuse in a new tree. */
	static const char *const writer[] = {"git",	    "hash-object",   "-w", "-t", "tree",
					     "--literally", "--stdin-paths", NULL};

	setenv("GIT_FLUSH", "1", 1);
	return dialogue_start(&editor->reader, reader, editor->error) &&
	       dialogue_start(&editor->writer, writer, editor->error);
}

bool tree_edit(const char *base, struct input *input, const char *scratch, FILE *stream,
	       struct error *error)
{
	struct editor editor = {.scratch = scratch, .error = error};
	struct node top = {.mode = *base ? MODE_TREE : 0};
	struct change *changes = NULL;
	size_t count = 0, capacity = 0;
	struct names paths = {0};
	bool ok = true;

	input_keep_blanks(input);
	for (struct line line; ok && input_line(input, &line); count++) {
		GROW(changes, capacity, count + 1);
		changes[count] = (struct change){.line = count};
		ok = parse_change(&editor, line.text, &paths, &changes[count].node) ||
		     input_fail(input, error, "expected a mode, an object, a tab and a path");
	}
	ok = ok && input_ok(input, error) && start_git(&editor);
	if (ok) {
		sort_array(changes, count, sizeof *changes, compare_changes);
		if (*base)
			fprintf(editor.reader.requests, "%s^{tree}", base);
		ok = edit(&editor, &top, changes, count, 0);
	}
	if (ok) {
		print_hash(&editor, top.hash, stream);
		fputc('\n', stream);
	}
	dialogue_finish(&editor.reader);
	dialogue_finish(&editor.writer);
	names_release(&paths);
	free(changes);
	return ok;
}
