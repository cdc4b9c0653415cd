#include "compile/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/alloc.h"
#include "base/paths.h"

/* The newest entry stays, whatever its size. */
enum {
	MOST_ENTRIES = 100,
	MOST_BYTES = 256 << 20,
};

/* Only the holder of the lock writes, so one name will do, and a killed writer leaves one file. */
#define UNFINISHED ".new"

void cache_key_add_file(struct buffer *key, const char *path)
{
	struct stat status;

	if (stat(path, &status) == 0)
		buffer_printf(key, "%ju %ju %jd %jd.%ld\n", (uintmax_t)status.st_dev,
			      (uintmax_t)status.st_ino, (intmax_t)status.st_size,
			      (intmax_t)status.st_ctim.tv_sec, (long)status.st_ctim.tv_nsec);
}

char *cache_digest(const struct buffer *bytes)
{
	const XXH128_hash_t hash = XXH3_128bits(bytes->text, bytes->length);

	return xasprintf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

/* TMPDIR is shared, so a directory that anyone else could have filled is not used. */
static int open_directory(void)
{
	const char *parent = getenv("TMPDIR");
	char *path = xasprintf("%s/prof-cc-%ju", parent && *parent ? parent : P_tmpdir,
			       (uintmax_t)geteuid());
	struct stat status;

	mkdir(path, S_IRWXU);

	const int directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	free(path);
	if (directory < 0)
		return -1;
	if (fstat(directory, &status) == 0 && status.st_uid == geteuid() &&
	    !(status.st_mode & (S_IWGRP | S_IWOTH)))
		return directory;
	close(directory);
	return -1;
}

struct entry {
	char *name;
	off_t size;
	time_t written;
};

static int newest_first(const void *left, const void *right)
{
	return COMPARE(((const struct entry *)right)->written,
		       ((const struct entry *)left)->written);
}

/* A compile that has opened an entry keeps it, so any may go. */
static void make_room(int directory, off_t bytes)
{
	struct dirent **names = NULL;
	const int listed = scandirat(directory, ".", &names, NULL, NULL);
	struct entry *entries = xcalloc(listed > 0 ? (size_t)listed : 1, sizeof *entries);
	size_t count = 0;
	struct stat status;

	for (int i = 0; i < listed; i++)
		if (*names[i]->d_name != '.' &&
		    fstatat(directory, names[i]->d_name, &status, 0) == 0)
			entries[count++] =
				(struct entry){names[i]->d_name, status.st_size, status.st_mtime};
	sort_array(entries, count, sizeof *entries, newest_first);
	for (size_t i = 0; i < count; i++)
		if ((bytes += entries[i].size) > MOST_BYTES || i + 1 >= MOST_ENTRIES)
			unlinkat(directory, entries[i].name, 0);
	for (int i = 0; i < listed; i++)
		free(names[i]);
	free(names);
	free(entries);
}

/* A full disk costs only time, so it is not reported. */
static void store(int directory, const char *name, int entry)
{
	const off_t size = lseek(entry, 0, SEEK_END);
	off_t copied = 0;

	make_room(directory, size);

	const int file = openat(directory, UNFINISHED, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
				S_IRUSR | S_IWUSR);

	if (file < 0)
		return;
	while (copied < size && sendfile(file, entry, &copied, (size_t)(size - copied)) > 0)
		continue;
	if (copied != size || fdatasync(file) != 0 ||
	    renameat(directory, UNFINISHED, directory, name) != 0)
		unlinkat(directory, UNFINISHED, 0);
	close(file);
}

static int fill_in_memory(cache_filler *fill, void *context, struct error *error)
{
	const int entry = memfd_create("prof-cc", MFD_CLOEXEC);
	FILE *stream = entry < 0 ? NULL : fdopen(fcntl(entry, F_DUPFD_CLOEXEC, 0), "w");
	const bool filled = stream && fill(context, stream, error);
	const bool written = stream && !ferror(stream);

	if (stream && fclose(stream) == 0 && filled && written)
		return entry;
	if (!error->status)
		error_set_errno(error, "cannot write a temporary file");
	if (entry >= 0)
		close(entry);
	return -1;
}

int cache_open(const struct buffer *key, cache_filler *fill, void *context, struct error *error)
{
	const int directory = open_directory();
	struct buffer whole_key = {0};

	/* Another build of prof-cc may write other entries. */
	cache_key_add_file(&whole_key, OWN_PROGRAM);
	buffer_add(&whole_key, key->text, key->length);

	char *name = cache_digest(&whole_key);
	int entry = openat(directory, name, O_RDONLY | O_CLOEXEC);
	const bool locked = entry < 0 && flock(directory, LOCK_EX) == 0;

	if (locked)
		entry = openat(directory, name, O_RDONLY | O_CLOEXEC);
	if (entry < 0) {
		const sighandler_t on_size_limit = signal(SIGXFSZ, SIG_IGN);

		if ((entry = fill_in_memory(fill, context, error)) >= 0 && locked)
			store(directory, name, entry);
		signal(SIGXFSZ, on_size_limit);
	}
	if (directory >= 0)
		close(directory);
	buffer_release(&whole_key);
	free(name);
	return entry;
}

bool cache_read(int entry, struct buffer *contents)
{
	char chunk[BUFSIZ];
	ssize_t count;

	buffer_reset(contents);
	while ((count = pread(entry, chunk, sizeof chunk, (off_t)contents->length)) > 0)
		buffer_add(contents, chunk, (size_t)count);
	return count == 0;
}
