// The matrix is [[1, 2, 3], [4, 5, 6]], and the bias is [10, 20].
//! buffer rows = 1 2 3 0 4 5 6 0 10 20
//! buffer sums = 1 1 1 1 1 1 0 0
//! buffer weights.values = 1 2 3 4 5 6
//! buffer weights.gradients zeros 6
//! buffer results zeros 21
//! expect results = 24 52  24 52  9 12 15  -7  2 4 6  9 12 15  28 64  1 1  1 0 1
//! expect sums = 2 3 4 3 5 7 1 2
//! expect weights.gradients = 1 2 3 2 4 6
import ombre;

ByteAddressBuffer rows;
RWStructuredBuffer<float> sums;
DiffBuffer<float> weights;
RWStructuredBuffer<float> results;

static const CoopVecComponentType kFloat = CoopVecComponentType.Float32;
static int written = 0;

void put<T : __BuiltinArithmeticType, let N : int>(CoopVec<T, N> vector)
{
    CoopVec<float, N>(vector).store(results, 4 * written);
    written += N;
}

[Differentiable] CoopVec<float, 2> layer(CoopVec<float, 3> x)
{
    return coopVecMatMul<float, 2>(x, kFloat, weights, 0, kFloat, CoopVecMatrixLayout.TrainingOptimal, false, 0);
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    let x = CoopVec<float, 3>(1, 2, 3.0);
    let seed = CoopVec<float, 2>(1, 2);
    put(coopVecMatMulAdd<float, 2>(x, kFloat, rows, 0, kFloat, rows, 32, kFloat, CoopVecMatrixLayout.RowMajor, false, 16));
    var sum = coopVecLoad<2, float>(rows, 32);
    sum.matMulAccum(x, kFloat, rows, 0, kFloat, CoopVecMatrixLayout.RowMajor, false, 16);
    put(sum);
    put(coopVecMatMul<float, 3>(seed, kFloat, rows, 0, kFloat, CoopVecMatrixLayout.ColumnMajor, false, 16));

    // The bytes 1, -1, 0 and -2, times the floats 2, 3, 0 and 4.
    let bytes = CoopVec<uint, 1>(0xfe00ff01u);
    put(coopVecMatMulPacked<float, 1>(bytes, CoopVecComponentType.SignedInt8Packed, 4, rows, 4, kFloat,
                                      CoopVecMatrixLayout.RowMajor, false, 0) + CoopVec<float, 1>(2));
    put(max(2 * x, -x));

    var pair = diffPair(x);
    bwd_diff(layer)(pair, seed);
    put(pair.d);
    put(layer(x) + layer(x));
    put(CoopVec<int, 2>(1));
    put(CoopVec<int, 3>(int(x < x * 2), int(x == -x), int(x <= x)));

    coopVecOuterProductAccumulate(seed, x, sums, 0, 0, CoopVecMatrixLayout.TrainingOptimal, kFloat);
    coopVecReduceSumAccumulate(seed, sums, 24);
}
