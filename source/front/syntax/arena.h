#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ombre::syntax {

/// Memory for plain data, all freed together.
class Arena {
 public:
  template <class T>
  T& keep(const T& value) {
    return *std::construct_at(allocate<T>(1), value);
  }
  template <class T>
  std::span<const T> keepAll(const std::vector<T>& items) {
    return copy(items.data(), items.size());
  }
  std::string_view keepText(std::string_view text) { return {copy(text.data(), text.size()).data(), text.size()}; }

 private:
  template <class T>
  T* allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    return std::pmr::polymorphic_allocator<T>(&memory_).allocate(count);
  }
  template <class T>
  std::span<const T> copy(const T* items, size_t count) {
    if (count == 0) return {};
    T* kept = allocate<T>(count);
    std::uninitialized_copy_n(items, count, kept);
    return {kept, count};
  }

  static constexpr size_t kFirstBlock = 64 << 10;
  std::pmr::monotonic_buffer_resource memory_{kFirstBlock};
};

}  // namespace ombre::syntax
