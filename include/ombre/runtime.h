#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ombre/compiler.h"
#include "ombre/error.h"
#include "ombre/numbers.h"

// Runs compiled shaders on Vulkan.
//
//   Device device;
//   Kernel kernel(device, compile({{"fit.slang"}}, {.features = device.info().features}));
//   Buffer slopes(device, 1024 * sizeof(float));
//   Batch(device).dispatchThreads(Arguments(kernel).set("slopes", slopes).set("rate", 0.1), {1024}).submit();
//   std::vector<float> result = slopes.read<float>();
//
// Device, Buffer, Texture, Sampler and Kernel are handles: copies share one object, which keeps its device alive, and
// any thread may use them. An Arguments or a Batch belongs to one thread at a time. Every failure throws Error.

namespace ombre {

namespace vulkan {
class Context;
struct Allocation;
struct Image;
struct SamplerState;
class Scene;
class Program;
struct Bound;
struct Commands;
struct Region;
class Sharing;
}  // namespace vulkan

struct DeviceInfo {
  enum class Kind : uint8_t { DiscreteGpu, IntegratedGpu, VirtualGpu, Cpu, Other };  // The default prefers the first.

  uint32_t index = 0;
  std::string name;
  std::string driver;
  Kind kind = Kind::Other;
  uint32_t subgroupSize = 0;
  DeviceFeatures features;  // For CompileOptions.
  bool float16 = false;
  bool float64 = false;
  bool int64 = false;
  bool pointers = false;
  bool rayQueries = false;
  std::array<uint32_t, 3> maxGroups{};  // In one dispatch.
  uint64_t maxBoundBytes = 0;           // Of a buffer that is bound as such. One behind a pointer may be larger.
};

/// The devices with Vulkan 1.2 and a compute queue. That there is none is an Error.
std::vector<DeviceInfo> listDevices();

struct DeviceOptions {
  /// An index from listDevices(), or part of a name. With none, the variable OMBRE_DEVICE, or else the best device.
  std::string device;
  /// With this, the Khronos validation layer watches every call, and its warnings and errors come here.
  std::function<void(std::string_view)> onValidationMessage;
  /// Bounds accesses to buffers, textures and arrays. On a CPU device, which shares the host's memory, it also keeps
  /// stray pointers off that, and notices a driver cutting loops short. Turn it off to time a module exactly as it is.
  bool guards = true;
  /// Room for what one submission prints.
  uint32_t printBytes = 1U << 20;
  /// A thread that waits for the device calls this ten times a second. What it throws ends the wait. The device cannot
  /// be stopped, so it goes on with the steps that it has begun; the rest of their batch is dropped.
  std::function<void()> whileWaiting;
};

class Device {
 public:
  explicit Device(const DeviceOptions& options = {});
  const DeviceInfo& info() const;
  /// Waits for the work that DeviceOptions::whileWaiting left running, and for all but the last few submissions of
  /// Batch::start.
  void settle(size_t leaving = 0) const;

 private:
  friend class Buffer;
  friend class Texture;
  friend class Sampler;
  friend class AccelerationStructure;
  friend class Kernel;
  friend class Batch;
  friend class vulkan::Sharing;
  std::shared_ptr<vulkan::Context> context_;
};

/// Bytes in the device's own memory.
class Buffer {
 public:
  /// Of zeros.
  Buffer(const Device& device, size_t bytes);
  template <std::ranges::contiguous_range Range>
  Buffer(const Device& device, const Range& contents) : Buffer(uninitialized(device, bytesOf(contents).size())) {
    write(contents);
  }
  /// For a buffer that will be written whole before it is read.
  static Buffer uninitialized(const Device& device, size_t bytes);
  /// The host's own memory as a buffer, if this is a CPU device that can use it. That takes whole words, at a multiple
  /// of 16. It keeps `owner` until no batch needs the memory. A guarded pointer cannot reach it.
  static std::optional<Buffer> borrow(const Device& device, std::span<std::byte> memory,
                                      std::shared_ptr<const void> owner);

  size_t size() const { return size_; }
  /// What a pointer to its first byte holds, for pointers that are stored in other buffers.
  uint64_t address() const;
  /// Its bytes, where the host shares the device's memory, and otherwise null. No batch may be using them meanwhile.
  std::byte* mapped() const;

  // Each of these waits for the device. A Batch does them along with other work.
  void writeBytes(std::span<const std::byte> from, size_t offset = 0) const;
  void readBytes(std::span<std::byte> into, size_t offset = 0) const;
  template <std::ranges::contiguous_range Range>
  void write(const Range& contents) const {
    writeBytes(bytesOf(contents));
  }
  template <class T>
  std::vector<T> read() const {
    std::vector<T> contents(size_ / sizeof(T));
    readBytes(std::as_writable_bytes(std::span(contents)));
    return contents;
  }

 private:
  friend class Arguments;
  friend class Batch;
  friend class vulkan::Sharing;
  Buffer(std::shared_ptr<vulkan::Allocation> allocation, size_t size);
  static std::span<const std::byte> bytesOf(const auto& range) { return std::as_bytes(std::span(range)); }

  std::shared_ptr<vulkan::Allocation> allocation_;
  size_t size_;
};

struct TextureDescription {
  TextureDimension dimension = TextureDimension::Dim2;
  std::array<uint32_t, 3> size{1, 1, 1};
  uint32_t layers = 0;  // Of an array texture; 0 for a plain one.
  uint32_t levels = 1;
  ScalarType scalar = ScalarType::Float32;
  uint32_t channels = 4;    // 1, 2 or 4.
  bool normalized = false;  // Integers of 8 or 16 bits that a shader sees as floats up to 1.

  /// Of every level in turn, each with its layers, faces and rows packed tightly.
  size_t bytes() const;
};

class Texture {
 public:
  /// Of zeros, unless the texels are given.
  Texture(const Device& device, const TextureDescription& description, std::span<const std::byte> texels = {});
  const TextureDescription& description() const;
  std::vector<std::byte> read() const;

 private:
  friend class Arguments;
  std::shared_ptr<vulkan::Image> image_;
};

struct SamplerDescription {
  enum class Edge : uint8_t { Repeat, Mirror, Clamp, Zero };

  bool linear = true;
  Edge edge = Edge::Clamp;

  /// From `linear` or `nearest`, and `repeat`, `mirror`, `clamp` or `zero`, with commas or spaces between.
  static SamplerDescription parse(std::string_view words);
};

class Sampler {
 public:
  explicit Sampler(const Device& device, const SamplerDescription& description = {});

 private:
  friend class Arguments;
  std::shared_ptr<vulkan::SamplerState> state_;
};

/// One opaque mesh for a RayQuery to trace. It is a handle too, and needs DeviceInfo::rayQueries.
class AccelerationStructure {
 public:
  /// A vertex is three floats, and a triangle is three indices. With no indices, it is the next three vertices.
  AccelerationStructure(const Device& device, std::span<const float> vertices, std::span<const uint32_t> indices = {});

 private:
  friend class Arguments;
  std::shared_ptr<vulkan::Scene> scene_;
};

/// A compute entry point on a device. It keeps a pipeline for each set of specialisation constants that it has run
/// with.
class Kernel {
 public:
  /// Trusted pointers are known to stay within their buffers, so DeviceOptions::guards leaves them alone.
  enum class Pointers : uint8_t { Guarded, Trusted };

  /// `entryPoint` may be left out if the module has only one.
  Kernel(const Device& device, const Compilation& compilation, std::string_view entryPoint = {},
         Pointers pointers = Pointers::Guarded);

  const EntryPointLayout& layout() const;
  /// The type of a parameter, or of a part of one such as `lights[2].color`.
  const TypeLayout& typeOf(std::string_view name) const;
  /// Whether `typeOf` knows the name.
  bool has(std::string_view name) const;
  /// Whether it may print, or find that its results are wrong. Batch::submit tells of both.
  bool reports() const;

 private:
  friend class Arguments;
  std::shared_ptr<vulkan::Program> program_;
};

struct Grid {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
};

/// Values for a kernel's parameters, by name. A dispatch is refused while one that the kernel uses has none. An array
/// of resources without a size ends with the last element that is set, such as `textures[7]`.
class Arguments {
 public:
  explicit Arguments(const Kernel& kernel);

  /// For a buffer of any kind, or a pointer.
  Arguments& set(std::string_view name, const Buffer& buffer);
  Arguments& set(std::string_view name, const Texture& texture);
  Arguments& set(std::string_view name, const Sampler& sampler);
  Arguments& set(std::string_view name, const AccelerationStructure& structure);
  /// For a uniform, a push constant or a specialisation constant: its scalars in the order of their declaration, and a
  /// matrix row by row. They are converted, and one that an integer cannot hold is refused.
  Arguments& set(std::string_view name, Numbers numbers);
  Arguments& set(std::string_view name, std::initializer_list<double> numbers) { return set(name, Numbers(numbers)); }
  /// Likewise, from bytes that are already laid out as Kernel::typeOf says.
  Arguments& setBytes(std::string_view name, std::span<const std::byte> bytes);

  /// The threads of a group, which a specialisation constant may decide.
  std::array<uint32_t, 3> groupSize() const;
  /// How many groups have at least these threads.
  Grid groupsCovering(Grid threads) const;

 private:
  friend class Batch;
  vulkan::Bound& edit();

  std::shared_ptr<vulkan::Bound> bound_;  // Shared with copies and dispatches until it next changes.
};

/// What a submission's shaders printed.
struct Printed {
  std::string text;
  uint32_t dropped = 0;  // Calls of printf for which DeviceOptions::printBytes had no room.
};

/// Work for one submission, or for several if it moves much data. Each step sees all that the steps before it wrote.
class Batch {
 public:
  explicit Batch(const Device& device);
  Batch(Batch&& other) noexcept;
  Batch& operator=(Batch&& other) noexcept;
  ~Batch();

  /// Takes the arguments as they are now.
  Batch& dispatch(const Arguments& arguments, Grid groups);
  Batch& dispatchThreads(const Arguments& arguments, Grid threads) {
    return dispatch(arguments, arguments.groupsCovering(threads));
  }
  Batch& clear(const Buffer& buffer);
  Batch& copy(const Buffer& from, const Buffer& to);
  // The host memory of these two must last until submit() returns.
  Batch& write(const Buffer& buffer, std::span<const std::byte> from, size_t offset = 0);
  Batch& read(const Buffer& buffer, std::span<std::byte> into, size_t offset = 0);

  /// Keeps a buffer alive until the steps have run, for one that a kernel reaches by its address alone.
  Batch& keep(const Buffer& buffer);
  /// Takes over the steps of another batch.
  Batch& append(Batch& other);

  /// Runs the steps and waits for them. The batch is then empty.
  Printed submit();
  /// Likewise, but it returns at once unless a step reads, or has a kernel that reports. Later batches see its results.
  /// The device stays open until one of those, or Device::settle, has waited for it.
  Printed start();

 private:
  friend class Buffer;
  friend class vulkan::Sharing;
  Printed run(bool waits);
  explicit Batch(std::shared_ptr<vulkan::Context> context);
  vulkan::Region regionOf(const Buffer& buffer, size_t offset, size_t size) const;

  std::unique_ptr<vulkan::Commands> commands_;
};

}  // namespace ombre
