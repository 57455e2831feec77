#include "ir/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "ir/scalar.h"
#include "ir/spelling.h"

namespace ombre::ir {
namespace {

constexpr int kExcerptLines = 14;

std::string_view word(const auto& words, auto enumerator) { return words.at(static_cast<size_t>(enumerator)); }

std::string inQuotes(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') out += '\\';
    out += c == '\n' ? 'n' : c;
  }
  return out + '"';
}

std::string spelled(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, spelling::isWordCharacter) ? name : inQuotes(name);
}

/// Gives each thing a name that no other has: a second `x` is `x'1`.
class Names {
 public:
  std::string fresh(const std::string& wanted) {
    const int earlier = uses_[wanted]++;
    return spelled(wanted) + (earlier == 0 ? "" : fmt::format("'{}", earlier));
  }

 private:
  std::unordered_map<std::string, int> uses_;
};

class Printer {
 public:
  explicit Printer(const Module& module, Value marked = {}) : module_(module), types_(module.types), marked_(marked) {
    Names structs;
    for (TypeId id(0); id.index < types_.size(); ++id.index)
      if (types_[id].kind == Kind::Struct) structs_.emplace_back(id, "$" + structs.fresh(types_.structOf(id).name));
    Names symbols;
    for (const Function& each : module.functions) functions_.push_back("@" + symbols.fresh(each.name));
    for (const Global& each : module.globals) globals_.push_back("@" + symbols.fresh(each.name));
  }

  std::string wholeModule() {
    for (const auto& [id, name] : structs_) structure(types_.structOf(id), name);
    for (GlobalId id(0); id.index < globals_.size(); ++id.index) global(id);
    for (FunctionId id(0); id.index < functions_.size(); ++id.index) function(id);
    for (const EntryPoint& entry : module_.entryPoints) {
      const auto [x, y, z] = entry.groupSize;
      write("entry {} {} {} {}\n", functions_.at(entry.function.index), x, y, z);
    }
    return out_;
  }

  std::string oneBody(const Body& body) {
    begin(body);
    block(body.entry);
    return out_.substr(1) + "\n";
  }

  std::string excerpt(const Body& body) {
    const std::string text = oneBody(body);
    size_t start = markedLineEnd_ - 1;
    for (int lines = 0; start > 0 && lines < kExcerptLines; --start) lines += text[start - 1] == '\n' ? 1 : 0;
    return text.substr(start, markedLineEnd_ - 1 - start) + "    <-- here\n";
  }

  std::string type(TypeId id) const {
    if (id.index >= types_.size()) return "?";
    const Type& it = types_[id];
    switch (it.kind) {
      case Kind::Vector: return fmt::format("{}x{}", type(it.element), it.count);
      case Kind::Matrix: return fmt::format("{}x{}x{}", type(types_.scalarOf(id)), it.count, types_[it.element].count);
      case Kind::Array: return fmt::format("[{}; {}]", type(it.element), it.count);
      case Kind::Struct: return structs_[it.count].second;
      case Kind::Ref:
        if (it.resource.packing == Packing::Default)
          return fmt::format("&{} {}", word(spelling::kSpaces, it.space), type(it.element));
        return fmt::format("&{} {} {}", word(spelling::kSpaces, it.space),
                           word(spelling::kPackings, it.resource.packing), type(it.element));
      case Kind::Resource: return resource(it.resource, it.element ? it.element : kVoid);
      default: return std::string(word(spelling::kScalars, it.kind));
    }
  }

 private:
  template <class... Arguments>
  void write(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(out_), format, std::forward<Arguments>(arguments)...);
  }

  std::string resource(const Resource& how, TypeId element) const {
    std::string text = fmt::format("{}<{}", word(spelling::kResources, how.kind), type(element));
    const auto add = [&](bool present, std::string_view flag) { text += present ? fmt::format(", {}", flag) : ""; };
    add(how.writable, "rw");
    add(how.packing != Packing::Default, word(spelling::kPackings, how.packing));
    add(how.shape != TextureShape::Dim2, word(spelling::kShapes, how.shape));
    add(how.arrayed, "arrayed");
    add(how.multisampled, "multisampled");
    add(how.combined, "combined");
    add(how.format != 0, fmt::format("format {}", how.format));
    return text + ">";
  }

  std::string constant(Scalar scalar) const {
    if (!isScalar(scalar.type)) return "zero:" + type(scalar.type);
    if (scalar.type == kBool) return scalar.bits != 0 ? "true" : "false";
    if (scalar.type == kU32) return fmt::format("{}u", scalar.bits);
    std::string text = isSigned(scalar.type) ? std::to_string(scalar.asSigned()) : std::to_string(scalar.bits);
    if (isFloat(scalar.type)) {
      const double value = scalar.asFloat();
      text = scalar.type == kF32 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
      if (text.find_first_of(".en") == std::string::npos) text += ".0";
    }
    return scalar.type == kI32 || scalar.type == kF32 ? text : text + ":" + type(scalar.type);
  }

  void structure(const Struct& it, const std::string& name) {
    write("struct {}{}", name, it.pointerLike ? " pointer_like" : "");
    if (it.differential) write(" differential {}", type(it.differential));
    write(" {{");
    for (const Field& field : it.fields) {
      write("{} {}: {}", &field == it.fields.data() ? "" : ",", spelled(field.name), type(field.type));
      if (field.derivative) write(" -> {}", *field.derivative);
    }
    write(" }}\n");
  }

  void global(GlobalId id) {
    const Global& it = module_.globals[id];
    write("global {} {}: {}", word(spelling::kGlobals, it.kind), globals_[id.index], type(it.type));
    if (it.kind == GlobalKind::SpecConstant) write(" = {}", constant({it.type, it.initial}));
    write("\n");
  }

  void function(FunctionId id) {
    const Function& it = module_[id];
    begin(it.body);
    write("fn {}(", functions_[id.index]);
    for (size_t i = 0; i < it.parameters.size(); ++i) {
      const Parameter& each = it.parameters[i];
      const std::string name = "%" + localNames_.fresh(each.name);
      if (it.body.entry && i < it.body[it.body.entry].params.size()) values_[it.body[it.body.entry].params[i]] = name;
      if (i > 0) write(", ");
      if (each.passing != Passing::In) write("{} ", word(spelling::kPassings, each.passing));
      write("{}{}: {}", each.differentiable ? "diff " : "", name, type(each.type));
    }
    write(")");
    if (it.result != kVoid) write(" -> {}{}", it.differentiableResult ? "diff " : "", type(it.result));
    if (it.differentiability == Differentiability::Body) write(" differentiable");
    if (it.differentiability == Differentiability::Inlined) write(" inlined");
    if (it.differentiability == Differentiability::Constant) write(" constant");
    if (it.forwardRule) write(" forward {}", functions_.at(it.forwardRule.index));
    if (it.backwardRule) write(" backward {}", functions_.at(it.backwardRule.index));
    if (it.primalSubstitute) write(" substitute {}", functions_.at(it.primalSubstitute.index));
    if (it.body.entry) statements(it.body[it.body.entry]);
    write("\n");
  }

  void begin(const Body& body) {
    body_ = &body;
    values_.clear();
    scopes_.clear();
    localNames_ = {};
    unnamed_ = 0;
  }

  std::string value(Value it) {
    if (it.index >= body_->insts.size()) return "?";
    const Inst& inst = (*body_)[it];
    if (inst.op == Op::Const) return constant({inst.type, inst.imm});
    if (inst.op == Op::Poison) return "poison";
    if (inst.op == Op::Global) return globals_.at(inst.imm);
    std::string& name = values_[it];
    if (!name.empty()) return name;
    const bool named = inst.op == Op::Var && inst.imm < module_.variables.size();
    name = "%" + (named ? localNames_.fresh(module_.variables[VariableId(inst.imm)].name) : std::to_string(unnamed_++));
    return name;
  }

  void list(Values values) {
    for (const Value& each : values) write("{} {}", &each == values.data() ? "" : ",", value(each));
  }

  void definition(Value it, bool first) { write("{}{}: {}", first ? "" : ", ", value(it), type(body_->type(it))); }

  void block(BlockId id) {
    const Block& it = (*body_)[id];
    if (!it.params.empty()) {
      write(" (");
      for (const Value param : it.params) definition(param, param == it.params[0]);
      write(")");
    }
    statements(it);
  }

  void statements(const Block& it) {
    write(" {{");
    indent_ += 2;
    for (const Value each : it.insts) instruction(each);
    if (!it.yields.empty()) {
      write("\n{:{}}yield", "", indent_);
      list(it.yields);
    }
    indent_ -= 2;
    write("\n{:{}}}}", "", indent_);
  }

  void instruction(Value it) {
    const Inst& inst = (*body_)[it];
    write("\n{:{}}", "", indent_);
    const size_t results = body_->resultCount(it);
    for (size_t i = 0; i < results; ++i) definition(Body::result(it, i), i == 0);
    if (inst.type != kVoid) definition(it, true);
    write("{}{}{}", results > 0 || inst.type != kVoid ? " = " : "", inst.precise ? "precise " : "", info(inst.op).text);
    immediate(inst);
    list(body_->operands(it));
    if (it == marked_) markedLineEnd_ = out_.size();
    if (inst.blocks[0]) block(inst.blocks[0]);
    if (inst.blocks[1] && (results > 0 || !body_->block(it, 1).insts.empty())) {
      write(" else");
      block(inst.blocks[1]);
    }
  }

  void immediate(const Inst& inst) {
    switch (inst.op) {
      case Op::Var: return;
      case Op::Scope:
      case Op::Exit: {
        const uint64_t target = inst.op == Op::Scope ? inst.blocks[0].index : inst.imm;
        return write(" ^{}", scopes_.try_emplace(target, scopes_.size()).first->second);
      }
      case Op::Call:
      case Op::CallForward:
      case Op::CallBackward: {
        const uint32_t callee = FunctionId(inst.imm).index;
        return write("{} {}",
                     (inst.imm & kGivesValue) != 0 ? " with_value"
                     : (inst.imm & kRunsBody) != 0 ? " with_body"
                                                   : "",
                     callee < functions_.size() ? functions_[callee] : "?");
      }
      case Op::Print: return write(" {}", inQuotes(module_.strings.at(inst.imm)));
      case Op::Loop: {
        const LoopHints hints = LoopHints::unpack(inst.imm);
        if (hints.unroll != Unroll::Auto) write(" {}", word(spelling::kUnrolls, hints.unroll));
        if (hints.maxIters != 0) write(" max_iters {}", hints.maxIters);
        return;
      }
      default:
        if (inst.imm != 0) write(" #{}", inst.imm);
    }
  }

  const Module& module_;
  const Types& types_;
  std::vector<std::pair<TypeId, std::string>> structs_;
  std::vector<std::string> functions_;
  std::vector<std::string> globals_;
  std::string out_;
  int indent_ = 0;
  Value marked_;
  size_t markedLineEnd_ = 1;

  const Body* body_ = nullptr;
  std::unordered_map<Value, std::string> values_;
  std::unordered_map<uint64_t, size_t> scopes_;
  Names localNames_;
  int unnamed_ = 0;
};

}  // namespace

std::string print(const Module& module) { return Printer(module).wholeModule(); }
std::string print(const Module& module, const Body& body) { return Printer(module).oneBody(body); }
std::string print(const Module& module, TypeId type) { return Printer(module).type(type); }
std::string printExcerpt(const Module& module, const Body& body, Value marked) {
  return Printer(module, marked).excerpt(body);
}

}  // namespace ombre::ir
