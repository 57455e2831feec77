#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/vulkan/adapter.h"

namespace ombre::vulkan {

class Instance {
 public:
  using Listener = std::function<void(std::string_view)>;

  /// With a listener, under the validation layer.
  explicit Instance(Listener listener = {});
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  vk::Instance handle() const { return *handle_; }
  std::vector<Adapter> adapters() const;
  /// As DeviceOptions::device says.
  Adapter choose(std::string wanted) const;

 private:
  Listener listener_;
  vk::UniqueInstance handle_;
  vk::DispatchLoaderDynamic extensions_;
  vk::UniqueHandle<vk::DebugUtilsMessengerEXT, vk::DispatchLoaderDynamic> messenger_;
};

}  // namespace ombre::vulkan
