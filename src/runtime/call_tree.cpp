#include "runtime/call_tree.h"

#include <atomic>

#include "runtime/control.h"
#include "runtime/demotion.h"
#include "runtime/session.h"

namespace stint::runtime {
namespace {

// Past either of the first two limits, paths that have the same set of functions and the same last
// call share a node. Each function's calls, self and total and each edge's calls stay exact.
constexpr std::uint32_t kDeepestUnfoldedPath = 512;
constexpr std::size_t kUnfoldedNodes = 100'000;
// Past this one, only the last call tells paths apart.
constexpr std::size_t kExactNodes = 4'000'000;

std::atomic<std::size_t> node_count;

std::uint64_t scramble(std::uint64_t value) {
  value = mix(value);
  return mix(value ^ value >> 32);
}

bool is_on_path(const Node* node, const Site& site) {
  if (site.kind != raw::SiteKind::unwound) return site.open > 0;
  while (node != nullptr && &node->site_state() != &site) node = node->parent_node();
  return node != nullptr;
}

}  // namespace

Node* CallTree::plant(const void* owner) {
  owner_ = owner;
  Module& nowhere = module_at(0);
  const auto add_root = [&](raw::SiteKind kind) -> Node* {
    Site* site = add_site(kind, make_key(kind, 0), nowhere, 0, nullptr);
    return site != nullptr ? add_node(nullptr, *site, 0, 0) : nullptr;
  };
  calibration_root_ = add_root(raw::SiteKind::calibration);
  return calibration_root_ != nullptr ? add_root(raw::SiteKind::root) : nullptr;
}

Node* CallTree::find_node(std::uint64_t context, const Site& site) const {
  return nodes_.find(mix(context, site.key), [&](const Node& node) {
    return node.context == context && &node.site_state() == &site;
  });
}

Node* CallTree::child(Node* parent, Site& site) {
  if (parent->last_child->site == address_of(&site)) {
    return parent->last_child;
  }
  Node* node = find_node(address_of(parent), site);
  if (node == nullptr) {
    const std::uint64_t functions =
        parent->functions_on_path + (is_on_path(parent, site) ? 0 : scramble(address_of(&site)));
    std::uint64_t context = address_of(parent);
    if (parent->depth >= kDeepestUnfoldedPath || node_count >= kUnfoldedNodes) {
      context = scramble(functions + parent->site) | 1;
      node = find_node(context, site);
    }
    if (node == nullptr && node_count >= kExactNodes) {
      note_problem(raw::Problem::merged_paths);
      context = scramble(parent->site) | 1;
      node = find_node(context, site);
    }
    if (node == nullptr) {
      node = add_node(parent, site, context, functions);
    } else if (node->parent_node() != parent) {
      node->folded = true;
    }
  }
  if (node != nullptr) parent->last_child = node;
  return node;
}

Node* CallTree::add_node(Node* parent, Site& site, std::uint64_t context, std::uint64_t functions) {
  static Node no_child;  // Its key matches nothing, which spares the hooks a test for null.
  Node* node = node_pool_.take(owner_);
  if (node == nullptr) return nullptr;
  node->parent = address_of(parent);
  node->depth = parent != nullptr ? parent->depth + 1 : 0;
  node->number = ++node_numbers_;
  node->key = site.key;
  node->context = context;
  node->last_child = &no_child;
  node->functions_on_path = functions;
  publish(node->site, address_of(&site));
  ++node_count;
  return nodes_.insert(node) ? node : nullptr;
}

Site* CallTree::add_site(raw::SiteKind kind, Key key, Module& module, Address pc,
                         const char* name) {
  const raw::Ref name_record = name != nullptr ? append_text(name) : 0;
  Site* site = name == nullptr || name_record != 0 ? site_pool_.take(owner_) : nullptr;
  if (site == nullptr) return nullptr;
  if (pc != 0) {
    site->module = record_of(module);
    site->address = pc - module.bias;
  }
  site->name = name_record;
  site->minimum = ~raw::Ticks{0};
  site->hook = raw::HookKind::scope;
  site->key = key;
  site->gate = &module.gate;
  site->code_module = &module;
  site->calls_until_review = kCallsPerReview;
  publish(site->kind, kind);
  if (session.slow_call != 0) __atomic_fetch_add(&control->sites, 1, __ATOMIC_RELEASE);
  return sites_.insert(site) ? site : nullptr;
}

Site* CallTree::function_site(Address pc, raw::HookKind hook) {
  if (Site* known = find_site(pc)) return known;
  const bool has_sled = hook == raw::HookKind::sled;
  Module& module = module_at(pc);
  Site* site = add_site(raw::SiteKind::function, pc, module, has_sled ? pc - 1 : pc, nullptr);
  if (site == nullptr) return nullptr;
  const unwind::Frame frame = unwind::find_frame(module.tables, has_sled ? pc - 1 : pc);
  site->hook = hook;
  site->code_begin = frame.function_start;
  site->code_size = frame.function_size;
  site->function = has_sled ? module.function_within(pc - kLongestSled, pc) : nullptr;
  if (site->function != nullptr) site->gate = &site->function->gate;
  return site;
}

Site* CallTree::unwound_site(const Code& code) {
  const Key key = make_key(raw::SiteKind::unwound, code.function_start);
  if (Site* known = find_site(key)) return known;
  return add_site(raw::SiteKind::unwound, key, *code.module, code.function_start, nullptr);
}

Site* CallTree::named_site(raw::SiteKind kind, const char* name, bool is_literal) {
  const Key key = name_key(kind, name, is_literal);
  if (Site* known = find_site(key)) return known;
  const Address literal = is_literal ? address_of(name) : 0;
  return add_site(kind, key, module_at(literal), literal, name);
}

Site* CallTree::copy_site(const Site& inherited) {
  if (inherited.kind == raw::SiteKind::function)
    return function_site(inherited.key, inherited.hook);
  if (Site* known = find_site(inherited.key)) return known;
  Module& module = *inherited.code_module;
  return add_site(inherited.kind, inherited.key, module,
                  inherited.module != 0 ? inherited.address + module.bias : 0,
                  reinterpret_cast<const char*>(inherited.name));
}

Sample* CallTree::sample(Node* node, const Code& code) {
  Sample* sample = samples_.find(
      mix(address_of(node), address_of(&code)),
      [&](const Sample& known) { return known.node == address_of(node) && known.code == &code; });
  if (sample != nullptr) return sample;
  sample = sample_pool_.take(owner_);
  if (sample == nullptr) return nullptr;
  sample->module = record_of(*code.module);
  sample->address = code.pc - code.module->bias;
  sample->code = &code;
  publish(sample->node, address_of(node));
  return samples_.insert(sample) ? sample : nullptr;
}

raw::Histogram* CallTree::add_histogram(Site& site, unsigned index) {
  raw::Histogram* histogram = histogram_pool_.take(owner_);
  if (histogram == nullptr) return nullptr;
  histogram->first_bucket = std::uint64_t{index} * raw::kBucketsPerHistogram;
  publish(histogram->site, address_of(&site));
  return site.histograms[index] = histogram;
}

raw::Gauge* CallTree::gauge(Site& site) {
  if (site.gauge == nullptr && (site.gauge = gauge_pool_.take(owner_)) != nullptr) {
    publish(site.gauge->site, address_of(&site));
  }
  return site.gauge;
}

void forget_call_trees() { node_count = 0; }

}  // namespace stint::runtime
