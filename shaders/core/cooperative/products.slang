// The products of cooperative vectors and matrices in memory.

#include "../bounds.slangh"

enum CoopVecMatrixLayout { RowMajor, ColumnMajor, InferencingOptimal, TrainingOptimal }

/// In plain code the optimal layouts are rows without gaps.
struct __Matrix<Memory : __IWeights>
{
    Memory memory;
    uint offset;
    CoopVecComponentType type;
    CoopVecMatrixLayout layout;
    bool transposed;
    uint stride;

    bool isOptimal() { return layout >= CoopVecMatrixLayout.InferencingOptimal; }

    uint at(uint row, uint column, uint rows, uint columns)
    {
        let size = __sizeOfComponent(type);
        let byColumns = (layout == CoopVecMatrixLayout.ColumnMajor) != transposed;
        let step = isOptimal() ? (byColumns ? rows : columns) * size : stride;
        return offset + (byColumns ? column * step + row * size : row * step + column * size);
    }
}

struct __Bias<Memory : __IWeights>
{
    Memory memory;
    uint offset;
    CoopVecComponentType type;
    bool isGiven;
}

/// Component `k` of a product's input, as the given type would hold it. Rounding leaves its derivative as it is.
[Differentiable] T __interpreted<NUMBER, U : __BuiltinArithmeticType, let K : int>(CoopVec<U, K> input, int k,
                                                                                  CoopVecComponentType type)
{
    if (type == CoopVecComponentType.SignedInt8Packed) return T(int(uint(input[k / 4]) << (24 - k % 4 * 8)) >> 24);
    if (type == CoopVecComponentType.UnsignedInt8Packed) return T(uint(input[k / 4]) >> (k % 4 * 8) & 0xff);
    let value = input[k];
    let constant = float(detach(value));
    switch (type)
    {
    case CoopVecComponentType.FloatE4M3: return T(value) + T(float(FloatE4M3(clamp(constant, -448, 448))) - constant);
    case CoopVecComponentType.FloatE5M2: return T(value) + T(float(FloatE5M2(clamp(constant, -57344, 57344))) - constant);
    case CoopVecComponentType.Float16: return T(half(value));
    case CoopVecComponentType.SignedInt8: return T(int(round(clamp(constant, -128, 127))));
    case CoopVecComponentType.UnsignedInt8: return T(int(round(clamp(constant, 0, 255))));
    default: return T(value);
    }
}

#define GENERICS NUMBER, let M : int, let K : int, U : __BuiltinArithmeticType

#define SIGNATURE(name)                                                          \
    CoopVec<T, M> name<GENERICS, Matrix : __IWeights, Bias : __IWeights>(        \
        CoopVec<U, K> input, CoopVecComponentType inputType, int columns, __Matrix<Matrix> matrix, __Bias<Bias> bias)
#define CALL(name) name<T, M>(input, inputType, columns, matrix, bias)

[Differentiable] SIGNATURE(__plainProduct)
{
    CoopVec<T, M> result;
    for (int row = 0; row < M; row++)
    {
        var sum = bias.isGiven ? bias.memory.__component<T>(bias.offset + row * __sizeOfComponent(bias.type), bias.type) : T(0);
        for (int k = 0; k < columns; k++)
            sum += matrix.memory.__component<T>(matrix.at(row, k, M, columns), matrix.type) * __interpreted<T>(input, k, inputType);
        result[row] = sum;
    }
    return result;
}

[PrimalSubstitute(__plainProduct)] SIGNATURE(__productInKnownLayout) { return CALL(__productByDriver); }

/// Only the driver knows its optimal layouts, so a product that it makes in one has no derivative.
[Differentiable] SIGNATURE(__product)
{
    if (!__hasCooperativeVectors() || !(Matrix is __IBytes) || !(Bias is __IBytes)) return CALL(__plainProduct);
    if (matrix.isOptimal()) return CALL(__productByDriver);
    return CALL(__productInKnownLayout);
}

// Each product comes in three choices: with a count of packed inputs, with a bias, and with offsets or pointers.

#define LIST(...) __VA_ARGS__
#define INPUT(count) CoopVec<U, K> input, CoopVecComponentType inputType count
#define ARRANGEMENT CoopVecMatrixLayout layout, bool transpose, uint stride
#define IN_BUFFER(Memory, name) Memory name, int name##Offset, CoopVecComponentType name##Type
#define AT_POINTER(name) void* name, CoopVecComponentType name##Type
#define WITH(columns, offset, ...)                                                                                   \
    __product<T, M>(input, inputType, columns, __matrix(matrix, offset, matrixType, layout, transpose, stride),      \
                    __bias(__VA_ARGS__))
#define PRODUCT(columns, offset) WITH(columns, offset, matrix, 0, matrixType, false)
#define BIASED(columns, offset, biasOffset) WITH(columns, offset, bias, biasOffset, biasType, true)

__Matrix<Memory> __matrix<Memory : __IWeights>(Memory memory, uint offset, CoopVecComponentType type, ARRANGEMENT)
{
    return { memory, offset, type, layout, transpose, stride };
}
__Bias<Memory> __bias<Memory : __IWeights>(Memory memory, uint offset, CoopVecComponentType type, bool isGiven)
{
    return { memory, offset, type, isGiven };
}

#define FUNCTIONS(Packed, count, columns)                                                                             \
    [Differentiable] CoopVec<T, M> coopVecMatMul##Packed<GENERICS, Matrix : __IWeights>(                              \
        INPUT(LIST(count)), IN_BUFFER(Matrix, matrix), ARRANGEMENT)                                                   \
    {                                                                                                                 \
        return PRODUCT(columns, matrixOffset);                                                                        \
    }                                                                                                                 \
    [Differentiable] CoopVec<T, M> coopVecMatMul##Packed<GENERICS>(INPUT(LIST(count)), AT_POINTER(matrix), ARRANGEMENT) \
    {                                                                                                                 \
        return PRODUCT(columns, 0);                                                                                   \
    }                                                                                                                 \
    [Differentiable] CoopVec<T, M> coopVecMatMulAdd##Packed<GENERICS, Matrix : __IWeights, Bias : __IWeights>(        \
        INPUT(LIST(count)), IN_BUFFER(Matrix, matrix), IN_BUFFER(Bias, bias), ARRANGEMENT)                            \
    {                                                                                                                 \
        return BIASED(columns, matrixOffset, biasOffset);                                                             \
    }                                                                                                                 \
    [Differentiable] CoopVec<T, M> coopVecMatMulAdd##Packed<GENERICS>(                                                \
        INPUT(LIST(count)), AT_POINTER(matrix), AT_POINTER(bias), ARRANGEMENT)                                        \
    {                                                                                                                 \
        return BIASED(columns, 0, 0);                                                                                 \
    }                                                                                                                 \
    extension<NUMBER, let M : int> CoopVec<T, M>                                                                      \
    {                                                                                                                 \
        [Differentiable] [mutating] void matMulAccum##Packed<U : __BuiltinArithmeticType, let K : int, Matrix : __IWeights>( \
            INPUT(LIST(count)), IN_BUFFER(Matrix, matrix), ARRANGEMENT)                                               \
        {                                                                                                             \
            this = this + PRODUCT(columns, matrixOffset);                                                             \
        }                                                                                                             \
        [Differentiable] [mutating]                                                                                   \
        void matMulAddAccum##Packed<U : __BuiltinArithmeticType, let K : int, Matrix : __IWeights, Bias : __IWeights>( \
            INPUT(LIST(count)), IN_BUFFER(Matrix, matrix), IN_BUFFER(Bias, bias), ARRANGEMENT)                        \
        {                                                                                                             \
            this = this + BIASED(columns, matrixOffset, biasOffset);                                                  \
        }                                                                                                             \
    }
#define COUNT , int k
FUNCTIONS(, , K)
FUNCTIONS(Packed, COUNT, k)

void coopVecOuterProductAccumulate<NUMBER, let M : int, let N : int, Bytes : __IWritableBytes>(
    CoopVec<T, M> a, CoopVec<T, N> b, Bytes matrix, int offset, uint stride, CoopVecMatrixLayout layout,
    CoopVecComponentType type)
{
    let place = __matrix(matrix, offset, type, layout, false, stride);
    if (__hasCooperativeVectors()) return __outerProductByDriver(a, b, place);
    for (int row = 0; row < M; row++)
        for (int column = 0; column < N; column++) __addComponent(matrix, place.at(row, column, M, N), type, a[row] * b[column]);
}

void coopVecOuterProductAccumulate<NUMBER, let M : int, let N : int>(
    CoopVec<T, M> a, CoopVec<T, N> b, void* matrix, uint stride, CoopVecMatrixLayout layout, CoopVecComponentType type)
{
    coopVecOuterProductAccumulate(a, b, matrix, 0, stride, layout, type);
}

void coopVecReduceSumAccumulate<NUMBER, let N : int, Bytes : __IWritableBytes>(CoopVec<T, N> vector, Bytes sums, int offset = 0)
{
    if (__hasCooperativeVectors()) return __sumByDriver(vector, sums, offset);
    for (int i = 0; i < N; i++) sums.__add(offset + i * sizeof(T), vector[i]);
}
