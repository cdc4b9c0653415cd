#include "link/response-file.h"

#include <sys/stat.h>

#include "base/paths.h"
#include "base/text.h"

enum {
	LIMIT_RESPONSE_FILES = 2000, /* as in GNU ld */
	LIMIT_RESPONSE_BYTES = 64 << 20,
};

static const char spaces[] = " \t\n\r\f\v";

static const char *parse_word(struct buffer *word, const char *at)
{
	for (char quote = '\0'; *at && (quote || !strchr(spaces, *at)); at++) {
		if (*at == '\\') {
			if (at[1])
				buffer_add_char(word, *++at);
		} else if (*at == quote) {
			quote = '\0';
		} else if (!quote && (*at == '"' || *at == '\'')) {
			quote = *at;
		} else {
			buffer_add_char(word, *at);
		}
	}
	return at;
}

void response_parse(struct string_list *words, const char *text)
{
	struct buffer word = {0};

	for (const char *at = text + marks_length(text); *(at += strspn(at, spaces));) {
		buffer_reset(&word);
		at = parse_word(&word, at);
		string_list_add(words, word.text);
	}
	buffer_release(&word);
}

void response_write(const struct string_list *words, FILE *stream)
{
	for (size_t i = 0; i < words->count; i++) {
		putc('"', stream);
		for (const char *at = words->items[i]; *at; at++) {
			if (*at == '"' || *at == '\\')
				putc('\\', stream);
			putc(*at, stream);
		}
		fputs("\"\n", stream);
	}
}

static bool count_against_limits(struct expansion *expansion, const char *path, off_t size,
				 struct error *error)
{
	if (++expansion->files > LIMIT_RESPONSE_FILES)
		return fail(error, "%s: more than %d response files; does one include itself?",
			    path, LIMIT_RESPONSE_FILES);
	if (size > (off_t)(LIMIT_RESPONSE_BYTES - expansion->bytes))
		return fail(error, "%s: response files hold more than %d MiB", path,
			    LIMIT_RESPONSE_BYTES >> 20);
	expansion->bytes += (size_t)size;
	return true;
}

bool response_expand(struct expansion *expansion, const char *argument, struct error *error)
{
	const char *path = after_prefix(argument, "@");
	struct buffer text = {0};
	struct string_list inner = {0};
	struct stat status;
	bool ok = true;

	if (path && stat(path, &status) == 0 &&
	    !count_against_limits(expansion, path, status.st_size, error))
		return false;
	/* A NUL means UTF-16, which lld can read for itself. */
	if (path && file_read(path, &text) && strlen(text.text) == text.length)
		response_parse(&inner, text.text);
	else
		string_list_add(&expansion->words, argument);
	buffer_release(&text);
	for (size_t i = 0; ok && i < inner.count; i++)
		ok = response_expand(expansion, inner.items[i], error);
	string_list_release(&inner);
	return ok;
}
