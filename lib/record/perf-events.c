#include "record/perf-events.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "record/resources.h"
#include "sampling/remapped-code.h"

enum {
	STACK_BYTES = 8192,
	/* An ordinary user may lock about half a megabyte a processor, and RLIMIT_MEMLOCK more. */
	RING_BYTES = 2 << 20,
	SMALLEST_RING_BYTES = 64 << 10,
	ALL_RINGS_BYTES = 64 << 20,
	NANOSECONDS = 1000000000,
};

struct ring {
	int event;
	struct perf_event_mmap_page *control; /* NULL until it is mapped; the data follows */
	size_t size;
};

static struct perf_event_attr attributes(uint64_t frequency)
{
	const struct processor *processor = processor_native();

	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = NANOSECONDS / frequency,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       (processor ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER
					  : PERF_SAMPLE_CALLCHAIN),
		.sample_regs_user = processor ? processor->sample_mask : 0,
		.sample_stack_user = processor ? STACK_BYTES : 0,
		.inherit = true,
		.exclude_kernel = true,
		.exclude_hv = true,
		.mmap = true,
		.mmap2 = true,
		.comm = true,
		.comm_exec = true,
		.task = true,
		.sample_id_all = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
	};
}

/* The kernel maps inherited events only one processor at a time. */
static bool open_event(struct perf_events *perf, struct perf_event_attr *attr, pid_t thread,
		       size_t processor)
{
	struct ring *ring = &perf->rings[processor];
	const int event = descriptor_keep((int)syscall(SYS_perf_event_open, attr, thread,
						       (int)processor, -1, PERF_FLAG_FD_CLOEXEC));

	if (event < 0)
		return false;
	GROW(perf->events, perf->event_capacity, perf->event_count + 1);
	perf->events[perf->event_count++] = event;
	if (!ring->size)
		*ring = (struct ring){.event = event, .size = RING_BYTES};
	return ring->event == event || ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, ring->event) == 0;
}

static void unmap_rings(struct perf_events *perf)
{
	for (size_t i = 0; i < perf->ring_count; i++) {
		struct ring *ring = &perf->rings[i];

		if (ring->control)
			munmap(ring->control, (size_t)getpagesize() + ring->size);
		ring->control = NULL;
	}
}

static bool map_rings_of(struct perf_events *perf, size_t size)
{
	for (size_t i = 0; i < perf->ring_count; i++) {
		struct ring *ring = &perf->rings[i];

		if (!ring->size)
			continue;

		void *memory = mmap(NULL, (size_t)getpagesize() + size, PROT_READ | PROT_WRITE,
				    MAP_SHARED, ring->event, 0);

		if (memory == MAP_FAILED) {
			unmap_rings(perf);
			return false;
		}
		ring->control = memory;
		ring->size = size;
	}
	return true;
}

static bool map_rings(struct perf_events *perf)
{
	for (size_t size = RING_BYTES; size >= SMALLEST_RING_BYTES; size /= 2)
		if (size * perf->ring_count <= ALL_RINGS_BYTES && map_rings_of(perf, size))
			return true;
	errno = ENOMEM;
	return false;
}

/* A processor may be offline, and a thread may have gone. */
static bool open_events(struct perf_events *perf, struct perf_event_attr *attr, pid_t process)
{
	size_t count;
	pid_t *threads = procfs_threads(process, &count);
	bool ok = true, mapped = false;

	for (size_t i = 0; ok && i < count; i++) {
		for (size_t processor = 0; ok && processor < perf->ring_count; processor++)
			ok = open_event(perf, attr, threads[i], processor) || errno == ENODEV ||
			     errno == ESRCH;
		if (ok && !mapped && perf->event_count)
			ok = mapped = map_rings(perf);
	}
	free(threads);
	return ok && mapped;
}

static void close_events(struct perf_events *perf)
{
	unmap_rings(perf);
	while (perf->event_count)
		close(perf->events[--perf->event_count]);
}

static void count_run(struct perf_events *perf, struct module *module, uint32_t process)
{
	uint64_t *counted =
		map_at(&perf->counted, module->number, *map_at(&perf->execs, process, 0));

	module->coverage->sampled_runs += !*counted;
	*counted = true;
}

static void add_mapping(struct perf_events *perf, uint32_t process, const struct code_range *range)
{
	struct module_cache *modules = &perf->sampler->modules;
	struct module *module = targets_find(perf->targets, (pid_t)process, range);

	if (!module)
		module = module_cache_get(modules, *range->path ? range->path : "//anon", NULL,
					  NULL);
	if (module->counted)
		count_run(perf, module, process);
	spaces_map_keeping_moved(&perf->sampler->spaces, modules, process,
				 (struct mapping){range->start, range->end, range->offset, module});
}

static void add_present_mappings(struct perf_events *perf, pid_t process)
{
	struct code_ranges code;

	procfs_code(process, &code);
	for (size_t i = 0; i < code.count; i++)
		add_mapping(perf, (uint32_t)process, &code.ranges[i]);
	code_ranges_release(&code);
}

/* How many samples our own time in user space is worth so far. */
static int64_t own_samples(const struct perf_events *perf)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return ((int64_t)usage.ru_utime.tv_sec * 1000 + usage.ru_utime.tv_usec / 1000) *
	       perf->own_frequency / 1000;
}

bool perf_events_start(struct perf_events *perf, pid_t process, uint64_t frequency)
{
	struct perf_event_attr attr = attributes(frequency);

	perf->own_id = getpid();
	perf->own_frequency = process ? 0 : (int64_t)frequency;
	perf->own_samples_seen = own_samples(perf);
	perf->sampler->processor = processor_native();
	perf->layout = event_layout_of(&attr);
	perf->ring_count = (size_t)sysconf(_SC_NPROCESSORS_CONF);
	perf->rings = xcalloc(perf->ring_count, sizeof *perf->rings);
	perf->record = xmalloc(UINT16_MAX);
	if (!open_events(perf, &attr, process ? process : perf->own_id)) {
		const int cause = errno;

		close_events(perf);
		errno = cause;
		return false;
	}
	if (process)
		add_present_mappings(perf, process);
	return true;
}

/* Numbers each run by the time of its exec. */
static void follow_runs(struct perf_events *perf, const struct event *event)
{
	if (event->type == PERF_RECORD_COMM && event->misc & PERF_RECORD_MISC_COMM_EXEC) {
		*map_at(&perf->execs, event->pid, 0) = event->time;
	} else if (event->type == PERF_RECORD_FORK) {
		const uint64_t run = *map_at(&perf->execs, event->parent, 0);

		*map_at(&perf->execs, event->pid, 0) = run;
	}
}

static void apply_due(struct perf_events *perf)
{
	for (const struct event *event; (event = queue_take(&perf->queue));) {
		const struct mmap_event *mmap = &event->mmap;

		if (event->type != PERF_RECORD_MMAP2) {
			follow_runs(perf, event);
			sampler_add(perf->sampler, event);
			continue;
		}

		struct code_range range = {.start = mmap->start,
					   .end = mmap->start + mmap->length,
					   .offset = mmap->offset,
					   .inode = mmap->identity.inode};

		code_range_set_path(&range, (const char *)event->record + mmap->path.at);
		add_mapping(perf, event->pid, &range);
		free(range.path);
	}
}

static void take_event(struct perf_events *perf, const struct event *event)
{
	if (event->type == PERF_RECORD_LOST || event->pid != (uint32_t)perf->own_id)
		queue_push(&perf->queue, event);
	else
		perf->own_samples_seen += event->type == PERF_RECORD_SAMPLE;
}

static void read_ring(struct perf_events *perf, const struct ring *ring)
{
	const unsigned char *data = (unsigned char *)ring->control + getpagesize();
	const uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	struct event event;

	for (uint64_t tail = ring->control->data_tail; tail < head;) {
		const size_t at = (size_t)(tail % ring->size), before_end = ring->size - at;
		const unsigned char *record = data + at;
		const size_t size = ((const struct perf_event_header *)record)->size;

		if (size > before_end) {
			memcpy(perf->record, record, before_end);
			memcpy(perf->record + before_end, data, size - before_end);
			record = perf->record;
		}
		if (event_decode(&event, &perf->layout, record))
			take_event(perf, &event);
		tail += size;
	}
	__atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
}

void perf_events_read(struct perf_events *perf)
{
	for (size_t i = 0; i < perf->ring_count; i++)
		if (perf->rings[i].control)
			read_ring(perf, &perf->rings[i]);
	queue_end_round(&perf->queue);
	apply_due(perf);
}

void perf_events_stop(struct perf_events *perf)
{
	const int64_t own = own_samples(perf);

	perf_events_read(perf);
	close_events(perf);
	queue_end(&perf->queue);
	apply_due(perf);

	/* Our own samples fill the rings while the program waits for us to read a large binary. */
	const uint64_t own_lost = (uint64_t)MAX(own - perf->own_samples_seen, 0);

	perf->sampler->lost -= MIN(perf->sampler->lost, own_lost);
}

void perf_events_release(struct perf_events *perf)
{
	close_events(perf);
	queue_release(&perf->queue);
	map_release(&perf->execs);
	map_release(&perf->counted);
	free(perf->rings);
	free(perf->events);
	free(perf->record);
}
