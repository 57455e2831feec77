#pragma once

#include <functional>

#include "back/spirv/memory.h"

namespace ombre::spirv {

/// Reads and writes the inputs and outputs of one entry point. An address in them becomes code only where it is used,
/// since the variable that it leads to is known only from its last field.
class Varyings {
 public:
  /// Gives the index that a value of the body stands for.
  using IndexOf = std::function<Index(ir::Value)>;

  Varyings(Code& code, Variables& variables, const ir::Module& module, const Interface& interface,
           const CompileOptions& options, const ir::Body& body, IndexOf indexOf);

  /// Whether an address or a handle leads into an input or an output.
  bool holds(ir::Value address) const;
  Word load(ir::Value address);
  void store(ir::Value address, Word value);
  /// Op::InputAt.
  Word inputAt(ir::Value value);

 private:
  /// A leaf, and the indices that lead into it.
  struct Path {
    const ir::Varying* varying = nullptr;
    const layout::VaryingPart* leaf = nullptr;
    std::vector<ir::Value> elements;  // Of the arrays around it.
    std::vector<ir::Value> within;    // Its row and its component.
  };
  /// A vector or scalar of a leaf's variable.
  struct Stored {
    Word address = 0;
    ir::TypeId scalar;
    uint32_t count = 1;
  };

  Path pathTo(ir::Value address) const;
  /// The input that a scalar was loaded from.
  Path sourceOf(ir::Value scalar) const;
  Stored shapeOf(const layout::VaryingPart& leaf) const;
  bool isPerVertex(const layout::VaryingPart& leaf) const;
  Word variableOf(const Path& path);
  void decorate(Word variable, const Path& path, ir::TypeId scalar);
  Word chainIndex(ir::Value index);
  /// `within` follows the order of the variable, where a column-major matrix has its column first.
  Stored locate(const Path& path, Words within, Word vertex = 0);
  /// The path's own row and component, in the order of the variable.
  std::vector<Word> indicesWithin(const Path& path);
  Word read(const Path& path, Words within);
  /// Applies the options that change positions, to a whole one.
  Word adjustPosition(const Path& path, Word position);

  Code& code_;
  TypeTable& types_;
  Variables& variables_;
  const ir::Module& module_;
  const Interface& interface_;
  const CompileOptions& options_;
  const ir::Body& body_;
  IndexOf indexOf_;
  std::map<const layout::VaryingPart*, Word> declared_;
  std::set<const layout::VaryingPart*> readAtVertices_;
};

}  // namespace ombre::spirv
