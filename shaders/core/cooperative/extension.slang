// The products as the instructions of SPV_NV_cooperative_vector.

#include "../bounds.slangh"

/// Whether the module may use the extension.
bool __hasCooperativeVectors()
{
    __target_switch
    {
    case spvCooperativeVectorNV: return true;
    default: return false;
    }
}

/// Its VkComponentTypeKHR.
int __codeOf(CoopVecComponentType type)
{
    switch (type)
    {
    case CoopVecComponentType.SignedInt8Packed: return 1000491000;
    case CoopVecComponentType.UnsignedInt8Packed: return 1000491001;
    case CoopVecComponentType.FloatE4M3: return 1000491002;
    case CoopVecComponentType.FloatE5M2: return 1000491003;
    default: return int(type) - (type < CoopVecComponentType.UnsignedInt8 ? 2 : 3);
    }
}

#define VECTOR_OF(name, Part, count)                         \
    %name##Type = OpTypeCooperativeVectorNV $$Part $count;   \
    %name : %name##Type = __fromArray &name
#define PRODUCT(Instruction, ...)                                                                                    \
    spirv_asm                                                                                                        \
    {                                                                                                                \
        OpCapability CooperativeVectorNV;                                                                            \
        VECTOR_OF(terms, U, K);                                                                                      \
        %Sums = OpTypeCooperativeVectorNV $$T $M;                                                                    \
        %matrix = __words $matrix;                                                                                   \
        %bias = __words $bias;                                                                                       \
        %sums : %Sums = Instruction %terms $termCode %matrix $offset $matrixCode __VA_ARGS__ $M $columns $layout     \
            $transposed $stride $signs;                                                                              \
        __toArray &sums %sums                                                                                        \
    }

[__NoSideEffect] CoopVec<T, M> __productByDriver<NUMBER, let M : int, let K : int, U : __BuiltinArithmeticType, Matrix : __IWeights, Bias : __IWeights>(
    CoopVec<U, K> input, CoopVecComponentType inputType, int columns, __Matrix<Matrix> weights, __Bias<Bias> biases)
{
    U terms[K] = input.__values;
    T sums[M];
    let matrix = weights.memory;
    let bias = biases.memory;
    let offset = weights.offset;
    let biasOffset = biases.offset;
    let stride = weights.stride;
    let termCode = __codeOf(inputType);
    let matrixCode = __codeOf(weights.type);
    let biasCode = __codeOf(biases.type);
    let layout = int(weights.layout);
    let transposed = weights.transposed;
    let signs = (__isSignedInt<U>() ? 2 : 0) | (__isSignedInt<T>() ? 8 : 0);
    if (biases.isGiven)
        PRODUCT(OpCooperativeVectorMatrixMulAddNV, %bias $biasOffset $biasCode);
    else
        PRODUCT(OpCooperativeVectorMatrixMulNV);
    CoopVec<T, M> result;
    result.__values = sums;
    return result;
}

void __outerProductByDriver<NUMBER, let M : int, let N : int, Bytes : __IWeights>(CoopVec<T, M> a, CoopVec<T, N> b, __Matrix<Bytes> sums)
{
    T rows[M] = a.__values;
    T columns[N] = b.__values;
    let matrix = sums.memory;
    let offset = sums.offset;
    let stride = sums.stride;
    let layout = int(sums.layout);
    let code = __codeOf(sums.type);
    spirv_asm
    {
        OpCapability CooperativeVectorNV;
        OpCapability CooperativeVectorTrainingNV;
        VECTOR_OF(rows, T, M);
        VECTOR_OF(columns, T, N);
        %matrix = __words $matrix;
        OpCooperativeVectorOuterProductAccumulateNV %matrix $offset %rows %columns $layout $code $stride
    };
}

void __sumByDriver<NUMBER, let N : int, Bytes>(CoopVec<T, N> vector, Bytes sums, int offset)
{
    T terms[N] = vector.__values;
    spirv_asm
    {
        OpCapability CooperativeVectorNV;
        OpCapability CooperativeVectorTrainingNV;
        VECTOR_OF(terms, T, N);
        %sums = __words $sums;
        OpCooperativeVectorReduceSumAccumulateNV %sums $offset %terms
    };
}
