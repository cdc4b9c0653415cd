/*
 * libprofiledb: read, build, write and merge profiles, look one up in a database, and order the
 * functions of a link by it. libprofiledb(3) is the manual.
 *
 * A context and the objects made from it are for one thread at a time. A struct that begins with
 * sz may grow in later releases: zero it, and set sz to its size. Options may be NULL.
 */
#ifndef PROFILEDB_H
#define PROFILEDB_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What every function of type int returns. Later releases may add failures. */
enum profiledb_status {
	PROFILEDB_OK = 0,
	PROFILEDB_BAD_INPUT = 1,
	PROFILEDB_BAD_USAGE = 2,
	PROFILEDB_SYSTEM = 3,
	PROFILEDB_NO_MEMORY = 4, /* the context and its objects can now only be freed */
	PROFILEDB_NOT_FOUND = 5, /* also the end of a stream or of a walk */
	PROFILEDB_STALE = 6	 /* the profile is not one of the program being linked */
};

struct profiledb_context;
struct profiledb_profile;
struct profiledb_reader;
struct profiledb_merge;
struct profiledb_choice;
struct profiledb_link;

/* Errors and warnings: libprofiledb(3). */

struct profiledb_context_opts {
	size_t sz;
	void (*warn)(void *data, const char *message);
	void *data;
};

int profiledb_context_new(const struct profiledb_context_opts *opts,
			  struct profiledb_context **context);
/* Why the last call failed. It lasts until the next call. */
const char *profiledb_context_error(const struct profiledb_context *context);
void profiledb_context_free(struct profiledb_context *context);

/* Streams of profiles: profiledb_reader(3). The name is for messages. */

int profiledb_reader_open_path(struct profiledb_context *context, const char *path,
			       struct profiledb_reader **reader);
/* The descriptor stays the caller's. */
int profiledb_reader_open_fd(struct profiledb_context *context, int fd, const char *name,
			     struct profiledb_reader **reader);
/* The bytes must last as long as the reader. */
int profiledb_reader_open_memory(struct profiledb_context *context, const void *bytes,
				 size_t length, const char *name, struct profiledb_reader **reader);
int profiledb_reader_next(struct profiledb_reader *reader, struct profiledb_profile **profile);
void profiledb_reader_free(struct profiledb_reader *reader);

/* Building, walking and writing a profile: profiledb_profile(3). */

struct profiledb_function {
	size_t sz;
	const char *name;
	uint64_t cost;	  /* its own, with inlined code */
	uint64_t entries; /* how often it was entered */
	uint64_t size;	  /* in bytes; 0 if unknown */
	double ran;	  /* the share of runs that entered it */
	double first;	  /* its place in first-call order, from 0 to 1; negative if unknown */
	uint64_t inlined; /* 1 if it ran only as code inlined into its callers, and otherwise 0 */
};

struct profiledb_edge {
	size_t sz;
	size_t caller, callee; /* indexes of functions */
	uint64_t count;	       /* 0 for a call that exists and was not seen */
};

int profiledb_profile_new(struct profiledb_context *context, struct profiledb_profile **profile);
int profiledb_profile_add_samples(struct profiledb_profile *profile, const char *function,
				  uint64_t count);
/* The caller is NULL if it is unknown. */
int profiledb_profile_add_calls(struct profiledb_profile *profile, const char *caller,
				const char *callee, uint64_t count);
/* Such as "size=120 first=0.25"; see profdata(5). */
int profiledb_profile_add_fields(struct profiledb_profile *profile, const char *function,
				 const char *fields);
/* The value is JSON or plain text; NULL removes the key. */
int profiledb_profile_set_meta(struct profiledb_profile *profile, const char *key,
			       const char *value);
/* The caller frees *value. */
int profiledb_profile_get_meta(struct profiledb_profile *profile, const char *key, char **value);

/* Indexes count from 0. They and the strings last until the profile is changed or freed. */
int profiledb_profile_function_at(struct profiledb_profile *profile, size_t index,
				  struct profiledb_function *function);
int profiledb_profile_edge_at(struct profiledb_profile *profile, size_t index,
			      struct profiledb_edge *edge);
int profiledb_profile_meta_at(struct profiledb_profile *profile, size_t index, const char **key,
			      const char **json);

int profiledb_profile_write_path(struct profiledb_profile *profile, const char *path);
int profiledb_profile_write_fd(struct profiledb_profile *profile, int fd, const char *name);
/* The caller frees *text. */
int profiledb_profile_write_memory(struct profiledb_profile *profile, char **text, size_t *length);
void profiledb_profile_free(struct profiledb_profile *profile);

/* Many profiles to one: profiledb_merge(3). */

#define PROFILEDB_MERGE_SUM 1UL /* add up runs of one build, instead of taking the consensus */

struct profiledb_merge_opts {
	size_t sz;
	unsigned long flags;
};

int profiledb_merge_new(struct profiledb_context *context, const struct profiledb_merge_opts *opts,
			struct profiledb_merge **merge);
/* The profile may be of any context, and is not needed afterwards. */
int profiledb_merge_add(struct profiledb_merge *merge, const struct profiledb_profile *profile);
int profiledb_merge_finish(struct profiledb_merge *merge, struct profiledb_profile **result);
void profiledb_merge_free(struct profiledb_merge *merge);

/* --profile=NAME: profiledb_choice(3). */

struct profiledb_choice_opts {
	size_t sz;
	const char *database; /* the value of --profiledb */
	const char *output;   /* the path of the file being linked; a.out by default */
	size_t unchecked;     /* not 0 if nothing will check for a stale profile */
};

#define PROFILEDB_CHOICE_OLDER 1UL   /* it is for an earlier version than was asked for */
#define PROFILEDB_CHOICE_GUESSED 2UL /* the binary's name only resembles the output's */

struct profiledb_choice_info {
	size_t sz;
	const char *name; /* PACKAGE-VERSION/BINARY */
	const char *path; /* of the profile's file; NULL if it is in git */
	unsigned long flags;
};

int profiledb_choice_look_up(struct profiledb_context *context, const char *name,
			     const struct profiledb_choice_opts *opts,
			     struct profiledb_choice **choice);
/* The strings last as long as the choice. */
int profiledb_choice_describe(struct profiledb_choice *choice, struct profiledb_choice_info *info);
int profiledb_choice_read(struct profiledb_choice *choice, struct profiledb_profile **profile);
void profiledb_choice_free(struct profiledb_choice *choice);

/* Ordering a link: profiledb_link(3). */

struct profiledb_link_opts {
	size_t sz;
	/* Points *targets at the addresses that a symbol's code calls, and returns their count. */
	size_t (*find_calls)(void *data, size_t symbol, const uint64_t **targets);
	void *data;
};

int profiledb_link_new(struct profiledb_context *context, const struct profiledb_link_opts *opts,
		       struct profiledb_link **link);
/* Symbols are numbered from 0 as they are added. The info is ELF's st_info. */
int profiledb_link_add_symbol(struct profiledb_link *link, const char *name, uint64_t address,
			      uint64_t size, unsigned char info);
/* The numbers of the symbols to place first, in order. They last as long as the link. */
int profiledb_link_order(struct profiledb_link *link, const struct profiledb_profile *profile,
			 const size_t **symbols, size_t *count);
void profiledb_link_free(struct profiledb_link *link);

#ifdef __cplusplus
}
#endif

#endif
