#include <algorithm>
#include <cmath>
#include <memory>

#include "analysis/thread_time.h"
#include "analysis/tree.h"
#include "report/html/flame_block.h"
#include "report/html/views.h"
#include "report/profile/cells.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kFramesOfAll = 12'000;
constexpr std::size_t kFramesOfThread = 1'500;
constexpr std::size_t kThreadsWithGraphs = 8;

std::string path_remark(const Section& section, const Scale& scale, const TreeNode& node) {
  const Cell total = total_cell(section, node);
  const double margin = node.total_uncertainty();
  if (total.quality == Quality::estimate && margin > 0) {
    return cell_text(percent_cell(margin, static_cast<double>(node.total)), Format::margin);
  }
  if (total.quality != Quality::exact) return std::string(sign_of(total.quality).meaning);
  if (node.demoted || node.timed_calls == 0) return {};
  return scale.counted(node.timed_calls, "call");
}

FlameChoice time_flame(Page& page, const Section& section, Threads threads, std::uint32_t runs) {
  const Profile& profile = section.profile;
  const auto tree =
      std::make_shared<std::vector<TreeNode>>(call_tree(threads, section.options.recursion));
  const Scale scale(profile, runs, section.options.in_ticks);
  constexpr Cost kLargeCost = Cost{1} << 50;
  FlameChoice choice{"", std::string(scale.unit_name()),
                     kLargeCost / scale.cost(kLargeCost).number()};
  choice.paths.reserve(tree->size());
  for (const TreeNode& node : *tree) {
    const bool doubtful = node.self > 0 && self_cell(section, node).quality != Quality::exact;
    const auto self = static_cast<double>(node.self);
    const auto waiting = static_cast<double>(node.all_waiting());
    choice.paths.push_back({node.parent, node.function, {self, doubtful ? self : 0, waiting}});
  }
  choice.name = [&](FunctionId function) { return page.name(section.function(function)); };
  choice.flagged = [&section, tree](const FlameFrame& frame, NodeId path, FlameDirection way) {
    if (way == FlameDirection::bottom_up) return frame.total.estimated > 0;
    return total_cell(section, (*tree)[path]).quality != Quality::exact;
  };
  choice.remark = [&section, scale, tree](NodeId path) {
    return path_remark(section, scale, (*tree)[path]);
  };
  return choice;
}

}  // namespace

void write_flame_view(Page& page, const Section& section) {
  page.view("flame", "Flame graph", [&] {
    std::vector<std::function<FlameChoice()>> choices = {[&] {
      FlameChoice choice = time_flame(page, section, section.threads, section.profile.runs);
      choice.title = "All threads";
      choice.frames = kFramesOfAll;
      return choice;
    }};
    std::vector<const Thread*> threads = longest_first(section.threads);
    std::erase_if(threads, [](const Thread* thread) { return time_of(*thread) == 0; });
    if (threads.size() == 1 || section.profile.runs > 1) threads.clear();
    if (threads.size() > kThreadsWithGraphs) {
      page.note(fmt::format("The {} longest of {} also have a flame graph of their own.",
                            kThreadsWithGraphs, counted(threads.size(), "thread")));
      threads.resize(kThreadsWithGraphs);
    }
    for (const Thread* thread : threads) {
      choices.emplace_back([&, thread] {
        FlameChoice choice = time_flame(page, section, {&thread, 1}, 1);
        choice.title = thread_title(section.profile, *thread);
        choice.frames = kFramesOfThread;
        return choice;
      });
    }
    write_flame_block(page, "", choices);
  });
}

}  // namespace stint
