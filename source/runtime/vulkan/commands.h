#pragma once

#include <variant>
#include <vector>

#include "runtime/vulkan/program.h"

namespace ombre::vulkan {

/// Some bytes of a buffer.
struct Region {
  std::shared_ptr<Allocation> allocation;
  size_t offset = 0;
  size_t size = 0;

  vk::Buffer buffer() const { return *allocation->block.buffer; }
  /// In that.
  size_t start() const { return allocation->block.offset + offset; }
  /// Null unless the host can reach it.
  std::byte* mapped() const {
    return allocation->block.mapped == nullptr ? nullptr : allocation->block.mapped + offset;
  }
};

/// What a Batch holds.
struct Commands {
  struct Dispatch {
    std::shared_ptr<const Bound> bound;
    const Program::Pipeline* pipeline;
    Grid groups;
  };
  struct Clear {
    Region to;
  };
  struct Copy {
    Region from;
    Region to;
  };
  struct Write {
    const std::byte* from;
    Region to;
  };
  struct Read {
    Region from;
    std::byte* to;
  };
  using Step = std::variant<Dispatch, Clear, Copy, Write, Read>;

  std::shared_ptr<Context> context;
  std::vector<Step> steps;
  std::vector<std::shared_ptr<Allocation>> kept;
  Handover handover;
};

/// How many of the first steps have room in one submission: one at least.
size_t countFitting(std::span<const Commands::Step> steps);
/// Runs some steps of `batch` in one submission. Unless it `waits`, it does so only for what the host must see.
Printed runOnDevice(const std::shared_ptr<const Commands>& batch, std::span<const Commands::Step> steps, bool waits);

}  // namespace ombre::vulkan
