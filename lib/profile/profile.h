/*
 * A profile as the common format holds it: functions, the frames inlined into them, and the
 * counts on their lines. profile/graph.h is the flat view that most readers want.
 *
 * Frames and records are in the order first met, which must never show in any output. A
 * frame's parent comes before it. Adding to a profile moves its arrays.
 */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "base/names.h"
#include "profile/meta.h"

typedef uint32_t frame_id;

/* ran and first are in millionths. */
enum {
	SHARE_DECIMALS = 6,
	SHARE_ONE = 1000000
};

/* What a #= line says of a function. */
struct facts {
	uint64_t size;	/* 0 if unknown */
	uint32_t ran;	/* NONE if the counts imply it */
	uint32_t first; /* NONE if unknown */
	uint32_t among; /* functions entered by the runs that enter this one; 0 if as usual */
	name_id other;	/* the fields of later releases, sorted and joined by spaces; or NONE */
	bool inlined;	/* it ran only as code inlined into other functions */
};

#define NO_FACTS ((struct facts){.ran = NONE, .first = NONE, .other = NONE})

/* A source line, counted from the line that declares the function. */
struct location {
	uint32_t offset, discriminator;
};

#define NO_LOCATION ((struct location){0, 0})

/*
 * LLVM's ContextDuplicatedIntoBase: an inlined frame's counts are in its function's too. clang then
 * neither adds them again where it does not inline it, nor counts them twice in what is hot.
 */
enum {
	ATTRIBUTE_DUPLICATED = 4
};

/* A function, or one inlined copy of a function. */
struct frame {
	name_id name;
	frame_id parent;      /* NONE for a function */
	struct location site; /* in the parent */
	uint64_t total, head;
	struct facts facts;
	/* LLVM's ! lines. */
	uint64_t checksum;
	uint32_t attributes;
	bool has_checksum, flat;
};

enum record_kind {
	RECORD_COST,
	RECORD_CALL,
	RECORD_VTABLE,
};

struct record {
	frame_id frame;
	enum record_kind kind;
	struct location location;
	name_id target; /* NONE for a cost */
	uint64_t count;
};

struct profile {
	struct names *names; /* borrowed; profiles that are combined share one table */
	struct meta meta;
	bool may_be_unresolved; /* set it before reading, or an unresolved profile is refused */
	struct frame *frames;
	struct record *records;
	size_t frame_count, frame_capacity, record_count, record_capacity;
	struct by_name functions;
	struct index inlined_index;
	struct index record_index; /* built lazily: profile_record adds what it lacks */
	/* Scratch space for read.c. It is as large as the name table, so profile_reset keeps it. */
	struct by_name last_mentions;
};

void profile_init(struct profile *profile, struct names *names);
/* Empties it, keeping the memory. */
void profile_reset(struct profile *profile);
void profile_release(struct profile *profile);

/* Each of these finds a frame or record, or adds it with zero counts. */
frame_id profile_frame(struct profile *profile, name_id function);
frame_id profile_inlined(struct profile *profile, frame_id parent, struct location site,
			 name_id callee);
struct record *profile_record(struct profile *profile, struct record key);

/* Adds a record that is known to be new, without the lookup of profile_record. */
void profile_append_record(struct profile *profile, struct record record);
/* Adds the counts of up to PREFETCH_BATCH records, quicker than one by one. */
void profile_add_records(struct profile *profile, const struct record *records, size_t count);

/* The function that a frame is, or is inlined into. */
frame_id profile_outermost(const struct profile *profile, frame_id frame);

/*
 * For converters.
 */

/* Interns a profiler's name for a function, altered only if the format could not carry it. */
name_id profile_name(struct profile *profile, const char *text, size_t length);
frame_id profile_function(struct profile *profile, const char *name);
/* Adds to the line, and to the TOTAL of the frame and those around it. */
void profile_add_cost(struct profile *profile, frame_id frame, struct location location,
		      uint64_t count);
/* Adds to the edge and the callee's HEAD. Count 0 makes a static edge, and no function. */
void profile_add_call(struct profile *profile, frame_id frame, struct location location,
		      name_id callee, uint64_t count);
/* Sets the keys that say where a profile came from; NULL leaves one out. Offsets are "none". */
void profile_set_origin(struct profile *profile, const char *profiler, const char *costs,
			const char *edges);

#endif
