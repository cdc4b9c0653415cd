/* The tokens of Graphviz's DOT language. */
#ifndef IMPORT_DOT_LEXER_H
#define IMPORT_DOT_LEXER_H

#include "base/buffer.h"
#include "base/input.h"

/* Any other token is its one character. */
enum token {
	TOKEN_END = 256,
	TOKEN_BAD,    /* the error is set */
	TOKEN_WORD,   /* bare, so perhaps a keyword */
	TOKEN_STRING, /* quoted, or HTML */
	TOKEN_EDGE,   /* -> or -- */
};

/* Starts zeroed but for input and error. */
struct lexer {
	struct input *input;
	struct error *error;
	int token;
	struct buffer text; /* of a word or string; escapes but \" stay as written */
	const char *at;	    /* in the current line; NULL if that is used up */
};

void lexer_next(struct lexer *lexer);
/* Whether the token is that keyword, in any case. */
bool lexer_is(const struct lexer *lexer, const char *keyword);
/* Fails, saying what was found instead. */
bool lexer_expected(struct lexer *lexer, const char *what);

#endif
