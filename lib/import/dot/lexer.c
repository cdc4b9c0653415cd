#include "import/dot/lexer.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/limits.h"
#include "base/text.h"

static bool next_line(struct lexer *lexer)
{
	struct line line;

	lexer->at = input_line(lexer->input, &line) ? line.text : NULL;
	return lexer->at != NULL;
}

/* Goes on to the next line of a string or comment that started on the given one. */
static bool continue_line(struct lexer *lexer, const char *what, uint64_t line)
{
	return next_line(lexer) ||
	       input_fail(lexer->input, lexer->error,
			  "the %s from line %" PRIu64 " is never closed", what, line);
}

static bool skip_comment(struct lexer *lexer)
{
	const uint64_t line = input_line_number(lexer->input);
	const char *end;

	for (lexer->at += 2; !(end = strstr(lexer->at, "*/"));)
		if (!continue_line(lexer, "comment", line))
			return false;
	lexer->at = end + 2;
	return true;
}

/* Stops at the start of a token, or with lexer->at NULL at the end of the input. */
static bool skip_space(struct lexer *lexer)
{
	while (lexer->at || next_line(lexer)) {
		const char *at = lexer->at;

		while (is_blank(*at) || *at == '\r' || *at == '\f')
			at++;
		lexer->at = at;
		if (!*at || *at == '#' || (at[0] == '/' && at[1] == '/'))
			lexer->at = NULL;
		else if (at[0] != '/' || at[1] != '*')
			return true;
		else if (!skip_comment(lexer))
			return false;
	}
	return input_ok(lexer->input, lexer->error);
}

static bool fits(struct lexer *lexer)
{
	return lexer->text.length <= LIMIT_LINE_BYTES ||
	       input_fail(lexer->input, lexer->error,
			  "a string is longer than the limit of 16 MiB");
}

/* Appends one quoted string. A backslash at the end of a line joins the next one on. */
static bool read_quoted(struct lexer *lexer)
{
	const uint64_t line = input_line_number(lexer->input);

	for (const char *at = lexer->at + 1; fits(lexer);) {
		const size_t plain = strcspn(at, "\"\\");

		buffer_add(&lexer->text, at, plain);
		at += plain;
		if (*at == '"') {
			lexer->at = at + 1;
			return true;
		}
		if (*at && at[1]) {
			buffer_add(&lexer->text, at + (at[1] == '"'), at[1] == '"' ? 1 : 2);
			at += 2;
			continue;
		}
		if (!*at)
			buffer_add_char(&lexer->text, '\n');
		if (!continue_line(lexer, "string", line))
			break;
		at = lexer->at;
	}
	return false;
}

/* "one" + "string" */
static bool read_string(struct lexer *lexer)
{
	while (read_quoted(lexer) && skip_space(lexer)) {
		if (!lexer->at || *lexer->at != '+')
			return true;
		lexer->at++;
		if (!skip_space(lexer))
			break;
		if (!lexer->at || *lexer->at != '"')
			return input_fail(lexer->input, lexer->error,
					  "a quoted string must follow +");
	}
	return false;
}

static bool read_html(struct lexer *lexer)
{
	const uint64_t line = input_line_number(lexer->input);
	size_t depth = 1;

	for (lexer->at++; fits(lexer);) {
		const char byte = *lexer->at++;

		depth += byte == '<';
		if (byte == '>' && !--depth)
			return true;
		buffer_add(&lexer->text, byte ? &byte : "\n", 1);
		if (!byte && !continue_line(lexer, "HTML string", line))
			break;
	}
	return false;
}

/*
 * Wider than Graphviz, which splits 2x and refuses f.part.0 and a$b. Profilers do write such
 * names bare, and mean one node.
 */
static bool is_in_word(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '.' || byte == '$' ||
	       (unsigned char)byte >= 0x80;
}

/* The sign in 1e-05. */
static bool is_exponent_sign(const char *word, const char *at)
{
	return (*at == '-' || *at == '+') && is_digit(*word) && at[-1] == 'e' && is_digit(at[1]);
}

static int read_word(struct lexer *lexer)
{
	const char *end = lexer->at + 1;

	while (is_in_word(*end) || is_exponent_sign(lexer->at, end))
		end++;
	buffer_add(&lexer->text, lexer->at, (size_t)(end - lexer->at));
	lexer->at = end;
	return TOKEN_WORD;
}

static int read_token(struct lexer *lexer)
{
	const char *at = lexer->at;

	if (!at)
		return TOKEN_END;
	if (*at == '"')
		return read_string(lexer) ? TOKEN_STRING : TOKEN_BAD;
	if (*at == '<')
		return read_html(lexer) ? TOKEN_STRING : TOKEN_BAD;
	if (is_in_word(*at) || (*at == '-' && (is_digit(at[1]) || at[1] == '.')))
		return read_word(lexer);

	const bool is_edge = *at == '-' && (at[1] == '>' || at[1] == '-');

	buffer_add(&lexer->text, at, is_edge ? 2 : 1);
	lexer->at += lexer->text.length;
	return is_edge ? TOKEN_EDGE : *at;
}

void lexer_next(struct lexer *lexer)
{
	if (lexer->token == TOKEN_BAD)
		return;
	buffer_reset(&lexer->text);
	lexer->token = skip_space(lexer) ? read_token(lexer) : TOKEN_BAD;
}

bool lexer_is(const struct lexer *lexer, const char *keyword)
{
	return lexer->token == TOKEN_WORD && strcasecmp(lexer->text.text, keyword) == 0;
}

bool lexer_expected(struct lexer *lexer, const char *what)
{
	if (lexer->token == TOKEN_END)
		input_error(lexer->input, lexer->error, "cut short: expected %s", what);
	else if (lexer->token != TOKEN_BAD)
		input_error(lexer->input, lexer->error, "expected %s, not '%.60s'", what,
			    lexer->text.text);
	lexer->token = TOKEN_BAD;
	return false;
}
