#include "record/perf-events.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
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
static bool open_event(struct samples *samples, struct perf_event_attr *attr, pid_t thread,
		       size_t processor)
{
	struct ring *ring = &samples->rings[processor];
	const int event = descriptor_keep((int)syscall(SYS_perf_event_open, attr, thread,
						       (int)processor, -1, PERF_FLAG_FD_CLOEXEC));

	if (event < 0)
		return false;
	GROW(samples->events, samples->event_capacity, samples->event_count + 1);
	samples->events[samples->event_count++] = event;
	if (!ring->size)
		*ring = (struct ring){.event = event, .size = RING_BYTES};
	return ring->event == event || ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, ring->event) == 0;
}

static void unmap_rings(struct samples *samples)
{
	for (size_t i = 0; i < samples->ring_count; i++) {
		struct ring *ring = &samples->rings[i];

		if (ring->control)
			munmap(ring->control, (size_t)getpagesize() + ring->size);
		ring->control = NULL;
	}
}

static bool map_rings_of(struct samples *samples, size_t size)
{
	for (size_t i = 0; i < samples->ring_count; i++) {
		struct ring *ring = &samples->rings[i];

		if (!ring->size)
			continue;

		void *memory = mmap(NULL, (size_t)getpagesize() + size, PROT_READ | PROT_WRITE,
				    MAP_SHARED, ring->event, 0);

		if (memory == MAP_FAILED) {
			unmap_rings(samples);
			return false;
		}
		ring->control = memory;
		ring->size = size;
	}
	return true;
}

static bool map_rings(struct samples *samples)
{
	for (size_t size = RING_BYTES; size >= SMALLEST_RING_BYTES; size /= 2)
		if (size * samples->ring_count <= ALL_RINGS_BYTES && map_rings_of(samples, size))
			return true;
	errno = ENOMEM;
	return false;
}

/* A processor may be offline, and a thread may have gone. */
static bool open_events(struct samples *samples, struct perf_event_attr *attr, pid_t process)
{
	size_t count;
	pid_t *threads = procfs_threads(process, &count);
	bool ok = true, mapped = false;

	for (size_t i = 0; ok && i < count; i++) {
		for (size_t processor = 0; ok && processor < samples->ring_count; processor++)
			ok = open_event(samples, attr, threads[i], processor) || errno == ENODEV ||
			     errno == ESRCH;
		if (ok && !mapped && samples->event_count)
			ok = mapped = map_rings(samples);
	}
	free(threads);
	return ok && mapped;
}

static void close_events(struct samples *samples)
{
	unmap_rings(samples);
	while (samples->event_count)
		close(samples->events[--samples->event_count]);
}

static void count_run(struct samples *samples, struct module *module, uint32_t process)
{
	uint64_t *counted =
		map_at(&samples->counted, module->number, *map_at(&samples->execs, process, 0));

	module->coverage->sampled_runs += !*counted;
	*counted = true;
}

static void add_mapping(struct samples *samples, uint32_t process, const struct code_range *range)
{
	struct module_cache *modules = &samples->sampler->modules;
	struct module *module = targets_find(samples->targets, (pid_t)process, range);

	if (!module)
		module = module_cache_get(modules, *range->path ? range->path : "//anon", NULL,
					  NULL);
	if (module->counted)
		count_run(samples, module, process);
	spaces_map_keeping_moved(&samples->sampler->spaces, modules, process,
				 (struct mapping){range->start, range->end, range->offset, module});
}

static void add_present_mappings(struct samples *samples, pid_t process)
{
	struct code_ranges code;

	procfs_code(process, &code);
	for (size_t i = 0; i < code.count; i++)
		add_mapping(samples, (uint32_t)process, &code.ranges[i]);
	code_ranges_release(&code);
}

bool samples_start(struct samples *samples, pid_t process, uint64_t frequency)
{
	struct perf_event_attr attr = attributes(frequency);

	samples->own_id = getpid();
	samples->sampler->processor = processor_native();
	samples->layout = event_layout_of(&attr);
	samples->ring_count = (size_t)sysconf(_SC_NPROCESSORS_CONF);
	samples->rings = xcalloc(samples->ring_count, sizeof *samples->rings);
	samples->record = xmalloc(UINT16_MAX);
	if (!open_events(samples, &attr, process ? process : samples->own_id)) {
		const int cause = errno;

		close_events(samples);
		errno = cause;
		return false;
	}
	if (process)
		add_present_mappings(samples, process);
	return true;
}

/* Numbers each run by the time of its exec. */
static void follow_runs(struct samples *samples, const struct event *event)
{
	if (event->type == PERF_RECORD_COMM && event->misc & PERF_RECORD_MISC_COMM_EXEC) {
		*map_at(&samples->execs, event->pid, 0) = event->time;
	} else if (event->type == PERF_RECORD_FORK) {
		const uint64_t run = *map_at(&samples->execs, event->parent, 0);

		*map_at(&samples->execs, event->pid, 0) = run;
	}
}

static void apply_due(struct samples *samples)
{
	for (const struct event *event; (event = queue_take(&samples->queue));) {
		const struct mmap_event *mmap = &event->mmap;

		if (event->type != PERF_RECORD_MMAP2) {
			follow_runs(samples, event);
			sampler_add(samples->sampler, event);
			continue;
		}

		struct code_range range = {.start = mmap->start,
					   .end = mmap->start + mmap->length,
					   .offset = mmap->offset,
					   .inode = mmap->identity.inode};

		code_range_set_path(&range, (const char *)event->record + mmap->path.at);
		add_mapping(samples, event->pid, &range);
		free(range.path);
	}
}

static bool is_own(const struct samples *samples, const struct event *event)
{
	return event->type != PERF_RECORD_LOST && event->pid == (uint32_t)samples->own_id;
}

static void read_ring(struct samples *samples, const struct ring *ring)
{
	const unsigned char *data = (unsigned char *)ring->control + getpagesize();
	const uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	struct event event;

	for (uint64_t tail = ring->control->data_tail; tail < head;) {
		const size_t at = (size_t)(tail % ring->size), before_end = ring->size - at;
		const unsigned char *record = data + at;
		const size_t size = ((const struct perf_event_header *)record)->size;

		if (size > before_end) {
			memcpy(samples->record, record, before_end);
			memcpy(samples->record + before_end, data, size - before_end);
			record = samples->record;
		}
		if (event_decode(&event, &samples->layout, record) && !is_own(samples, &event))
			queue_push(&samples->queue, &event);
		tail += size;
	}
	__atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
}

void samples_read(struct samples *samples)
{
	for (size_t i = 0; i < samples->ring_count; i++)
		if (samples->rings[i].control)
			read_ring(samples, &samples->rings[i]);
	queue_end_round(&samples->queue);
	apply_due(samples);
}

void samples_stop(struct samples *samples)
{
	samples_read(samples);
	close_events(samples);
	queue_end(&samples->queue);
	apply_due(samples);
}

void samples_release(struct samples *samples)
{
	close_events(samples);
	queue_release(&samples->queue);
	map_release(&samples->execs);
	map_release(&samples->counted);
	free(samples->rings);
	free(samples->events);
	free(samples->record);
}
