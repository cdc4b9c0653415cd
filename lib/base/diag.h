/* Errors, which are returned to the caller, and warnings, which go to a handler. */
#ifndef BASE_DIAG_H
#define BASE_DIAG_H

#include <stdatomic.h>
#include <stdbool.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* The kinds of error. A command exits with these numbers. */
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

struct diag_handler {
	void (*warn)(void *data, const char *text); /* the text may hold any bytes */
	void (*out_of_memory)(void *data);	    /* does not return */
	void *data;
	atomic_bool saturated; /* count_saturate has warned this handler */
};

/* Sets the handler of threads that have none of their own. Call it before any is started. */
void diag_set_default_handler(struct diag_handler *handler);
/* Sets the calling thread's handler, or the default for NULL. Returns the previous one. */
struct diag_handler *diag_set_handler(struct diag_handler *handler);
/* The calling thread's handler. Until one is set, warnings are dropped. */
struct diag_handler *diag_handler(void);

void diag_warn(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
