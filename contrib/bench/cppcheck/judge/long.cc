// flags: --enable=all
#include <cstring>
#include <deque>
#include <iostream>
#include <mutex>
#include <set>

struct Job {
	int id;
	unsigned priority;
	char owner[8];
};

template <class Item, int Most> class Queue {
public:
	bool add(const Item &item)
	{
		std::lock_guard<std::mutex> guard(lock);
		if (items.size() >= Most)
			return false;
		items.push_back(item);
		return true;
	}
	Item &take()
	{
		Item item = items.front();
		items.pop_front();
		return item;
	}
	bool idle() { return items.size() == 0; }

private:
	std::deque<Item> items;
	std::mutex lock;
};

static int drain(Queue<Job, 16> &queue, std::set<int> *seen)
{
	int done = 0;

	do {
		const Job job = queue.take();
		if (job.priority < 0 || seen->count(job.id))
			continue;
		if (seen)
			seen->insert(job.id);
		std::cout << job.owner << ": " << ++done << std::endl;
	} while (!queue.idle());
	return done;
}

int main(int argc, char **argv)
{
	Queue<Job, 16> queue;
	std::set<int> seen;

	for (int i = 1; i < argc; ++i) {
		Job job = {i, 2u * i};
		std::strncpy(job.owner, argv[i], 12);
		if (!queue.add(job))
			break;
	}
	return drain(queue, &seen) == argc - 1 ? 0 : 1;
}
