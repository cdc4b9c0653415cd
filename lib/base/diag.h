/* Exit statuses, errors on their way up to main, and messages. */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include <stdbool.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

enum status {
	STATUS_OK,
	STATUS_BAD_INPUT,
	STATUS_BAD_USAGE,
	STATUS_SYSTEM,
};

/*
 * Starts zeroed. A function that takes one returns false or NULL exactly when it has filled it
 * in. The message names the file, the place and the cause; error_release frees it.
 */
struct error {
	enum status status;
	char *message;
};

/* Replaces any earlier message, which may be among the arguments. */
void error_set(struct error *error, enum status status, const char *format, ...) PRINTF_LIKE(3, 4);
/* Appends errno's text. A missing or unreadable file is bad input; the rest is the system's. */
void error_set_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void error_release(struct error *error);

/* Macros, so that compilers and analysers see that the result is false. */
#define fail(error, ...) (error_set(error, STATUS_BAD_INPUT, __VA_ARGS__), false)
#define fail_system(error, ...) (error_set(error, STATUS_SYSTEM, __VA_ARGS__), false)
#define fail_errno(error, ...) (error_set_errno(error, __VA_ARGS__), false)

void diag_set_program(const char *name);
/* One "program: text" line on standard error, with control characters made visible. */
void diag_warn(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
