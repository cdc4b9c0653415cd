#include "record/perf-events.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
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
#include "record/tracer.h"
#include "sampling/remapped-code.h"

enum {
	STACK_BYTES = 8192,
	/* An ordinary user may lock about half a megabyte a processor, and RLIMIT_MEMLOCK more. */
	SMALLEST_RING_BYTES = 64 << 10,
	/* Forks and mappings need room, however rare the samples are. */
	LEAST_WANTED_RING_BYTES = 256 << 10,
	ALL_RINGS_BYTES = 64 << 20,
	/* A ring should hold a quarter of a second, and is read before a quarter of it is full. */
	RINGS_PER_SECOND = 4,
	READS_PER_RING = 4,
	ROUNDS_PER_SWEEP = 32,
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
		*ring = (struct ring){.event = event, .size = SMALLEST_RING_BYTES};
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
	perf->reads_per_second = (unsigned)(perf->frequency * STACK_BYTES * READS_PER_RING / size);
	return true;
}

static bool map_rings(struct perf_events *perf)
{
	size_t size = LEAST_WANTED_RING_BYTES;

	while (size < perf->frequency * STACK_BYTES / RINGS_PER_SECOND)
		size *= 2;
	for (; size >= SMALLEST_RING_BYTES; size /= 2)
		if (size * perf->ring_count <= ALL_RINGS_BYTES && map_rings_of(perf, size))
			return true;
	errno = ENOMEM;
	return false;
}

static void close_events(struct perf_events *perf)
{
	const int cause = errno;

	unmap_rings(perf);
	for (size_t i = 0; i < perf->ring_count; i++)
		perf->rings[i].size = 0;
	while (perf->event_count)
		close(perf->events[--perf->event_count]);
	errno = cause;
}

/* The first thread's events own the rings. A processor may be offline. */
static bool open_thread(struct perf_events *perf, struct perf_event_attr *attr, pid_t thread)
{
	const bool first = !perf->event_count;
	bool ok = true;

	for (size_t processor = 0; ok && processor < perf->ring_count; processor++)
		ok = open_event(perf, attr, thread, processor) || errno == ENODEV;
	if (first && !(ok = ok && perf->event_count && map_rings(perf)))
		close_events(perf);
	return ok;
}

/* A thread may have gone. */
static bool open_process(struct perf_events *perf, struct perf_event_attr *attr, pid_t process)
{
	size_t count;
	pid_t *threads = procfs_threads(process, &count);
	bool ok = true, any = false;

	errno = ESRCH;
	for (size_t i = 0; ok && i < count; i++) {
		const bool opened = open_thread(perf, attr, threads[i]);

		any |= opened;
		ok = opened || errno == ESRCH;
	}
	free(threads);
	return ok && any;
}

static void count_run(struct perf_events *perf, struct module *module, uint32_t process)
{
	uint64_t *counted =
		map_at(&perf->counted, module->number, *map_at(&perf->execs, process, 0));

	/* Each window of sampling meets the same runs again. */
	if (perf->weight == 1 || !module->coverage->sampled_runs)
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
	map_at(&perf->execs, process, 0);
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

void perf_events_init(struct perf_events *perf, struct targets *targets, struct sampler *sampler,
		      uint64_t frequency)
{
	const struct perf_event_attr attr = attributes(frequency);

	*perf = (struct perf_events){
		.targets = targets,
		.sampler = sampler,
		.frequency = frequency,
		.weight = 1,
		.own_id = getpid(),
		.layout = event_layout_of(&attr),
		.ring_count = (size_t)sysconf(_SC_NPROCESSORS_CONF),
		.record = xmalloc(UINT16_MAX),
	};
	perf->rings = xcalloc(perf->ring_count, sizeof *perf->rings);
	sampler->processor = processor_native();
}

bool perf_events_sample_children(struct perf_events *perf)
{
	struct perf_event_attr attr = attributes(perf->frequency);

	perf->own_frequency = (int64_t)perf->frequency;
	perf->own_samples_seen = own_samples(perf);
	return open_process(perf, &attr, perf->own_id);
}

bool perf_events_sample_from_exec(struct perf_events *perf, pid_t process)
{
	struct perf_event_attr attr = attributes(perf->frequency);

	attr.disabled = attr.enable_on_exec = true;
	return open_process(perf, &attr, process);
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

static void take_event(struct perf_events *perf, struct event *event)
{
	if (event->type == PERF_RECORD_SAMPLE)
		event->sample.period *= perf->weight;
	if (event->type == PERF_RECORD_LOST || event->pid != (uint32_t)perf->own_id)
		queue_push(&perf->queue, event);
	else
		perf->own_samples_seen += event->type == PERF_RECORD_SAMPLE;
	if (perf->tracer && event->type == PERF_RECORD_SAMPLE)
		branch_sampling_request(&perf->tracer->branches,
					tasks_find(&perf->tracer->tasks, (pid_t)event->tid), event);
	/* From now on, perf_events_attach leaves the child to the events that it has inherited. */
	if (event->type == PERF_RECORD_FORK) {
		map_at(&perf->execs, event->pid, 0);
		*map_at(&perf->ended, event->pid, 0) = false;
	}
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

static void read_rings(struct perf_events *perf)
{
	for (size_t i = 0; i < perf->ring_count; i++)
		if (perf->rings[i].control)
			read_ring(perf, &perf->rings[i]);
}

bool perf_events_attach(struct perf_events *perf, pid_t process, pid_t forked_from)
{
	struct perf_event_attr attr = attributes(perf->frequency);

	read_rings(perf);
	if (map_find(&perf->execs, (uint64_t)process, 0))
		return true;
	if (!open_process(perf, &attr, process))
		return false;

	const uint64_t *parent = map_find(&perf->execs, (uint64_t)forked_from, 0);
	const uint64_t run = parent ? *parent : ++perf->attached_runs;

	*map_at(&perf->execs, (uint64_t)process, 0) = run;
	add_present_mappings(perf, process);
	return true;
}

/* Whether the thread has ended, and all that inherited the event from it. */
static bool has_hung_up(int event)
{
	struct pollfd poller = {.fd = event};

	return poll(&poller, 1, 0) == 1 && poller.revents & POLLHUP;
}

bool perf_events_have_ended(const struct perf_events *perf)
{
	for (size_t i = 0; i < perf->event_count; i++)
		if (!has_hung_up(perf->events[i]))
			return false;
	return true;
}

/* The events that own the rings come first, and stay. */
static void close_ended_events(struct perf_events *perf)
{
	for (size_t i = perf->event_count; i-- > perf->ring_count;) {
		if (has_hung_up(perf->events[i])) {
			close(perf->events[i]);
			perf->events[i] = perf->events[--perf->event_count];
		}
	}
}

/* A process is forgotten by the second sweep after its end, when none of its samples still waits.
 */
static void forget_ended_processes(struct perf_events *perf)
{
	struct map execs = {0}, ended = {0}, runs = {0}, counted = {0};

	for (size_t i = 0; i < perf->execs.count; i++) {
		const struct map_entry *process = &perf->execs.entries[i];
		const bool gone =
			!process->a || (kill((pid_t)process->a, 0) != 0 && errno == ESRCH);

		if (gone && *map_at(&perf->ended, process->a, 0)) {
			spaces_exec(&perf->sampler->spaces, (uint32_t)process->a);
			continue;
		}
		*map_at(&ended, process->a, 0) = gone;
		*map_at(&execs, process->a, 0) = process->value;
		map_at(&runs, process->value, 0);
	}
	for (size_t i = 0; i < perf->counted.count; i++) {
		const struct map_entry *pair = &perf->counted.entries[i];

		if (map_find(&runs, pair->b, 0))
			*map_at(&counted, pair->a, pair->b) = true;
	}
	spaces_compact(&perf->sampler->spaces);
	map_release(&runs);
	map_release(&perf->execs);
	map_release(&perf->ended);
	map_release(&perf->counted);
	perf->execs = execs;
	perf->ended = ended;
	perf->counted = counted;
}

void perf_events_read(struct perf_events *perf)
{
	read_rings(perf);
	queue_end_round(&perf->queue);
	apply_due(perf);
	if (++perf->rounds % ROUNDS_PER_SWEEP == 0) {
		forget_ended_processes(perf);
		close_ended_events(perf);
	}
}

void perf_events_stop(struct perf_events *perf)
{
	const int64_t own = own_samples(perf);

	perf_events_read(perf);
	close_events(perf);
	queue_end(&perf->queue);
	apply_due(perf);
	map_reset(&perf->execs);
	spaces_release(&perf->sampler->spaces);

	/* Our own samples fill the rings while the program waits for us to read a large binary. */
	const uint64_t own_lost = (uint64_t)MAX(own - perf->own_samples_seen, 0);

	perf->sampler->lost -= MIN(perf->sampler->lost, own_lost);
}

void perf_events_release(struct perf_events *perf)
{
	close_events(perf);
	queue_release(&perf->queue);
	map_release(&perf->execs);
	map_release(&perf->ended);
	map_release(&perf->counted);
	free(perf->rings);
	free(perf->events);
	free(perf->record);
}
