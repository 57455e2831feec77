// Operations among the lanes of a wave.

#include "bounds.slangh"

#define EACH [__elementwise] [Differentiable]

// Where this thread is.

__intrinsic_op(lane_index) uint WaveGetLaneIndex();
__intrinsic_op(lane_count) uint WaveGetLaneCount();
__intrinsic_op(wave_elect) bool WaveIsFirstLane();

#define BUILT_IN(name, variable)                                                                              \
    [__readNone] uint name()                                                                                  \
    {                                                                                                         \
        return spirv_asm { OpCapability GroupNonUniform; result : $$uint = OpLoad builtin(variable : uint) }; \
    }
BUILT_IN(WaveGetNumWaves, NumSubgroups)
BUILT_IN(WaveGetWaveIndex, SubgroupId)

// Sets of lanes, a bit for each.

__intrinsic_op(wave_ballot) uint4 WaveActiveBallot(bool condition);
uint4 WaveGetActiveMulti() { return WaveActiveBallot(true); }
uint4 WaveGetConvergedMulti() { return WaveActiveBallot(true); }

uint4 __lanesBelow(uint lane)
{
    let count = clamp(int(lane) - int4(0, 32, 64, 96), 0, 32);
    return select(count == 32, ~0u, (uint4(1) << uint4(count)) - 1);
}
uint __countLanes(uint4 lanes) { return dot(countbits(lanes), uint4(1)); }
uint __firstLane(uint4 lanes)
{
    let firsts = firstbitlow(lanes) | uint4(0, 32, 64, 96);
    return min(min(firsts.x, firsts.y), min(firsts.z, firsts.w));
}

uint4 WaveGetLaneLtMask() { return __lanesBelow(WaveGetLaneIndex()); }
uint4 WaveGetLaneLeMask() { return __lanesBelow(WaveGetLaneIndex() + 1); }
uint4 WaveGetLaneEqMask() { return WaveGetLaneLeMask() ^ WaveGetLaneLtMask(); }
uint4 WaveGetLaneGeMask() { return __lanesBelow(WaveGetLaneCount()) ^ WaveGetLaneLtMask(); }
uint4 WaveGetLaneGtMask() { return __lanesBelow(WaveGetLaneCount()) ^ WaveGetLaneLeMask(); }

// Votes.

__intrinsic_op(wave_all) bool WaveActiveAllTrue(bool condition);
__intrinsic_op(wave_any) bool WaveActiveAnyTrue(bool condition);
uint WaveActiveCountBits(bool condition) { return __countLanes(WaveActiveBallot(condition)); }
uint WavePrefixCountBits(bool condition) { return WaveMultiPrefixCountBits(condition, uint4(~0u)); }
uint WaveMultiPrefixCountBits(bool condition, uint4 lanes)
{
    return __countLanes(WaveActiveBallot(condition) & lanes & WaveGetLaneLtMask());
}

[__elementwise] __intrinsic_op(wave_all_equal) bool __waveAllEqual<SCALAR>(T value);

// WaveMatch takes one set of equal values in each turn, and no lane leaves before the last.
#define COMPARISONS(V, ...)                                                                              \
    bool WaveActiveAllEqual<__VA_ARGS__>(V value) { return all(__waveAllEqual(value)); }                 \
    bool WaveMaskAllEqual<__VA_ARGS__>(WaveMask mask, V value)                                           \
    {                                                                                                    \
        return WaveMaskAllTrue(mask, all(value == WaveMaskReadLaneFirst(mask, value)));                  \
    }                                                                                                    \
    WaveMask WaveMaskMatch<__VA_ARGS__>(WaveMask mask, V value) { return WaveMatch(value).x & mask; }    \
    uint4 WaveMatch<__VA_ARGS__>(V value)                                                                \
    {                                                                                                    \
        uint4 mine = 0;                                                                                  \
        for (uint4 left = WaveGetActiveMulti(); any(left);)                                              \
        {                                                                                                \
            let leader = __firstLane(left);                                                              \
            let matches = or(all(value == WaveReadLaneAt(value, leader)), leader == WaveGetLaneIndex()); \
            let lanes = WaveActiveBallot(matches);                                                       \
            mine = select(matches, lanes, mine);                                                         \
            left &= ~lanes;                                                                              \
        }                                                                                                \
        return mine;                                                                                     \
    }
COMPARISONS(T, SCALAR)
COMPARISONS(VECTOR, SCALAR, int N)
COMPARISONS(MATRIX, SCALAR, int R, int C)

// Values from other lanes.

__intrinsic_op(wave_first) T __waveFirst<SCALAR>(T value);
EACH T WaveReadLaneFirst<SCALAR>(T value)
{
    // Mesa 22's CPU driver crashes on a broadcast of a float, but not on a shuffle.
    if (T is half || T is float || T is double) return WaveShuffle(value, __waveFirst(WaveGetLaneIndex()));
    else return no_diff __waveFirst(value);
}
EACH __intrinsic_op(wave_shuffle) T WaveReadLaneAt<SCALAR>(T value, uint lane);
EACH __intrinsic_op(wave_shuffle) T WaveBroadcastLaneAt<SCALAR>(T value, uint lane);
EACH __intrinsic_op(wave_shuffle) T WaveShuffle<SCALAR>(T value, uint lane);

EACH T WaveRotate<SCALAR>(T value, uint delta) { return WaveClusteredRotate(value, delta, WaveGetLaneCount()); }
EACH T WaveClusteredRotate<SCALAR>(T value, uint delta, uint clusterSize)
{
    let lane = WaveGetLaneIndex();
    return WaveShuffle(value, lane & ~(clusterSize - 1) | lane + delta & clusterSize - 1);
}

// A quad is four consecutive lanes.
EACH T QuadReadLaneAt<SCALAR>(T value, uint lane) { return WaveShuffle(value, WaveGetLaneIndex() & ~3u | lane); }
EACH T QuadReadAcrossX<SCALAR>(T value) { return WaveShuffle(value, WaveGetLaneIndex() ^ 1); }
EACH T QuadReadAcrossY<SCALAR>(T value) { return WaveShuffle(value, WaveGetLaneIndex() ^ 2); }
EACH T QuadReadAcrossDiagonal<SCALAR>(T value) { return WaveShuffle(value, WaveGetLaneIndex() ^ 3); }
bool QuadAll(bool condition) { return !QuadAny(!condition); }
bool QuadAny(bool condition)
{
    let first = WaveGetLaneIndex() & ~3u;
    return any(WaveActiveBallot(condition) & (__lanesBelow(first + 4) ^ __lanesBelow(first)));
}

// Reductions. Over lanes that each lane names for itself, Vulkan has none: there every lane takes a turn to show
// its value, unless all have named the whole wave.

#define REDUCTION(Name, op, BOUND, identity, combined)                                                            \
    EACH __intrinsic_op(op) T WaveActive##Name<BOUND>(T value);                                                   \
    EACH T __waveFold##Name<BOUND>(T value, uint lanes[4])                                                        \
    {                                                                                                             \
        T sofar = identity;                                                                                       \
        bool started = false;                                                                                     \
        let active = WaveGetActiveMulti();                                                                        \
        [MaxIters(128)] for (uint lane = 0; lane < WaveGetLaneCount(); ++lane)                                    \
        {                                                                                                         \
            let next = WaveShuffle(value, lane);                                                                  \
            if (((lanes[lane / 32] & active[lane / 32]) >> lane % 32 & 1) == 0) continue;                         \
            sofar = select(started, combined, next);                                                              \
            started = true;                                                                                       \
        }                                                                                                         \
        return sofar;                                                                                             \
    }                                                                                                             \
    OVER_LANES(Name, T, BOUND)                                                                                    \
    OVER_LANES(Name, VECTOR, BOUND, int N)                                                                        \
    OVER_LANES(Name, MATRIX, BOUND, int R, int C)                                                                 \
    EACH T WaveMask##Name<BOUND>(WaveMask mask, T value) { return WaveMulti##Name(value, uint4(mask, 0, 0, 0)); } \
    EACH T WaveMaskPrefix##Name<BOUND>(WaveMask mask, T value)                                                    \
    {                                                                                                             \
        return WaveMultiPrefix##Name(value, uint4(mask, 0, 0, 0));                                                \
    }

// An array, since a vector would be taken apart with the value.
uint[4] __words(uint4 lanes) { return {lanes.x, lanes.y, lanes.z, lanes.w}; }

#define OVER_LANES(Name, V, ...)                                                                         \
    [Differentiable] V WaveMulti##Name<__VA_ARGS__>(V value, uint4 lanes)                                \
    {                                                                                                    \
        if (WaveActiveAnyTrue(any(WaveGetActiveMulti() & ~lanes)))                                       \
            return __waveFold##Name(value, __words(lanes));                                              \
        return WaveActive##Name(value);                                                                  \
    }                                                                                                    \
    [Differentiable] V WaveMultiPrefix##Name<__VA_ARGS__>(V value, uint4 lanes) UP_TO(Name, Lt)          \
    [Differentiable] V WaveMultiPrefixExclusive##Name<__VA_ARGS__>(V value, uint4 lanes) UP_TO(Name, Lt) \
    [Differentiable] V WaveMultiPrefixInclusive##Name<__VA_ARGS__>(V value, uint4 lanes) UP_TO(Name, Le)
#define UP_TO(Name, Relation) { return __waveFold##Name(value, __words(lanes & WaveGetLane##Relation##Mask())); }

REDUCTION(Sum, wave_sum, NUMBER, T(0), sofar + next)
REDUCTION(Product, wave_product, NUMBER, T(1), sofar * next)
// Twice the extreme is infinite for a float, and wraps to something less for an integer.
REDUCTION(Min, wave_min, NUMBER, max(T.maxValue, T.maxValue + T.maxValue), min(sofar, next))
REDUCTION(Max, wave_max, NUMBER, min(T.minValue, T.minValue + T.minValue), max(sofar, next))
REDUCTION(BitAnd, wave_and, T : __BuiltinLogicalType, T(-1), sofar & next)
REDUCTION(BitOr, wave_or, T : __BuiltinLogicalType, T(0), sofar | next)
REDUCTION(BitXor, wave_xor, T : __BuiltinLogicalType, T(0), sofar ^ next)

EACH __intrinsic_op(wave_prefix_sum) T WavePrefixSum<NUMBER>(T value);
EACH __intrinsic_op(wave_prefix_product) T WavePrefixProduct<NUMBER>(T value);
#define OVER_WAVE(Name, BOUND) \
    EACH T WavePrefix##Name<BOUND>(T value) { return WaveMultiPrefix##Name(value, uint4(~0u)); }
OVER_WAVE(Min, NUMBER)
OVER_WAVE(Max, NUMBER)
OVER_WAVE(BitAnd, INTEGER)
OVER_WAVE(BitOr, INTEGER)
OVER_WAVE(BitXor, INTEGER)

// The older forms, which name up to 32 lanes.

typealias WaveMask = uint;

WaveMask WaveGetActiveMask() { return WaveGetActiveMulti().x; }
WaveMask WaveGetConvergedMask() { return WaveGetActiveMulti().x; }
WaveMask WaveMaskBallot(WaveMask mask, bool condition) { return WaveActiveBallot(condition).x & mask; }
bool WaveMaskIsFirstLane(WaveMask mask) { return WaveGetLaneIndex() == firstbitlow(WaveMaskBallot(mask, true)); }
bool WaveMaskAnyTrue(WaveMask mask, bool condition) { return WaveMaskBallot(mask, condition) != 0; }
bool WaveMaskAllTrue(WaveMask mask, bool condition) { return WaveMaskBallot(mask, !condition) == 0; }
uint WaveMaskCountBits(WaveMask mask, bool condition) { return countbits(WaveMaskBallot(mask, condition)); }
uint WaveMaskPrefixCountBits(WaveMask mask, bool condition)
{
    return WaveMultiPrefixCountBits(condition, uint4(mask, 0, 0, 0));
}

EACH T WaveMaskReadLaneFirst<SCALAR>(WaveMask mask, T value)
{
    return WaveShuffle(value, firstbitlow(WaveMaskBallot(mask, true)));
}
EACH T WaveMaskReadLaneAt<SCALAR>(WaveMask mask, T value, uint lane) { return WaveShuffle(value, lane); }
EACH T WaveMaskBroadcastLaneAt<SCALAR>(WaveMask mask, T value, uint lane) { return WaveShuffle(value, lane); }
EACH T WaveMaskShuffle<SCALAR>(WaveMask mask, T value, uint lane) { return WaveShuffle(value, lane); }
