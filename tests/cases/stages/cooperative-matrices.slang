// A tile of a product, with matrices in a loop, a choice and an array.
//! compiles
using namespace linalg;
typealias Tile<T : ICoopElement, let use : CoopMatMatrixUse> = CoopMat<T, MemoryScope.Subgroup, 8, 8, use>;
typealias Sum = Tile<float, CoopMatMatrixUse.MatrixAccumulator>;

StructuredBuffer<half> left;
ByteAddressBuffer right;
RWStructuredBuffer<float> product;
uniform int steps;
groupshared float staged[64];

[numthreads(32, 1, 1)]
void computeMain(uint lane : SV_GroupIndex)
{
    Sum sums[2] = {Sum(0), Sum(1)};
    for (int i = 0; i < steps; i++)
    {
        let a = Tile<half, CoopMatMatrixUse.MatrixA>.Load<CoopMatMatrixLayout.RowMajor>(left, 64 * i, 8);
        let b = Tile<half, CoopMatMatrixUse.MatrixB>.Load<CoopMatMatrixLayout.ColumnMajor>(right, 64 * i, 8);
        sums[i % 2] = coopMatMulAdd<float, false>(a, b, sums[i % 2]);
    }
    var sum = steps > 3 ? sums[0] : sums[1];
    for (int i = 0; i < sum.getCount(); i++) sum[i] = max(sum[i], 0);
    (sum * 2.0 - sums[0]).Store<CoopMatMatrixLayout.RowMajor>(staged, 0, 8);
    GroupMemoryBarrierWithGroupSync();
    product[lane] = staged[lane] + staged[63 - lane];
}
