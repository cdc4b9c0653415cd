/* The programs and libraries of a recording, each with its file and its counts. */
#ifndef SAMPLING_MODULE_H
#define SAMPLING_MODULE_H

#include <sys/stat.h>
#include <time.h>

#include "import/common/address-counts.h"
#include "import/common/module-choice.h"
#include "sampling/edge-dedup.h"
#include "sampling/event.h"
#include "unwind/cfi.h"

#define MODULE_KERNEL "[kernel.kallsyms]"
#define MODULE_UNKNOWN "[unknown]"

/* What is known of one address in a module, so that nothing is looked up twice. */
struct place {
	uint64_t offset, address;
	uint32_t function; /* a position in binary.functions, or NONE */
	/* As a call site: the callee last seen, and its entry in counts.calls. */
	uint32_t last_callee, last_call;
	uint32_t direct_callee; /* the function that the instruction names, or NONE */
	/* As a callee: the site that last called it, and the one entry that this added to. */
	uint32_t caller, caller_call;
	bool decoded; /* direct_callee has been sought */
	bool seen;    /* on a stack, or at one end of a branch */
	bool has_rule;
	struct cfi_rule rule;
};

struct module {
	const struct module_cache *cache;
	uint32_t number;      /* its position in the cache */
	const char *path;     /* as recorded */
	const char *build_id; /* as recorded, in hex; or NULL */
	struct file_identity identity;
	const struct module *covered; /* see sampling/remapped-code.h */
	bool anonymous;
	bool counted;	    /* it may be asked for, so its addresses get counts */
	uint64_t sightings; /* how often it was on a stack, or at one end of a branch */
	uint64_t cost, samples;
	struct address_counts counts;

	bool tried, opened; /* see module_binary */
	struct error failure;
	struct binary binary;

	/* Private to lib/sampling. */
	struct cfi rules;
	struct place *places;
	size_t place_count, place_capacity;
	struct index place_index, site_index;
	struct edge_dedup dedup; /* of counts.calls */

	/* Only a live recording has these, and lib/record releases them. */
	struct stat file;	   /* as it was when it was first met */
	char *access_path;	   /* leads to the file from here, perhaps through /proc */
	bool mapped;		   /* by a recorded process */
	bool patched;		   /* breakpoints were planted in it somewhere */
	bool copied;		   /* and some were found in a copy of its code */
	struct map after_traps;	   /* the word that follows each breakpoint, once it is needed */
	size_t indexed_blocks;	   /* how many blocks had had one when that was filled */
	struct coverage *coverage; /* NULL unless it is counted */
};

/* Starts zeroed, but for the options. It must not move once it has a module. */
struct module_cache {
	const char *symfs;	     /* a directory to seek files under; or NULL */
	const char *wanted;	     /* the argument of --binary; NULL counts all, "" none */
	const char *wanted_build_id; /* a module with this one is wanted under any name; or NULL */
	time_t recorded_by;	     /* when the recording was last written; 0 if unknown */
	/* Opens a module and sets its tried and opened; NULL means module_find_binary. */
	void (*open)(struct module *module);
	struct module **modules;
	size_t count, capacity;
	struct names names;
	struct by_name build_ids; /* from a path to its recorded build-id, both in names */
	/* From a path and a build-id, or a path and an inode, to a position in modules plus 1. */
	struct map by_key, by_inode;
};

/* Says which build a path was, for the modules that do not say so themselves. */
void module_cache_expect(struct module_cache *cache, const char *path, const char *build_id);
/* Finds or adds a module, without opening it. The build-id and the identity may be NULL. */
struct module *module_cache_get(struct module_cache *cache, const char *path, const char *build_id,
				const struct file_identity *identity);
/* Adds a module for a file that exists now. It hides older ones with that path and inode. */
struct module *module_cache_add_file(struct module_cache *cache, const char *path,
				     const struct stat *file);
/* The newest module that was added so; or NULL. */
struct module *module_cache_find_file(struct module_cache *cache, const char *path, uint64_t inode);
/* The modules that samples have touched, for choosing among them. The caller frees the array. */
struct module_share *module_cache_shares(const struct module_cache *cache, size_t *count);
/* Zeroes every count. */
void module_cache_reset(struct module_cache *cache);
/* Zeroes the counts of one module, but remembers which of its code has run. */
void module_restart_counts(struct module *module);
void module_cache_release(struct module_cache *cache);

/*
 * Opens a path given with --binary, the recorded path, or a file in the directories that are
 * indexed by build-id. A file of another build is refused.
 */
bool module_find_binary(struct module *module);
/* Opens it on first use, with its symbols. NULL if it cannot be; failure then says why. */
const struct binary *module_binary(struct module *module);
/* The position in places of a file offset; NONE unless that is code in a file that we have. */
uint32_t module_place(struct module *module, uint64_t offset);
/* The same for a caller's address. These are few and recur, so their own index stays in cache. */
uint32_t module_site(struct module *module, uint64_t offset);

/* Bytes as hex digits, for the caller to free; NULL if they are all zero. */
char *build_id_text(const unsigned char *bytes, size_t length);
/* perf pads a short build-id with zeros, and cuts a long one. The actual id may be NULL. */
bool is_same_build(const char *recorded, const char *actual);

#endif
