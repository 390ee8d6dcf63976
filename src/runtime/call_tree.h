// One thread's call paths, and the sites that they are made of.
#pragma once

#include <array>
#include <cstdint>

#include "format/raw.h"
#include "runtime/arena.h"
#include "runtime/modules.h"
#include "runtime/stack_walk.h"
#include "runtime/table.h"

namespace stint::runtime {

// Tells sites apart within a thread: an address, or the hash of a name, under a tag.
using Key = std::uint64_t;

constexpr Key make_key(raw::SiteKind kind, std::uint64_t value) {
  // Functions get no tag, which spares their hooks an instruction.
  if (kind == raw::SiteKind::function) return value;
  return (value & ~Key{0} >> 4) | static_cast<Key>(kind) << 60;
}

struct Site : raw::Site {
  Key key;
  const Gate* gate;
  Module* code_module;
  Function* function;  // Null unless it has sleds.
  // The code whose calls come directly from here. Any other caller means frames in between.
  Address code_begin;
  std::uint32_t code_size;
  bool only_counted;  // Demoted on this thread alone, for hooks that cannot be patched.
  bool holds_scopes;
  bool is_coroutine;        // The function that resumes one.
  bool outlives_functions;  // A scope that has stayed open past the function that began it.
  Address begun_at;         // For a scope, an address within the call that last began it anew.

  std::uint32_t calls_until_review;
  raw::Ticks outermost_time;  // Since the last review.
  raw::Ticks reviewed_at;
  raw::Ticks skew_at_review;

  // For a demoted function: since when it has been watched, and how long it was seen running.
  std::uint64_t calls_when_watched;
  raw::Ticks sampled_time;
  std::uint32_t samples;

  raw::Gauge* gauge;
  std::array<raw::Histogram*, raw::kHistogramsPerSite> histograms;

  std::uint64_t hash() const { return mix(key); }
  bool is_loaded() const { return (*gate & kUnloaded) == 0; }
  bool is_called_from(Address return_address) const {
    return return_address - code_begin <= code_size;
  }
};

struct Node : raw::Node {
  std::uint32_t depth;
  Key key;
  std::uint64_t context;  // Its parent's address; for a folded node, a hash of what must match.
  Node* last_child;
  std::uint64_t functions_on_path;  // A hash of the set.

  std::uint64_t hash() const { return mix(context, key); }
  Site& site_state() const { return *reinterpret_cast<Site*>(site); }
  Node* parent_node() const { return reinterpret_cast<Node*>(parent); }
};

struct Sample : raw::Sample {
  const Code* code;

  std::uint64_t hash() const { return mix(node, address_of(code)); }
};

// Whatever returns a pointer returns null when the arena is full.
class CallTree {
 public:
  // Returns the root.
  Node* plant(const void* owner);
  Node* calibration_root() const { return calibration_root_; }

  // The child that is already known, if it may be timed.
  [[gnu::always_inline]] Node* timed_child(Node* parent, Key key) const {
    const auto is_timed = [key](const Node& node) {
      return node.key == key && *node.site_state().gate == 0;
    };
    if (is_timed(*parent->last_child)) [[likely]] {
      return parent->last_child;
    }
    Node* found = nodes_.find(mix(address_of(parent), key), [&](const Node& node) {
      return node.context == address_of(parent) && is_timed(node);
    });
    if (found != nullptr) parent->last_child = found;
    return found;
  }

  Node* child(Node* parent, Site& site);

  Site* find_site(Key key) const {
    return sites_.find(mix(key),
                       [key](const Site& site) { return site.key == key && site.is_loaded(); });
  }
  // `pc` is the key's address: where the hook returns to, or the function that the compiler passed.
  Site* function_site(Address pc, raw::HookKind hook);
  Site* unwound_site(const Code& code);
  Site* named_site(raw::SiteKind kind, const char* name, bool is_literal);
  // The same site as one that a forked child inherited.
  Site* copy_site(const Site& inherited);

  Sample* sample(Node* node, const Code& code);
  raw::Histogram* add_histogram(Site& site, unsigned index);
  raw::Gauge* gauge(Site& site);

 private:
  Site* add_site(raw::SiteKind kind, Key key, Module& module, Address pc, const char* name);
  Node* add_node(Node* parent, Site& site, std::uint64_t context, std::uint64_t functions);
  Node* find_node(std::uint64_t context, const Site& site) const;

  Table<Node> nodes_;
  Table<Site> sites_;
  Table<Sample> samples_;
  const void* owner_;
  Node* calibration_root_;
  std::uint32_t node_numbers_;
  Pool<Node, raw::BlockKind::nodes> node_pool_;
  Pool<Site, raw::BlockKind::sites> site_pool_;
  Pool<Sample, raw::BlockKind::samples> sample_pool_;
  Pool<raw::Histogram, raw::BlockKind::histograms> histogram_pool_;
  Pool<raw::Gauge, raw::BlockKind::gauges> gauge_pool_;
};

[[gnu::always_inline]] inline Key name_key(raw::SiteKind kind, const char* name, bool is_literal) {
  if (is_literal) [[likely]] {
    return make_key(kind, address_of(name));
  }
  std::uint64_t hash = 0xcbf29ce484222325ULL;  // FNV-1a
  for (; *name != '\0'; ++name) hash = (hash ^ static_cast<std::uint8_t>(*name)) * 0x100000001b3ULL;
  return make_key(kind, hash ^ hash >> 32);
}

void forget_call_trees();

}  // namespace stint::runtime
