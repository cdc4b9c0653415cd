// flags: --enable=warning,performance,portability --std=c++17
#include <algorithm>
#include <map>
#include <string>
#include <vector>

template <typename T> T middle(std::vector<T> values)
{
	std::sort(values.begin(), values.end(), [](const T &a, const T &b) { return a > b; });
	return values[values.size() / 2];
}

using Index = std::map<std::string, std::vector<int>>;

int prune(Index &index, const std::string &prefix)
{
	std::vector<int> sizes;

	for (auto at = index.begin(); at != index.end(); at++) {
		if (at->first.find(prefix) == 0)
			index.erase(at);
		else
			sizes.push_back(static_cast<int>(at->second.size()));
	}
	if (sizes.empty())
		return sizes.front();
	return middle<int>(std::move(sizes));
}
