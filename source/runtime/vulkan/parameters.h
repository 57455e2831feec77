#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ombre/reflection.h"
#include "runtime/guards/usage.h"

namespace ombre::vulkan {

/// Gives each parameter of an entry point a home among a dispatch's arguments, which are a list of resources and one
/// run of bytes for its uniform buffers, push constants and specialisation constants.
class Parameters {
 public:
  struct Place {
    const TypeLayout* type = nullptr;
    std::optional<uint32_t> resource;
    std::optional<uint32_t> byte;     // A constant buffer has both: it takes a Buffer, or values for its fields.
    std::optional<uint32_t> element;  // Of an array of resources without a size.
  };
  /// One element of a descriptor, or all of them if the host decides how many there are.
  struct Resource {
    std::string name;
    const Descriptor* descriptor;
    uint32_t element;
    guards::ByteRange bytes{0, 0};
    const guards::Usage::Access* access;

    bool used() const { return access != nullptr; }
    bool unsized() const { return descriptor->count == 0; }
    std::string nameOf(size_t index) const { return unsized() ? name + '[' + std::to_string(index) + ']' : name; }
  };
  /// A scalar, vector, matrix, pointer or array that a dispatch needs a value for.
  struct Input {
    std::string name;
    guards::ByteRange bytes;
    std::optional<uint32_t> unlessBound;  // The resource that can stand in for it.
  };
  struct Constant {
    uint32_t id;
    guards::ByteRange bytes;
  };

  /// It points into all three.
  Parameters(const Reflection& reflection, const EntryPointLayout& entry, const guards::Usage& usage);

  /// Takes a path such as `lights[2].color`.
  Place find(std::string_view path) const;

  std::vector<Resource> resources;
  std::vector<Input> inputs;
  std::vector<Constant> constants;
  guards::ByteRange pushConstants{0, 0};
  uint32_t byteCount = 0;

 private:
  struct BlockUse {
    uint32_t start;
    const std::vector<guards::ByteRange>& reads;
    std::optional<uint32_t> resource;
  };

  void addDescriptor(const Descriptor& descriptor, const guards::Usage& usage);
  guards::ByteRange addBlock(const std::string& name, const TypeLayout& type,
                             const std::vector<guards::ByteRange>& reads, std::optional<uint32_t> resource);
  void addInputs(const std::string& name, const TypeLayout& type, uint32_t offset, const BlockUse& use);

  std::map<std::string, Place, std::less<>> roots_;
};

}  // namespace ombre::vulkan
