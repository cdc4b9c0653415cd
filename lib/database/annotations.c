#include "database/annotations.h"

#include "base/input.h"

bool annotations_read(struct annotations *annotations, const char *file, struct error *error)
{
	struct input *input = input_open(file, error);

	if (!input)
		return false;
	input_keep_blanks(input);
	for (struct line line; input_line(input, &line);) {
		const size_t length = strcspn(line.text, "\t");
		const char *text = line.text + length + (line.text[length] != '\0');
		const name_id path = names_intern(&annotations->strings, line.text, length);

		if (by_name_get(&annotations->texts, path) == NONE)
			by_name_set(&annotations->texts, path,
				    names_intern(&annotations->strings, text, strlen(text)));
	}

	const bool ok = input_ok(input, error);

	input_close(input);
	return ok;
}

const char *annotations_get(const struct annotations *annotations, const char *path)
{
	const name_id text = by_name_get(&annotations->texts,
					 names_find(&annotations->strings, path, strlen(path)));

	return text == NONE ? NULL : names_text(&annotations->strings, text);
}

void annotations_release(struct annotations *annotations)
{
	names_release(&annotations->strings);
	by_name_release(&annotations->texts);
}
