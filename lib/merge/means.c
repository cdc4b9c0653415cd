#include "merge/means.h"

#include "profile/fields.h"

void fact_means_add(struct fact_means *means, const struct graph *graph, const struct node *node,
		    uint64_t weight)
{
	if (!node->listed)
		return;
	if (node->facts.size)
		mean_add(&means->size, node->facts.size, weight);
	means->other = means->listed
			       ? fields_in_common(graph->names, means->other, node->facts.other)
			       : node->facts.other;
	means->inlined = node->facts.inlined && (means->inlined || !means->listed);
	means->ever_inlined |= node->facts.inlined;
	means->listed = true;
}

void fact_means_add_entry(struct fact_means *means, const struct graph *graph,
			  const struct node *node, uint32_t run_size, uint64_t weight)
{
	const uint64_t among = node->facts.among ? node->facts.among : run_size;

	if (node->facts.first == NONE)
		return;
	mean_add(&means->first, node->facts.first, weight);
	/* No run entered more functions than the profile has. */
	means->among = uint128_add(
		means->among,
		uint128_product(among < graph->node_count ? among : graph->node_count, weight));
}

static uint64_t quotient(uint128 sum, uint64_t weight)
{
	return weight ? count_divide(sum, uint128_of(weight)) : 0;
}

uint32_t mean_share(uint128 sum, uint64_t weight)
{
	const uint64_t value = quotient(sum, weight);

	return value < SHARE_ONE ? (uint32_t)value : SHARE_ONE;
}

struct facts fact_means_get(const struct fact_means *means, uint64_t ran_weight, bool has_counts,
			    const struct mean *run_size)
{
	const uint32_t ran = mean_share(means->ran.sum, ran_weight);
	const uint64_t among = quotient(means->among, means->first.weight);
	const bool usual = ran == SHARE_ONE || among == quotient(run_size->sum, run_size->weight);

	return (struct facts){
		.size = quotient(means->size.sum, means->size.weight),
		.ran = ran == (has_counts ? SHARE_ONE : 0) ? NONE : ran,
		.first = means->first.weight ? mean_share(means->first.sum, means->first.weight)
					     : NONE,
		.among = usual ? 0 : (uint32_t)among,
		.other = means->listed ? means->other : NONE,
		.inlined = means->inlined,
	};
}
