#include "analysis/gradcheck/runner.h"

#include <fmt/format.h>

#include <cstring>
#include <map>

#include "runtime/arrays/texels.h"

namespace ombre::gradcheck {
namespace {

using oracle::Address;
using oracle::Cell;

void collectPointers(const TypeLayout& type, std::vector<const TypeLayout*>& found) {
  if (type.kind == TypeKind::Pointer) found.push_back(&type);
  for (uint32_t i = 0; type.kind == TypeKind::Array && i < type.count; ++i) collectPointers(*type.element, found);
  for (const FieldLayout& field : type.fields) collectPointers(*field.type, found);
}

}  // namespace

/// One dispatch, with the copies before and after it.
class Transfer {
 public:
  Transfer(Runner& runner, oracle::State& state)
      : runner_(runner), subject_(runner.subject_), state_(state), arguments_(runner.kernel_) {}

  void run() {
    for (ir::GlobalId id(0); id.index < subject_.used.globals.size(); ++id.index) {
      const ir::Global& global = subject_.module.globals[id];
      if (subject_.takes(id)) set(global.name, global.type, state_.memories[state_.globals[id]].cells);
    }
    Batch batch(runner_.device_);
    for (const auto& [id, copy] : copies_) batch.write(runner_.buffers_.at(id), copy.bytes);
    batch.dispatch(arguments_, {subject_.groups});
    for (auto& [id, copy] : copies_)
      if (copy.writable) batch.read(runner_.buffers_.at(id), copy.bytes);
    batch.submit();
    for (const auto& [id, copy] : copies_)
      if (copy.writable) unpack(copy, state_.memories[id].cells);
    for (WritableTexture& each : written_) {
      each.plain.bytes = each.texels.unpack(each.texture.read()).bytes;
      unpack(each.plain, state_.memories[each.memory].cells);
    }
  }

 private:
  struct Copy {
    arrays::Packing packing;
    bool writable = false;
    std::vector<std::byte> bytes;
  };
  struct WritableTexture {
    oracle::MemoryId memory;
    Copy plain;
    arrays::Texels texels;
    Texture texture;
  };

  void set(const std::string& name, ir::TypeId type, std::span<const Cell> cells) {
    const ir::Types& types = subject_.module.types;
    if (cells.empty()) return;
    if (!wrapper::holdsResource(types, type)) {
      const TypeLayout& layout = runner_.kernel_.typeOf(name).contents();
      const arrays::Packing packing = arrays::Packing::ofValue(layout);
      std::vector<std::byte> bytes(packing.stride());
      pack(&layout, packing, cells, bytes);
      arguments_.setBytes(name, bytes);
    } else if (types[type].kind == ir::Kind::Resource) {
      setResource(name, types[type], Address::of(cells[0]).memory);
    } else {
      for (uint32_t i = 0; i < types.partCount(type); ++i) {
        const ir::TypeId part = types.part(type, i);
        set(name + types.partName(type, i), part,
            cells.subspan(subject_.shapes.offset(type, i), subject_.shapes.size(part)));
      }
    }
  }

  void setResource(const std::string& name, const ir::Type& type, oracle::MemoryId memory) {
    const ir::Resource& how = type.resource;
    if (how.kind == ir::ResourceKind::Sampler || how.combined)
      arguments_.set(name, ombre::Sampler(runner_.device_, {.linear = false}));
    if (!memory) return;
    if (how.isBlock()) {
      set(name, type.element, state_.memories[memory].cells);
    } else if (how.kind == ir::ResourceKind::Texture && how.shape != ir::TextureShape::Buffer) {
      setTexture(name, memory);
    } else {
      upload(memory, runner_.kernel_.typeOf(name), type.resource.writable);
      arguments_.set(name, runner_.buffers_.at(memory));
    }
  }

  /// Its texels have the shader's own type, so that the device reads what the interpreter does.
  void setTexture(const std::string& name, oracle::MemoryId id) {
    TypeLayout layout = runner_.kernel_.typeOf(name);
    const std::string format = std::exchange(layout.format, {});
    const oracle::Memory& memory = state_.memories[id];
    Copy plain{arrays::Packing::ofValue(*layout.element)};
    std::vector<size_t> shape(memory.sides.rbegin(), memory.sides.rend());
    if (layout.element->count > 1) shape.push_back(layout.element->count);
    const arrays::Texels texels(layout, shape);
    if (layout.writable && !format.empty() && format != arrays::formatName(texels.description()))
      throw Error(Error::Kind::Unsupported, fmt::format("it uses a writable texture of the format {}", format));
    plain.bytes.resize(memory.cells.size() * arrays::sizeOf(layout.element->scalar));
    pack(nullptr, plain.packing, memory.cells, plain.bytes);
    const Texture texture(runner_.device_, texels.description(), texels.pack({layout.element->scalar, plain.bytes}));
    arguments_.set(name, texture);
    if (layout.writable) written_.push_back({id, std::move(plain), texels, texture});
  }

  const Copy& upload(oracle::MemoryId id, const TypeLayout& layout, bool writable) {
    const auto [found, isNew] = copies_.try_emplace(id, Copy{arrays::Packing::ofElements(layout)});
    Copy& copy = found->second;
    copy.writable |= writable;
    if (!isNew) return copy;
    const oracle::Cells& cells = state_.memories[id].cells;
    const size_t count = cells.size() / std::max<size_t>(copy.packing.places().size(), 1);
    copy.bytes.resize(std::max<size_t>(count * copy.packing.stride(), 4));
    const auto kept = runner_.buffers_.find(id);
    if (kept == runner_.buffers_.end() || kept->second.size() != copy.bytes.size())
      runner_.buffers_.insert_or_assign(id, Buffer::uninitialized(runner_.device_, copy.bytes.size()));
    pack(layout.element.get(), copy.packing, cells, copy.bytes);
    return copy;
  }

  uint64_t deviceAddress(Address at, const TypeLayout& pointer) {
    if (!at.memory) return 0;
    if (!pointer.element) throw Error(Error::Kind::Unsupported, "its inputs hold a pointer behind a pointer");
    const arrays::Packing& packing = upload(at.memory, pointer, true).packing;
    const size_t width = std::max<size_t>(packing.places().size(), 1);
    const uint64_t within = packing.places().empty() ? 0 : packing.places()[at.cell % width].offset;
    return runner_.buffers_.at(at.memory).address() + at.cell / width * packing.stride() + within;
  }

  void pack(const TypeLayout* element, const arrays::Packing& packing, std::span<const Cell> cells,
            std::span<std::byte> into) {
    std::vector<const TypeLayout*> pointers;
    if (element != nullptr) collectPointers(*element, pointers);
    size_t nextPointer = 0;
    eachPlace(packing, cells.size(), into.size(), [&](size_t cell, size_t offset, size_t size) {
      const uint64_t pattern =
          ir::isScalar(cells[cell].value.type)
              ? cells[cell].value.encode()
              : deviceAddress(Address::of(cells[cell]), *pointers.at(nextPointer++ % pointers.size()));
      std::memcpy(&into[offset], &pattern, size);
    });
  }

  static void unpack(const Copy& copy, oracle::Cells& cells) {
    eachPlace(copy.packing, cells.size(), copy.bytes.size(), [&](size_t cell, size_t offset, size_t size) {
      uint64_t pattern = 0;
      std::memcpy(&pattern, &copy.bytes[offset], size);
      if (ir::isScalar(cells[cell].value.type)) cells[cell].value = ir::Scalar::decode(cells[cell].value.type, pattern);
    });
  }

  static void eachPlace(const arrays::Packing& packing, size_t cells, size_t bytes, const auto& visit) {
    const std::vector<arrays::Packing::Place>& places = packing.places();
    for (size_t cell = 0; cell < cells && !places.empty(); ++cell) {
      const arrays::Packing::Place place = places[cell % places.size()];
      const size_t offset = cell / places.size() * packing.stride() + place.offset;
      const size_t size = arrays::sizeOnDevice(place.type);
      if (offset + size <= bytes) visit(cell, offset, size);
    }
  }

  Runner& runner_;
  const Subject& subject_;
  oracle::State& state_;
  Arguments arguments_;
  std::map<oracle::MemoryId, Copy> copies_;
  std::vector<WritableTexture> written_;
};

void Runner::run(oracle::State& state) { Transfer(*this, state).run(); }

}  // namespace ombre::gradcheck
