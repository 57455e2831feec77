#include <fmt/format.h>

#include "commands.h"

namespace ombre::cli {
namespace {

std::string featureList(const DeviceInfo& device) {
  const std::pair<bool, std::string_view> features[] = {
      {device.float16, "half"},
      {device.float64, "double"},
      {device.int64, "64-bit integers"},
      {device.pointers, "pointers"},
      {device.features.floatAtomics, "float atomics"},
      {device.features.subgroupOperations, "wave operations"},
  };
  std::string list;
  for (const auto& [present, name] : features) list += fmt::format(", {}{}", present ? "" : "no ", name);
  return fmt::format("{} lanes{}", device.subgroupSize, list);
}

int printDevices() {
  constexpr std::string_view kKinds[] = {"discrete GPU", "integrated GPU", "virtual GPU", "CPU", "other"};
  const std::vector<DeviceInfo> devices = listDevices();
  const DeviceInfo& best = *std::ranges::min_element(devices, {}, &DeviceInfo::kind);
  for (const DeviceInfo& device : devices) {
    fmt::print("{}: {}{}\n   {}, {}\n   {}\n", device.index, device.name, &device == &best ? " (default)" : "",
               kKinds[static_cast<size_t>(device.kind)], device.driver, featureList(device));
  }
  return 0;
}

}  // namespace

Command addDevices(CLI::App& app) { return {app.add_subcommand("devices", "List the Vulkan devices"), printDevices}; }

}  // namespace ombre::cli
