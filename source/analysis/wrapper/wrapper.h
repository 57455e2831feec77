#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/source_builder.h"

namespace ombre::wrapper {

enum class Mode : uint8_t { Primal, Forward, Backward, ValueAndBackward };

/// Of the buffer that holds the records of arguments.
constexpr const char* kArgumentsName = "__arguments";

struct WrapperOptions {
  ir::FunctionId initialiser;  // Of the module's Static globals.
  std::array<uint32_t, 3> groupSize{1, 1, 1};
};

/// Kernels that call one function, once in each thread, and need no code from the user.
///
/// Four structured buffers in scalar layout hold a record for each thread, with a field for each parameter that has
/// something to put there and then one called `result`. A buffer whose records would be empty is left out.
///
///   binding  buffer                 Primal   Forward   Backward
///   100      __arguments            read     read      read
///   101      __resultDerivatives             written   read
///   102      __argumentDerivatives           read      written
///   103      __results              written  written   its `result` is written by ValueAndBackward
///
/// Resources cannot lie in a record. Each one within the arguments is a global of its own, which all threads share.
class Wrapper {
 public:
  struct Record {
    ir::TypeId type;
    ir::GlobalId buffer;
  };
  /// A global that stands for a part of an argument.
  struct StandIn {
    std::string path;  // Such as `layer.weights`.
    ir::GlobalId global;
  };

  /// Adds to the module. Throws Refusal for a signature that cannot be passed this way.
  Wrapper(ir::Module& module, ir::FunctionId function, const WrapperOptions& options);

  /// The addresses of one record of each kind, in any space. One that is empty or that the mode does not use needs
  /// none.
  struct Addresses {
    ir::Value arguments;
    ir::Value results;
    ir::Value argumentDerivatives;
    ir::Value resultDerivatives;
  };

  ir::EntryPoint addKernel(Mode mode) const { return addKernelTo(module_, mode); }
  /// Likewise, to a copy of the module.
  ir::EntryPoint addKernelTo(ir::Module& module, Mode mode) const;
  /// Appends the call alone, for a kernel that keeps its records some other way.
  void call(ir::SourceBuilder& builder, Mode mode, const Addresses& records) const;

  // The first two are differentiable structs, and the next two their differentials.
  Record arguments;
  Record results;
  Record argumentDerivatives;
  Record resultDerivatives;
  std::vector<StandIn> resources;  // In the order of the arguments' leaves.

 private:
  friend class WrapperKernel;

  /// Which field of each record a parameter has.
  struct Fields {
    std::optional<uint32_t> argument;
    std::optional<uint32_t> companion;  // Among the arguments: the differential of a differentiable pointer.
    std::optional<uint32_t> argumentDerivative;
    std::optional<uint32_t> result;
    std::optional<uint32_t> resultDerivative;
  };

  Fields place(const ir::Parameter& parameter);
  std::optional<uint32_t> addField(const Record& record, const std::string& name, ir::TypeId type);
  std::optional<uint32_t> addDerivative(const Record& record, std::optional<uint32_t> primal,
                                        const ir::Parameter& parameter);
  ir::TypeId plainPart(ir::TypeId type);
  void addResources(const std::string& path, ir::TypeId type);

  ir::Module& module_;
  ir::FunctionId function_;
  WrapperOptions options_;
  std::vector<ir::Parameter> parameters_;  // The function's, and then its result as an Out.
  std::vector<Fields> fields_;

  std::map<ir::TypeId, ir::TypeId> plainParts_;
};

bool holdsResource(const ir::Types& types, ir::TypeId type);

/// Adds a structured buffer in scalar layout to the module's parameters.
ir::GlobalId addBuffer(ir::Module& module, std::string name, ir::TypeId element, bool writable = true);
/// The address of one of its elements.
ir::Value elementOf(ir::SourceBuilder& builder, ir::GlobalId buffer, ir::Value index);

}  // namespace ombre::wrapper
