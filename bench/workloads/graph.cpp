// Maps, sorts and pointer chasing: the Boost Graph Library on a road map. Needs libboost-dev.
#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <boost/graph/kruskal_min_spanning_tree.hpp>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "phases.h"

using Roads = boost::adjacency_list<boost::setS, boost::vecS, boost::undirectedS,
                                    boost::no_property, boost::property<boost::edge_weight_t, int>>;

static std::uint64_t checksum;

extern "C" {

PHASE void phase_build(Roads& roads, int towns) {
  std::mt19937 random(1);
  for (int town = 1; town < towns; ++town) {
    for (int road = 0; road < 4; ++road) {
      const auto neighbour = town - 1 - random() % std::min(town, 500);
      boost::add_edge(town, neighbour, static_cast<int>(1 + random() % 1000), roads);
    }
  }
}

PHASE void phase_shortest_paths(const Roads& roads, std::vector<int>& distances) {
  for (int start = 0; start < 6; ++start) {
    boost::dijkstra_shortest_paths(roads, start, boost::distance_map(distances.data()));
    checksum += distances.back();
  }
}

PHASE void phase_spanning_tree(const Roads& roads) {
  std::vector<Roads::edge_descriptor> tree;
  boost::kruskal_minimum_spanning_tree(roads, std::back_inserter(tree));
  for (const auto& road : tree) checksum += boost::get(boost::edge_weight, roads, road);
}

PHASE void phase_index(const std::vector<int>& distances) {
  std::map<std::string, std::vector<int>> districts;
  for (std::size_t town = 0; town < distances.size(); ++town) {
    districts["district " + std::to_string(town * 7919 % 50021)].push_back(distances[town]);
  }
  std::vector<std::pair<std::vector<int>, std::string>> ranking;
  ranking.reserve(districts.size());
  for (const auto& [name, towns] : districts) ranking.emplace_back(towns, name);
  std::stable_sort(ranking.begin(), ranking.end());
  checksum += ranking.back().first.front();
}
}

int main(int argc, char** argv) {
  const int towns = argc > 1 ? std::atoi(argv[1]) : 110000;
  Roads roads(towns);
  std::vector<int> distances(towns);
  RUN_PHASE(phase_build, roads, towns);
  RUN_PHASE(phase_shortest_paths, roads, distances);
  RUN_PHASE(phase_spanning_tree, roads);
  RUN_PHASE(phase_index, distances);
  std::printf("%llu\n", static_cast<unsigned long long>(checksum));
}
