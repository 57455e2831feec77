// Cooperative matrices, whose elements are shared out among the lanes of a subgroup as the device chooses.

#include "../resources.slangh"

typealias ICoopElement = __BuiltinArithmeticType;
typealias IFloatingPointCoopElement = __BuiltinFloatingPointType;

#define GIVE(Result, ...) spirv_asm { OpCapability CooperativeMatrixKHR; result : $$Result = __VA_ARGS__ }
#define ARITHMETIC(name, ofFloats, ofSigned, ofUnsigned)                      \
    This name(This other)                                                     \
    {                                                                         \
        if (__isFloat<T>()) return GIVE(This, ofFloats $this $other);         \
        if (__isSignedInt<T>()) return GIVE(This, ofSigned $this $other);     \
        return GIVE(This, ofUnsigned $this $other);                           \
    }
// `%element` points into a copy of the matrix, which is `%whole`.
#define AT_INDEX                                      \
    OpCapability CooperativeMatrixKHR;                \
    %toWhole = OpTypePointer Function $$This;         \
    %toElement = OpTypePointer Function $$T;          \
    %whole : %toWhole = OpVariable Function;          \
    OpStore %whole $this;                             \
    %element : %toElement = OpAccessChain %whole $index

// Every kind of memory, as its generic parameters, its parameters, and the place of its first element.
#define WRITABLE_MEMORY(EACH)                                                                           \
    EACH(, RWByteAddressBuffer buffer COMMA uint element, buffer.__at<T>(element * sizeof(T)))          \
    EACH(COMMA L : IBufferDataLayout, RWStructuredBuffer<T COMMA L> buffer COMMA uint element, buffer[element]) \
    EACH(, T* buffer COMMA uint element, buffer[element])                                               \
    EACH(COMMA U COMMA int count, __ref U data[count] COMMA uint element, data[element])                \
    EACH(COMMA U, Ptr<U COMMA Access.ReadWrite COMMA AddressSpace.GroupShared> data, *data)
#define ANY_MEMORY(EACH)                                                                                \
    WRITABLE_MEMORY(EACH)                                                                               \
    EACH(, ByteAddressBuffer buffer COMMA uint element, buffer.__at<T>(element * sizeof(T)))            \
    EACH(COMMA L : IBufferDataLayout, StructuredBuffer<T COMMA L> buffer COMMA uint element, buffer[element])
#define COMMA ,
#define LAYOUT let matrixLayout : CoopMatMatrixLayout
#define SHAPE let S : MemoryScope, int M, int N, let R : linalg.CoopMatMatrixUse

namespace linalg
{
enum CoopMatMatrixUse { MatrixA, MatrixB, MatrixAccumulator }
enum CoopMatMatrixLayout { RowMajor, ColumnMajor }

[__resource(COOPERATIVE_MATRIX, 0, 0, 0, 0, 0, 0, int(S), int(R))]
struct CoopMat<T : ICoopElement, SHAPE> : IArray<T>, IArithmetic
{
    __init() { fill(T(0)); }
    __init(T value) { fill(value); }
    [OverloadRank(-1)] __init(int value) { fill(T(value)); }
    __init<U : ICoopElement, let use : CoopMatMatrixUse>(CoopMat<U, S, M, N, use> other) { copyFrom(other); }

    [mutating] void fill(T value) { this = GIVE(This, OpCompositeConstruct $value); }
    [mutating] void clear() { fill(T(0)); }
    [mutating] void copyFrom<U : ICoopElement, let use : CoopMatMatrixUse>(CoopMat<U, S, M, N, use> other)
    {
        let converted = other.__converted<T>();
        if (use == R) this = GIVE(This, OpCopyObject $converted);
        else this = GIVE(This, OpCooperativeMatrixConvertNV $converted);
    }
    CoopMat<U, S, M, N, R> __converted<U : ICoopElement>()
    {
        typealias To = CoopMat<U, S, M, N, R>;
        if (T is U) return GIVE(To, OpCopyObject $this);
        if (__isFloat<T>())
        {
            if (__isFloat<U>()) return GIVE(To, OpFConvert $this);
            if (__isSignedInt<U>()) return GIVE(To, OpConvertFToS $this);
            return GIVE(To, OpConvertFToU $this);
        }
        if (__isFloat<U>())
        {
            if (__isSignedInt<T>()) return GIVE(To, OpConvertSToF $this);
            return GIVE(To, OpConvertUToF $this);
        }
        if (sizeof(T) == sizeof(U)) return GIVE(To, OpBitcast $this);
        if (__isSignedInt<T>()) return GIVE(To, OpSConvert $this);
        if (!__isSignedInt<U>()) return GIVE(To, OpUConvert $this);
        // OpUConvert gives only unsigned integers.
        To each;
        for (int i = 0; i < getCount(); i++) each[i] = U(this[i]);
        return each;
    }

    static int GetRowCount() { return M; }
    static int GetColumnCount() { return N; }
    /// How many elements this lane has.
    [__readNone] static uint GetLength() { return GIVE(uint, OpCooperativeMatrixLengthKHR $$This); }
    int getCount() { return int(GetLength()); }
    __subscript(int index) -> T
    {
        get { return spirv_asm { AT_INDEX; result : $$T = OpLoad %element }; }
        set { this = spirv_asm { AT_INDEX; OpStore %element $newValue; result : $$This = OpLoad %whole }; }
    }

    ARITHMETIC(add, OpFAdd, OpIAdd, OpIAdd)
    ARITHMETIC(sub, OpFSub, OpISub, OpISub)
    ARITHMETIC(mul, OpFMul, OpIMul, OpIMul)
    ARITHMETIC(div, OpFDiv, OpSDiv, OpUDiv)
    This mod(This other)
    {
        var rest = this;
        for (int i = 0; i < getCount(); i++) rest[i] = this[i] % other[i];
        return rest;
    }
    This neg()
    {
        if (__isFloat<T>()) return GIVE(This, OpFNegate $this);
        return GIVE(This, OpSNegate $this);
    }
    /// By the first of this lane's elements that differ.
    int __order(This other)
    {
        for (int i = 0; i < getCount(); i++)
            if (this[i] != other[i]) return this[i] < other[i] ? -1 : 1;
        return 0;
    }
    bool equals(This other) { return __order(other) == 0; }
    bool lessThan(This other) { return __order(other) < 0; }
    bool lessThanOrEquals(This other) { return __order(other) <= 0; }

    CoopMat<T, S, N, M, CoopMatMatrixUse.MatrixB> Transpose()
    {
        typealias Transposed = CoopMat<T, S, N, M, CoopMatMatrixUse.MatrixB>;
        return GIVE(Transposed, OpCooperativeMatrixTransposeNV $this);
    }

    // A stride counts elements of the memory's own type.
    static This __load<U>(__constref U first, int order, uint stride)
    {
        return GIVE(This, OpCooperativeMatrixLoadKHR &first $order $stride Aligned | NonPrivatePointer 16);
    }
    void __store<U>(__ref U first, int order, uint stride)
    {
        spirv_asm { OpCooperativeMatrixStoreKHR &first $this $order $stride Aligned | NonPrivatePointer 16 };
    }
#define LOAD(generics, parameters, first) \
    static This Load<LAYOUT generics>(parameters, uint stride) { return __load(first, int(matrixLayout), stride); }
#define STORE(generics, parameters, first) \
    void Store<LAYOUT generics>(parameters, uint stride) { __store(first, int(matrixLayout), stride); }
    ANY_MEMORY(LOAD)
    WRITABLE_MEMORY(STORE)

    static This LoadCoherent<LAYOUT>(T* buffer, uint element, uint stride, MemoryScope scope)
    {
        return GIVE(This, OpCooperativeMatrixLoadKHR &(buffer[element]) $(int(matrixLayout)) $stride
                          Aligned | MakePointerVisible | NonPrivatePointer 16 $(int(MemoryScope.QueueFamily)));
    }
    void StoreCoherent<LAYOUT>(T* buffer, uint element, uint stride, MemoryScope scope)
    {
        spirv_asm
        {
            OpCooperativeMatrixStoreKHR &(buffer[element]) $this $(int(matrixLayout)) $stride
                                        Aligned | MakePointerAvailable | NonPrivatePointer 16 $(int(MemoryScope.QueueFamily))
        };
    }
}

#define FREE_LOAD(generics, parameters, first)                                                          \
    CoopMat<T, S, M, N, R> coopMatLoad<T : ICoopElement, SHAPE, LAYOUT generics>(parameters, uint stride) \
    {                                                                                                   \
        return CoopMat<T, S, M, N, R>.__load(first, int(matrixLayout), stride);                         \
    }
ANY_MEMORY(FREE_LOAD)
CoopMat<T, S, M, N, R> coopMatLoadCoherent<T : ICoopElement, SHAPE, LAYOUT>(T* buffer, uint element, uint stride,
                                                                           MemoryScope scope)
{
    return CoopMat<T, S, M, N, R>.LoadCoherent<matrixLayout>(buffer, element, stride, scope);
}

CoopMat<T, S, M, N, CoopMatMatrixUse.MatrixAccumulator>
coopMatMulAdd<T : ICoopElement, bool saturates, A : ICoopElement, B : ICoopElement, C : ICoopElement,
              let S : MemoryScope, int M, int K, int N>(CoopMat<A, S, M, K, CoopMatMatrixUse.MatrixA> a,
                                                        CoopMat<B, S, K, N, CoopMatMatrixUse.MatrixB> b,
                                                        CoopMat<C, S, M, N, CoopMatMatrixUse.MatrixAccumulator> c)
{
    typealias Sum = CoopMat<T, S, M, N, CoopMatMatrixUse.MatrixAccumulator>;
    // SPIR-V's cooperative matrix operands.
    let how = int(__isSignedInt<A>()) | int(__isSignedInt<B>()) << 1 | int(__isSignedInt<C>()) << 2 |
              int(__isSignedInt<T>()) << 3 | int(saturates) << 4;
    return GIVE(Sum, OpCooperativeMatrixMulAddKHR $a $b $c $how);
}
}

#define MATRIX linalg.CoopMat<T, S, M, N, R>
MATRIX operator*<T : ICoopElement, SHAPE>(MATRIX a, T factor)
{
    typealias Scaled = MATRIX;
    return GIVE(Scaled, OpMatrixTimesScalar $a $factor);
}
MATRIX operator*<T : ICoopElement, SHAPE>(T factor, MATRIX a) { return a * factor; }
