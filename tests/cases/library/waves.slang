// Four lanes, which any wave holds, with the values 1 to 4.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! expect verdict = 1 0 0
#include "checks.slangh"

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain()
{
    let lane = WaveGetLaneIndex();
    let x = F(lane + 1);
    HOLDS(WaveIsFirstLane() == (lane == 0) && WaveGetNumWaves() == 1 && WaveGetWaveIndex() == 0);
    HOLDS(WaveActiveBallot(lane % 2 == 1) == uint4(10, 0, 0, 0));
    HOLDS(WaveGetActiveMask() == 15 && WaveGetLaneEqMask().x == 1u << lane && (WaveGetLaneGtMask().x & 15) == (14u << lane & 15));
    HOLDS(WaveActiveAnyTrue(x > 3) && !WaveActiveAllTrue(x > 3) && QuadAny(x > 3) && !QuadAll(x > 3));
    HOLDS(WaveActiveAllEqual(float2(ONE, 2)) && !WaveActiveAllEqual(float2(ONE, x)));
    HOLDS(WaveActiveCountBits(x > 1) == 3 && WavePrefixCountBits(true) == lane);

    NEAR(float4(WaveActiveSum(x), WaveActiveProduct(x), WaveActiveMin(x), WaveActiveMax(x)), float4(10, 24, 1, 4));
    HOLDS(uint3(WaveActiveBitAnd(lane | 8), WaveActiveBitOr(lane), WaveActiveBitXor(lane + 1)) == uint3(8, 3, 4));
    NEAR(WavePrefixSum(float2(x, 1)), float2(float4(0, 1, 3, 6)[lane], lane));
    HOLDS(isinf(WavePrefixMin(x)) == (lane == 0) && WavePrefixMax(int(lane)) == (lane == 0 ? int.minValue : int(lane) - 1));
    NEAR(WavePrefixProduct(x), float4(1, 1, 2, 6)[lane]);
    HOLDS(WavePrefixBitOr(1u << lane) == (1u << lane) - 1);

    NEAR(float3(WaveReadLaneFirst(x), WaveReadLaneAt(x, 3 - lane), QuadReadLaneAt(x, 2)), float3(1, 5 - x, 3));
    NEAR(float3(QuadReadAcrossX(x), QuadReadAcrossY(x), QuadReadAcrossDiagonal(x)), float3(lane ^ uint3(1, 2, 3)) + 1);
    NEAR(WaveClusteredRotate(x, 1, 4), float4(2, 3, 4, 1)[lane]);

    let same = WaveMatch(lane % 2);
    HOLDS(same == uint4(5u << lane % 2, 0, 0, 0));
    NEAR(WaveMultiSum(float2(x, 1), same), float2(float4(4, 6, 4, 6)[lane], 2));
    NEAR(WaveMultiPrefixProduct(x + 1, same), float4(1, 1, 2, 3)[lane]);
    NEAR(WaveMultiPrefixInclusiveMax(5 - x, same), float4(4, 3, 4, 3)[lane]);
    NEAR(WaveMaskSum(WaveGetActiveMask(), x), 10);
    NEAR(WaveMaskReadLaneFirst(same.x, x), 1 + lane % 2);
    HOLDS(WaveMaskIsFirstLane(same.x) == lane < 2 && WaveMaskAllEqual(same.x, lane % 2));
    HOLDS(WaveMaskMatch(15, float2(ONE, lane / 2)) == 3u << (lane & 2) && WaveMaskPrefixCountBits(same.x, true) == lane / 2);
    HOLDS(WaveMaskBitOr(same.x, 1u << lane) == same.x && WaveMaskPrefixBitAnd(same.x, lane) == (lane < 2 ? ~0u : lane - 2));
    NEAR(float2(WaveMaskMin(same.x, x), WaveMultiMax(float2x2(x), same)[1][1]), float2(1, 3) + lane % 2);
    let rotated = WaveRotate(x, 1);
    if (lane < 3) NEAR(rotated, x + 1);
}
