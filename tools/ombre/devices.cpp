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

/// A default that cannot be opened must not hide the devices that could take its place.
std::optional<uint32_t> defaultIndex() {
  try {
    return Device().info().index;
  } catch (const Error& error) {
    fmt::print(stderr, "ombre: warning: there is no default device: {}\n", error.what());
    return std::nullopt;
  }
}

int printDevices() {
  constexpr std::string_view kKinds[] = {"discrete GPU", "integrated GPU", "virtual GPU", "CPU", "other"};
  const std::vector<DeviceInfo> devices = listDevices();
  const std::optional<uint32_t> chosen = defaultIndex();
  for (const DeviceInfo& device : devices) {
    fmt::print("{}: {}{}\n   {}, {}\n   {}\n", device.index, device.name, device.index == chosen ? " (default)" : "",
               kKinds[static_cast<size_t>(device.kind)], device.driver, featureList(device));
  }
  return 0;
}

}  // namespace

Command addDevices(CLI::App& app) { return {app.add_subcommand("devices", "List the Vulkan devices"), printDevices}; }

}  // namespace ombre::cli
