// Structs as Protocol Buffers messages. One Schema<T> drives both directions:
//
//   template <> struct Schema<Mark> {
//     static void fields(auto field) { field(1, &Mark::name); field(2, &Mark::count); }
//   };
//
// A member is a number, enum, string or struct with a Schema, or a vector, array or optional of
// those. An absent field leaves the member's default, and an unknown field is skipped.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "store/chunks.h"

namespace stint {

// A schema with `columns` in place of `fields` stores a vector of T as one packed array for each
// member, which is smaller and faster. Its members must be whole numbers or enums.
template <typename T>
struct Schema {};

// Stores each row's difference from the one before, for a column that climbs.
template <typename Member>
struct Delta {
  Member member;
  auto& operator()(auto& row) const { return std::invoke(member, row); }
};
template <typename Member>
Delta(Member) -> Delta<Member>;

// A member of a member, or an element of one if `inner` is an index.
template <typename Outer, typename Inner>
struct Within {
  Outer outer;
  Inner inner;
  auto& operator()(auto& row) const {
    if constexpr (std::is_integral_v<Inner>) {
      return (row.*outer)[inner];
    } else {
      return row.*outer.*inner;
    }
  }
};
template <typename Outer, typename Inner>
Within(Outer, Inner) -> Within<Outer, Inner>;

namespace message {

using Tag = protozero::pbf_tag_type;
using Wire = protozero::pbf_wire_type;

template <typename T>
concept Whole = std::is_integral_v<T> || std::is_enum_v<T>;
struct IgnoreColumn {
  void operator()(Tag /*tag*/, auto /*member*/) const {}
};
template <typename T>
concept Columnar = requires {
  Schema<T>::columns(IgnoreColumn());
};

template <typename T, template <typename...> typename Template>
inline constexpr bool kIs = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <typename T>
inline constexpr bool kIsArray = false;
template <typename T, std::size_t kSize>
inline constexpr bool kIsArray<std::array<T, kSize>> = true;

template <typename T>
inline constexpr bool kIsTable = false;
template <Columnar T>
inline constexpr bool kIsTable<std::vector<T>> = true;

template <Whole T>
std::uint64_t to_varint(T value) {
  if constexpr (std::is_signed_v<T>) return protozero::encode_zigzag64(value);
  return static_cast<std::uint64_t>(value);
}

template <Whole T>
T from_varint(std::uint64_t value) {
  if constexpr (std::is_signed_v<T>) return static_cast<T>(protozero::decode_zigzag64(value));
  return static_cast<T>(value);
}

template <typename T>
void put_fields(protozero::pbf_writer& out, const T& value);

template <Columnar Row>
void put_columns(protozero::pbf_writer& out, std::span<const Row> rows) {
  bool first = true;  // The first column gives the number of rows, so it is never left out.
  std::string packed;
  Schema<Row>::columns([&](Tag tag, auto member) {
    const auto cell = [&](const Row& row) { return std::invoke(member, row); };
    const auto is_default = [&](const Row& row) { return cell(row) == cell(Row{}); };
    if (!std::exchange(first, false) && std::ranges::all_of(rows, is_default)) return;
    packed.resize(rows.size() * protozero::max_varint_length);
    char* end = packed.data();
    [[maybe_unused]] std::uint64_t previous = 0;
    for (const Row& row : rows) {
      std::uint64_t value = to_varint(cell(row));
      if constexpr (kIs<decltype(member), Delta>) {
        value = to_varint(static_cast<std::int64_t>(value - std::exchange(previous, value)));
      }
      end += protozero::add_varint_to_buffer(end, value);
    }
    out.add_bytes(tag, packed.data(), end - packed.data());
  });
}

template <typename T>
void put(protozero::pbf_writer& out, Tag tag, const T& value) {
  if constexpr (Whole<T>) {
    out.add_uint64(tag, to_varint(value));
  } else if constexpr (std::is_same_v<T, double>) {
    out.add_double(tag, value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    out.add_bytes(tag, value);
  } else if constexpr (kIs<T, std::optional>) {
    if (value) put(out, tag, *value);
  } else if constexpr (kIsTable<T>) {
    if (value.empty()) return;
    protozero::pbf_writer nested(out, tag);
    put_columns(nested, std::span(value));
  } else if constexpr (kIs<T, std::vector>) {
    for (const auto& element : value) put(out, tag, element);
  } else if constexpr (kIsArray<T>) {
    protozero::pbf_writer nested(out, tag);
    for (Tag index = 0; index < value.size(); ++index) put(nested, index + 1, value[index]);
  } else {
    // protozero drops a nested message that stays empty, and with it a vector's element.
    std::string bytes;
    protozero::pbf_writer nested(bytes);
    put_fields(nested, value);
    out.add_message(tag, bytes);
  }
}

template <typename T>
void put_fields(protozero::pbf_writer& out, const T& value) {
  Schema<T>::fields([&](Tag tag, auto member) { put(out, tag, std::invoke(member, value)); });
}

inline void require_wire(const protozero::pbf_reader& in, Wire wire) {
  require(in.wire_type() == wire, "a field is of the wrong type");
}

inline protozero::data_view get_view(protozero::pbf_reader& in) {
  require_wire(in, Wire::length_delimited);
  return in.get_view();
}

template <typename T>
void get_fields(protozero::pbf_reader in, T& value);

template <typename Row, typename Member>
void get_column(protozero::data_view packed, std::vector<Row>& rows, Member member) {
  const char* next = packed.data();
  const char* const end = next + packed.size();
  const auto ends_number = [](char byte) { return static_cast<signed char>(byte) >= 0; };
  if (rows.empty()) rows.resize(std::count_if(next, end, ends_number));
  [[maybe_unused]] std::uint64_t previous = 0;
  for (Row& row : rows) {
    std::uint64_t value = protozero::decode_varint(&next, end);
    if constexpr (kIs<Member, Delta>) value = previous += from_varint<std::int64_t>(value);
    auto& cell = std::invoke(member, row);
    cell = from_varint<std::remove_reference_t<decltype(cell)>>(value);
  }
  require(next == end, "columns differ in length");
}

template <Columnar Row>
void get_columns(protozero::pbf_reader in, std::vector<Row>& rows) {
  while (in.next()) {
    const Tag wanted = in.tag();
    const protozero::data_view packed = get_view(in);
    Schema<Row>::columns([&](Tag tag, auto member) {
      if (tag == wanted) get_column(packed, rows, member);
    });
  }
}

template <typename T>
void get(protozero::pbf_reader& in, T& value) {
  if constexpr (Whole<T>) {
    require_wire(in, Wire::varint);
    value = from_varint<T>(in.get_uint64());
  } else if constexpr (std::is_same_v<T, double>) {
    require_wire(in, Wire::fixed64);
    value = in.get_double();
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = get_view(in).to_string();
  } else if constexpr (kIs<T, std::optional>) {
    get(in, value.emplace());
  } else if constexpr (kIsTable<T>) {
    get_columns(protozero::pbf_reader(get_view(in)), value);
  } else if constexpr (kIs<T, std::vector>) {
    get(in, value.emplace_back());
  } else if constexpr (kIsArray<T>) {
    for (protozero::pbf_reader nested(get_view(in)); nested.next();) {
      nested.tag() <= value.size() ? get(nested, value[nested.tag() - 1]) : nested.skip();
    }
  } else {
    get_fields(protozero::pbf_reader(get_view(in)), value);
  }
}

template <typename T>
void get_fields(protozero::pbf_reader in, T& value) {
  while (in.next()) {
    const Tag wanted = in.tag();
    bool known = false;
    Schema<T>::fields([&](Tag tag, auto member) {
      if (tag != wanted) return;
      get(in, std::invoke(member, value));
      known = true;
    });
    if (!known) in.skip();
  }
}

}  // namespace message

template <typename T>
std::string encode(const T& value) {
  std::string bytes;
  protozero::pbf_writer out(bytes);
  message::put_fields(out, value);
  return bytes;
}

// Throws what ChunkReader::read() counts as damage. Checks types, but not indexes or enums' ranges.
template <typename T>
T decode(std::string_view bytes) {
  T value{};
  message::get_fields(protozero::pbf_reader(bytes.data(), bytes.size()), value);
  return value;
}

}  // namespace stint
