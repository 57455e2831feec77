#include "back/spirv/assembly.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "back/spirv/arithmetic.h"
#include "back/spirv/grammar.h"

namespace ombre::spirv {
namespace {

/// The kinds of operand that an instruction still expects.
class Expectation {
 public:
  explicit Expectation(std::string_view kinds) : kinds_(kinds) {}

  /// Empty if nothing more is expected.
  std::string next() {
    const std::string word = kinds_.substr(0, kinds_.find(' '));
    if (!word.ends_with('*')) kinds_.erase(0, word.size() + 1);
    return word.substr(0, word.find_first_of("?*"));
  }
  void insert(std::string_view kinds) { kinds_.insert(0, kinds); }
  bool isMet() const { return kinds_.empty() || kinds_.find_first_of("?*") < kinds_.find(' '); }

 private:
  std::string kinds_;
};

constexpr Word kFirstExtensionOpcode = 4096;
constexpr std::string_view kAnyOperands = "Any* ";
constexpr std::string_view kConstantOperand = "IdConstant ";  // The grammar calls it an id like any other.

/// Whether it declares what a ray-tracing stage hands to another. Every block shares one such variable of each type.
bool isRayData(const ir::AsmInstruction& it) {
  constexpr std::array kClasses{"RayPayloadKHR", "CallableDataKHR", "HitAttributeKHR", "HitObjectAttributeEXT",
                                "HitObjectAttributeNV"};
  return it.opcode == "OpVariable" && it.operands.size() == 3 && std::ranges::count(kClasses, it.operands[2].text) > 0;
}

bool isChosenAtRunTime(const AsmArgument& it) {
  return it.place && it.place->resources.dynamic && layout::isOpaque(*it.place->layout);
}

class Assembler {
  using Kind = ir::AsmOperand::Kind;

 public:
  Assembler(Code& code, Memory& memory, Variables& variables, std::span<const AsmArgument> arguments)
      : code_(code),
        writer_(code.writer()),
        types_(code.types()),
        memory_(memory),
        variables_(variables),
        arguments_(arguments) {}

  Word run(const ir::Assembly& assembly) {
    if (!assembly.refusal.empty()) throw Refusal({}, assembly.refusal);
    code_.requireStage(assembly.stages, fmt::format("`{}`", assembly.name));
    for (const ir::AsmInstruction& each : assembly.instructions) {
      loc_ = each.loc;
      const auto* own = std::ranges::find(kOwnInstructions, each.opcode, &OwnInstruction::name);
      if (own == std::end(kOwnInstructions)) {
        instruction(each);
      } else if (each.operands.size() == own->operands) {
        (this->*own->put)(each.operands);
      } else {
        refuse(fmt::format("`{}` takes {}", own->name, own->takes));
      }
    }
    for (const auto& [name, local] : locals_)
      if (!local.isDefined) throw Refusal(local.firstUse, fmt::format("no instruction defines `%{}`", name));
    return locals_[kResult].id;
  }

 private:
  struct Local {
    Word id = 0;
    bool isDefined = false;
    SourceLoc firstUse;
  };
  static constexpr const char* kResult = "";

  [[noreturn]] void refuse(std::string why) const { throw Refusal(loc_, std::move(why)); }

  Local& local(const ir::AsmOperand& operand) {
    if (operand.kind != Kind::Local && operand.kind != Kind::Result)
      refuse("an instruction's result must be `result` or a name such as `%x`");
    Local& it = locals_[operand.kind == Kind::Result ? kResult : operand.text];
    if (it.id == 0) it = {writer_.newId(), false, loc_};
    return it;
  }

  /// Names a value that already has an id.
  void alias(const ir::AsmOperand& operand, Word id) {
    if (locals_.contains(operand.text) && operand.kind == Kind::Local)
      refuse(fmt::format("`%{}` must be defined once, and before it is used", operand.text));
    local(operand) = {id, true};
  }

  const TypeLayout& texture(const ir::AsmOperand& operand) const {
    const std::optional<Place>& place = arguments_[operand.number].place;
    if (!place || place->layout == nullptr || place->layout->kind != TypeKind::Texture) refuse("this needs a texture");
    return *place->layout;
  }

  Word argument(const AsmArgument& it, spv::Op op) {
    if (!it.place) return it.value.value.id;
    const Place& place = *it.place;
    if (place.form != Place::Form::Bound || place.layout->size.bytes > 0) return memory_.address(place).id;
    const bool isHandle = types_.ir()[it.value.value.type].kind == ir::Kind::Resource;
    const bool wantsObject = isHandle && layout::isOpaque(*place.layout) && op != spv::OpImageTexelPointer;
    return wantsObject ? memory_.object(place) : memory_.descriptor(place);
  }

  /// The scalar, and how many of them, of a `$$T` or `__sampledType(T)`.
  std::pair<ir::TypeId, uint32_t> shape(const ir::AsmOperand& operand) const {
    const ir::TypeId scalar = operand.type ? types_.ir().scalarOf(operand.type) : ir::kVoid;
    if (!ir::isScalar(scalar)) refuse("this needs a scalar or vector type");
    if (operand.kind == Kind::SampledType) return {widened(scalar), 4};
    return {scalar, scalar == operand.type ? 1 : types_.ir()[operand.type].count};
  }

  Word type(const ir::AsmOperand& operand) {
    if (operand.kind == Kind::SampledType) return types_.vector(shape(operand).first, 4);
    if (operand.kind == Kind::ImageType) return types_.image(texture(operand));
    if (operand.kind == Kind::SampledImageType)
      return writer_.type(spv::OpTypeSampledImage, {types_.image(texture(operand))});
    const ir::Type& named = types_.ir()[operand.type];
    if (named.kind != ir::Kind::Resource || named.resource.kind == ir::ResourceKind::CooperativeMatrix)
      return types_.value(operand.type);
    for (const AsmArgument& each : arguments_)
      if (each.value.value.type == operand.type && each.place->layout != nullptr &&
          layout::isOpaque(*each.place->layout))
        return types_.handle(*each.place->layout);
    return types_.handle(*memory_.made(operand.type, 0).layout);
  }

  const Term& term(std::string_view kind, std::string_view name) {
    const Term* found = findTerm(fmt::format("{}{}", kind == "LiteralExtInstInteger" ? "GLSLstd450" : kind, name));
    if (found == nullptr && name.ends_with("Mask")) return term(kind, name.substr(0, name.size() - 4));
    if (found == nullptr) found = findTerm(name);
    if (found == nullptr) refuse(fmt::format("SPIR-V has nothing called `{}` that fits here", name));
    if (kind != "Capability") writer_.require(found->capability);
    return *found;
  }

  /// The value of `A|B`. What each takes follows in the order of their bits.
  Word enumerants(std::string_view names, std::string_view kind, Expectation& expected) {
    std::map<Word, std::string_view, std::greater<>> parts;
    for (size_t at = 0; at < names.size();) {
      const std::string_view name = names.substr(at, names.find('|', at) - at);
      at += name.size() + 1;
      if (Word bits = 0;
          std::from_chars(name.data(), name.data() + name.size(), bits).ptr == name.data() + name.size()) {
        parts.try_emplace(bits);
        continue;
      }
      const Term& it = term(kind, name);
      parts[it.value] = it.name.starts_with("ImageOperandsConstOffset") ? kConstantOperand : it.operands;
    }
    Word value = 0;
    for (const auto& [bits, operands] : parts) {
      value |= bits;
      if (!kind.starts_with("Literal")) expected.insert(operands);
    }
    return value;
  }

  Word operand(const ir::AsmOperand& it, std::string_view kind, spv::Op op, Expectation& expected) {
    const bool wantsId = kind.starts_with("Id");
    switch (it.kind) {
      case Kind::Literal:
        if (!wantsId) expected = Expectation(kAnyOperands);  // What follows a number is not checked.
        return wantsId ? types_.u32(it.number) : it.number;
      case Kind::Name:
        return wantsId ? types_.u32(enumerants(it.text, kind.substr(2), expected))
                       : enumerants(it.text, kind, expected);
      case Kind::Text: return writer_.string(it.text);
      case Kind::Local:
      case Kind::Result: return local(it).id;
      case Kind::Operand: {
        const AsmArgument& given = arguments_[it.number];
        if (kind == "IdConstant" && !given.isConstant)
          refuse(op < kFirstExtensionOpcode
                     ? "a texel's offset must be a constant; add one that varies to the coordinates"
                     : "the interpretations, sizes and layout of a matrix must be constants");
        if (wantsId || kind == "Any" || kind.starts_with("Pair")) return argument(given, op);
        if (!given.value.constant) refuse("SPIR-V needs a constant integer for this operand");
        return operand({.number = static_cast<Word>(*given.value.constant)}, kind, op, expected);
      }
      case Kind::Builtin:
        return variables_.builtIn(static_cast<spv::BuiltIn>(term("BuiltIn", it.text).value), types_.value(it.type));
      case Kind::Glsl450: return writer_.import(it.text.empty() ? "GLSL.std.450" : it.text);
      case Kind::DebugPrintf: return writer_.import("NonSemantic.DebugPrintf");
      default: return type(it);
    }
  }

  void instruction(const ir::AsmInstruction& it) {
    for (const Term& each : it.opcode.starts_with("Op") ? std::span<const Term>() : termsStartingWith("Op")) {
      const bool isInstruction = each.name.size() > 2 && std::isupper(each.name[2]) != 0;
      if (isInstruction && it.opcode == fmt::to_string(each.value))
        return instruction({std::string(each.name), it.operands, it.loc});
    }
    if (!it.opcode.starts_with("Op")) refuse(fmt::format("`{}` is not a SPIR-V instruction", it.opcode));
    const Term& definition = term("", it.opcode);
    const auto op = static_cast<spv::Op>(definition.value);
    const bool isShared = it.opcode.starts_with("OpType") || it.opcode.starts_with("OpConstant") || isRayData(it) ||
                          op == spv::OpString || op == spv::OpExtInstImport;
    Expectation expected(definition.operands);
    const ir::AsmOperand* result = nullptr;
    std::vector<Word> words;
    for (const ir::AsmOperand& each : it.operands) {
      const std::string kind = expected.next();
      if (kind.empty()) refuse(fmt::format("`{}` does not take this many operands", it.opcode));
      if (kind == "IdResult") {
        result = &each;
        if (!isShared) words.push_back(define(each));
      } else if (each.kind == Kind::Text && !kind.starts_with("Id")) {
        std::ranges::copy(literal(each.text), std::back_inserter(words));
      } else {
        words.push_back(operand(each, kind, op, expected));
      }
    }
    if (!expected.isMet()) refuse(fmt::format("`{}` needs more operands", it.opcode));
    isShared ? alias(*result, declare(op, it, words)) : put(op, it, words);
  }

  Word define(const ir::AsmOperand& operand) {
    Local& it = local(operand);
    if (std::exchange(it.isDefined, true)) refuse("this result is defined twice; give it another name");
    return it.id;
  }

  Word declare(spv::Op op, const ir::AsmInstruction& it, std::vector<Word>& words) {
    if (op == spv::OpVariable) return variables_.rayData(static_cast<spv::StorageClass>(words[1]), words[0]);
    if (op == spv::OpString) return writer_.string(it.operands[1].text);
    if (op == spv::OpExtInstImport) return writer_.import(it.operands[1].text);
    if (it.opcode.starts_with("OpType")) return writer_.type(op, words);
    const ir::TypeId type = it.operands[0].type;
    if (op == spv::OpConstant && ir::isScalar(type) && ir::bitWidth(type) == 64) words.resize(3);
    return writer_.constant(op, words[0], Words(words).subspan(1));
  }

  bool hasImageWithoutFormat() const {
    return std::ranges::any_of(arguments_, [](const AsmArgument& each) {
      const TypeLayout* type = each.place ? each.place->layout : nullptr;
      return type != nullptr && type->kind == TypeKind::Texture && type->writable &&
             (type->format.empty() || type->format == "unknown");
    });
  }

  void put(spv::Op op, const ir::AsmInstruction& it, Words words) {
    if (op == spv::OpImageRead && hasImageWithoutFormat())
      writer_.require(spv::CapabilityStorageImageReadWithoutFormat);
    if (op == spv::OpImageWrite && hasImageWithoutFormat())
      writer_.require(spv::CapabilityStorageImageWriteWithoutFormat);
    const ir::TypeId type = it.operands.empty() ? ir::TypeId() : it.operands[0].type;
    if (it.opcode.starts_with("OpAtomic") && (type == ir::kI64 || type == ir::kU64))
      writer_.require(spv::CapabilityInt64Atomics);
    if (op == spv::OpCapability) return writer_.require(static_cast<spv::Capability>(words[0]));
    if (op == spv::OpExtension) return writer_.require(it.operands[0].text);
    if (op == spv::OpLabel) return code_.label(words[0]);
    if (op == spv::OpName || op == spv::OpMemberName) return writer_[Section::Names].add(op, {}, words);
    if (it.opcode.find("Decorate") != std::string::npos) {
      if (!writer_[Section::Annotations].contains(op, words)) writer_[Section::Annotations].add(op, {}, words);
      return;
    }
    if (op == spv::OpVariable && words[2] == spv::StorageClassFunction) return code_.variables().add(op, {}, words);
    if (op == spv::OpVariable) variables_.use(words[1], static_cast<spv::StorageClass>(words[2]));
    if (op == spv::OpVariable || it.opcode.starts_with("OpSpecConstant"))
      return writer_[Section::Declarations].add(op, {}, words);
    if (op == spv::OpBeginInvocationInterlockEXT) code_.addMode({"PixelInterlockOrderedEXT"});
    if (op == spv::OpEntryPoint || it.opcode.starts_with("OpExecutionMode") || op == spv::OpFunction)
      refuse(fmt::format("`{}` is not supported in spirv_asm", it.opcode));
    code_.add(op, {}, words);
    if (op == spv::OpCopyObject || op == spv::OpImage || op == spv::OpSampledImage || op == spv::OpImageTexelPointer) {
      const auto chosen = std::ranges::find_if(arguments_, isChosenAtRunTime);
      if (chosen != arguments_.end()) memory_.markDynamic(words[1], *chosen->place);
    }
  }

  /// `__truncate To result From value` keeps the first components, and converts them.
  void truncate(const std::vector<ir::AsmOperand>& operands) {
    const auto [to, kept] = shape(operands[0]);
    const auto [from, count] = shape(operands[2]);
    if (kept > count) refuse("`__truncate` cannot make a vector longer");
    Expectation nothing("");
    const Word value = resized(code_, {operand(operands[3], "IdRef", spv::OpNop, nothing), from}, count, kept);
    alias(operands[1], convert(code_, {value, from}, to, kept));
  }

  const Place& localArray(const ir::AsmOperand& operand) const {
    const auto* place = operand.kind == Kind::Operand ? &arguments_[operand.number].place : nullptr;
    if (place == nullptr || !*place || (*place)->form != Place::Form::Variable ||
        types_.ir()[(*place)->type].kind != ir::Kind::Array)
      refuse("this needs the address of a local array");
    return **place;
  }

  /// `%v : %Type = __fromArray &array` makes any composite of an array's elements.
  void fromArray(const std::vector<ir::AsmOperand>& operands) {
    const Place& array = localArray(operands[2]);
    const ir::Type type = types_.ir()[array.type];
    std::vector<Word> words{local(operands[0]).id, define(operands[1])};
    for (uint32_t i = 0; i < type.count; ++i) words.push_back(memory_.load(elementOf(array, i), type.element));
    code_.add(spv::OpCompositeConstruct, {}, words);
  }

  /// `__toArray &array %v` takes one apart again.
  void toArray(const std::vector<ir::AsmOperand>& operands) {
    const Place& array = localArray(operands[0]);
    const ir::Type type = types_.ir()[array.type];
    for (uint32_t i = 0; i < type.count; ++i) {
      const Word part = code_.op(spv::OpCompositeExtract, type.element, {local(operands[1]).id, i});
      memory_.store(elementOf(array, i), part, type.element);
    }
  }

  Place elementOf(const Place& array, uint32_t i) { return memory_.access(array, {{types_.u32(i), ir::kU32}, i}); }

  /// `%p = __words $buffer` points to all of a buffer, or to what a pointer does, as an array.
  void words(const std::vector<ir::AsmOperand>& operands) {
    if (operands[1].kind != Kind::Operand) refuse("this needs a buffer or a pointer");
    const AsmArgument& given = arguments_[operands[1].number];
    const bool isBuffer = given.place && given.place->form == Place::Form::Bound;
    alias(operands[0], isBuffer ? memory_.address(memory_.view(memory_.contents(*given.place), ir::kU32)).id
                                : memory_.wordsAt(given.place ? memory_.pointer(*given.place) : given.value.value.id));
  }

  /// Those that are not SPIR-V's.
  struct OwnInstruction {
    std::string_view name;
    void (Assembler::*put)(const std::vector<ir::AsmOperand>&);
    size_t operands;
    std::string_view takes;
  };
  static constexpr OwnInstruction kOwnInstructions[] = {
      {"__truncate", &Assembler::truncate, 4, "a type, a result, the type of a value and that value"},
      {"__fromArray", &Assembler::fromArray, 3, "a type, a result and the address of an array"},
      {"__toArray", &Assembler::toArray, 2, "the address of an array and a value"},
      {"__words", &Assembler::words, 2, "a result, and a buffer or a pointer"},
  };

  Code& code_;
  Writer& writer_;
  TypeTable& types_;
  Memory& memory_;
  Variables& variables_;
  std::span<const AsmArgument> arguments_;
  std::map<std::string, Local> locals_;
  SourceLoc loc_;
};

}  // namespace

Word assemble(Code& code, Memory& memory, Variables& variables, const ir::Assembly& assembly,
              std::span<const AsmArgument> arguments) {
  return Assembler(code, memory, variables, arguments).run(assembly);
}

}  // namespace ombre::spirv
