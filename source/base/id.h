#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace ombre {

/// An index into a Table. The tag keeps ids of different tables apart; a default id names nothing.
template <class Tag>
struct Id {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t index = kNone;

  constexpr Id() = default;
  constexpr explicit Id(uint64_t at) : index(static_cast<uint32_t>(at)) {}
  constexpr explicit operator bool() const { return index != kNone; }
  constexpr auto operator<=>(const Id&) const = default;
};

/// A vector addressed by one kind of id.
template <class Key, class T>
class Table {
 public:
  Table() = default;
  explicit Table(size_t size, const T& fill = T()) : items_(size, fill) {}

  Key add(T item) {
    items_.push_back(std::move(item));
    return Key(items_.size() - 1);
  }
  decltype(auto) operator[](Key id) { return items_[id.index]; }
  decltype(auto) operator[](Key id) const { return items_[id.index]; }
  size_t size() const { return items_.size(); }
  void reserve(size_t size) { items_.reserve(size); }
  void resize(size_t size, const T& fill = T()) { items_.resize(size, fill); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

}  // namespace ombre

template <class Tag>
struct std::hash<ombre::Id<Tag>> {
  size_t operator()(ombre::Id<Tag> id) const noexcept { return id.index; }
};
