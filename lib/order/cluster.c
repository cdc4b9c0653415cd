/* The algorithm is C3: Ottoni and Maher, "Optimizing Function Placement", CGO 2017. */
#include "order/cluster.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "order/sort-by-key.h"

enum {
	USUAL_FUNCTION_BYTES = 256, /* for profiles without sizes */
	LARGEST_CLUSTER_BYTES = 1 << 20,
	/* A caller must make over a tenth of the calls, and keep an eighth of its density. */
	CALLER_SHARE = 10,
	DENSITY_LOSS = 8,
};

/* A function, and while it leads a cluster, that cluster. */
struct member {
	node_id node;
	uint32_t leader, next, last;
	double heat, size;
};

struct clustering {
	const struct graph *graph;
	struct member *members;
	uint32_t *member_of; /* by node; NONE for one that is not being clustered */
};

double *cluster_heat(const struct graph *graph)
{
	double *heat = xcalloc(graph->node_count, sizeof *heat);
	double costs = 0, calls = 0;

	for (size_t i = 0; i < graph->node_count; i++)
		costs += (double)graph->nodes[i].cost;
	for (size_t i = 0; i < graph->edge_count; i++)
		calls += (double)graph->edges[i].count;
	for (size_t i = 0; i < graph->node_count && costs > 0; i++)
		heat[i] = (double)graph->nodes[i].cost / costs;
	for (size_t i = 0; i < graph->edge_count && calls > 0; i++)
		heat[graph->edges[i].callee] += (double)graph->edges[i].count / calls;
	return heat;
}

static double density(const struct member *member)
{
	return member->heat / member->size;
}

static int compare_nodes(const void *a, const void *b)
{
	return COMPARE(*(const node_id *)a, *(const node_id *)b);
}

static double densest_first(const void *members, uint32_t member)
{
	return -density((const struct member *)members + member);
}

static uint32_t leader_of(struct member *members, uint32_t member)
{
	while (members[member].leader != member) {
		members[member].leader = members[members[member].leader].leader;
		member = members[member].leader;
	}
	return member;
}

/* The member that calls the node most; NONE if none makes over a tenth of its calls. */
static uint32_t heaviest_caller(const struct clustering *clustering, node_id node)
{
	const struct group callers = groups_get(&clustering->graph->callers, node);
	uint32_t heaviest = NONE;
	double most = 0, all = 0;

	for (size_t i = 0; i < callers.count; i++) {
		const struct edge *edge = &clustering->graph->edges[callers.members[i]];

		if (edge->caller == node)
			continue;
		all += (double)edge->count;
		if ((double)edge->count > most && clustering->member_of[edge->caller] != NONE) {
			heaviest = clustering->member_of[edge->caller];
			most = (double)edge->count;
		}
	}
	return most * (double)CALLER_SHARE > all ? heaviest : NONE;
}

static void join_caller(struct clustering *clustering, uint32_t member)
{
	struct member *members = clustering->members, *callee = &members[member];
	const uint32_t caller = heaviest_caller(clustering, callee->node);

	if (caller == NONE || leader_of(members, caller) == member)
		return;

	struct member *leader = &members[leader_of(members, caller)];
	const double heat = leader->heat + callee->heat, size = leader->size + callee->size;

	if (size > (double)LARGEST_CLUSTER_BYTES ||
	    heat / size * (double)DENSITY_LOSS < density(leader))
		return;
	callee->leader = leader->leader;
	members[leader->last].next = member;
	leader->last = callee->last;
	leader->heat = heat;
	leader->size = size;
}

void cluster_functions(const struct graph *graph, const double *heat, node_id *nodes, size_t count)
{
	struct member *members = xcalloc(count, sizeof *members);
	uint32_t *member_of = xcalloc(graph->node_count, sizeof *member_of);
	struct clustering clustering = {graph, members, member_of};
	uint32_t *ranked = xcalloc(count, sizeof *ranked);
	size_t leaders = 0;

	for (size_t i = 0; i < graph->node_count; i++)
		member_of[i] = NONE;
	sort_array(nodes, count, sizeof *nodes, compare_nodes);
	for (uint32_t i = 0; i < count; i++) {
		const uint64_t size = graph->nodes[nodes[i]].facts.size;

		members[i] = (struct member){.node = nodes[i],
					     .leader = i,
					     .next = NONE,
					     .last = i,
					     .heat = heat[nodes[i]],
					     .size = (double)(size ? size : USUAL_FUNCTION_BYTES)};
		member_of[nodes[i]] = ranked[i] = i;
	}
	sort_by_key(ranked, count, densest_first, members);
	for (size_t i = 0; i < count; i++)
		join_caller(&clustering, ranked[i]);
	for (uint32_t i = 0; i < count; i++)
		if (members[i].leader == i)
			ranked[leaders++] = i;
	sort_by_key(ranked, leaders, densest_first, members);
	for (size_t i = 0; i < leaders; i++)
		for (uint32_t member = ranked[i]; member != NONE; member = members[member].next)
			*nodes++ = members[member].node;
	free(ranked);
	free(member_of);
	free(members);
}
