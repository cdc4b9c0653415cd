/* The limits on input that every command shares. profiledb(7) states them. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

enum {
	LIMIT_LINE_BYTES = 16 << 20,
	LIMIT_NESTING = 1000,
	LIMIT_METADATA_BYTES = 1 << 20,
	LIMIT_METADATA_KEYS = 1000,
	LIMIT_FIELDS = 100,
	LIMIT_FIELD_BYTES = 4 << 10, /* of all on one function */
	/* Compressed input may grow to this many bytes, plus the ratio times its own size. */
	LIMIT_EXPANSION_BYTES = 256 << 20,
	LIMIT_EXPANSION_RATIO = 500,
};

#endif
