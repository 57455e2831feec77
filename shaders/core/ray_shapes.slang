// NVIDIA's spheres, linear swept spheres and clusters of triangles, in pipelines and in ray queries.

#include "rays.slangh"

typealias __Ends = float3[2];
typealias __Radii = float[2];
float2x4 __sweptSphere(__Ends ends, __Radii radii) { return float2x4(ends[0], radii[0], ends[1], radii[1]); }

#define OF_SHAPE [__stages(anyhit, closesthit)]
FIXED(OF_SHAPE, bool, IsSphereHit, HitIsSphereNV)
FIXED(OF_SHAPE, bool, IsLssHit, HitIsLSSNV)
FIXED(OF_SHAPE, int, GetClusterID, ClusterIDNV)
FIXED(OF_SHAPE, float3, __sphereCentre, HitSpherePositionNV)
FIXED(OF_SHAPE, float, __sphereRadius, HitSphereRadiusNV)
FIXED(OF_SHAPE, __Ends, __sweptEnds, HitLSSPositionsNV)
FIXED(OF_SHAPE, __Radii, __sweptRadii, HitLSSRadiiNV)
float4 GetSpherePositionAndRadius() { return float4(__sphereCentre(), __sphereRadius()); }
float2x4 GetLssPositionsAndRadii() { return __sweptSphere(__sweptEnds(), __sweptRadii()); }

// `which` is 0 for the candidate, and 1 for the committed hit.
#define ASK(T, What, which) spirv_asm { result : $$T = OpRayQuery##What##NV $this which }
#define SHAPES(Hit, which, Opacity)                                                                          \
    [__NoSideEffect] bool Hit##Is##Opacity##SphereNV() { return ASK(bool, IsSphereHit, which); }             \
    [__NoSideEffect] bool Hit##Is##Opacity##LssNV() { return ASK(bool, IsLSSHit, which); }                   \
    [__NoSideEffect] int Hit##ClusterID() { return ASK(int, GetIntersectionClusterId, which); }              \
    [__NoSideEffect] float Hit##LssHitParameterNV() { return ASK(float, GetIntersectionLSSHitValue, which); } \
    [__NoSideEffect] float4 Hit##SphereObjectPositionAndRadiusNV()                                           \
    {                                                                                                        \
        return float4(ASK(float3, GetIntersectionSpherePosition, which),                                     \
                      ASK(float, GetIntersectionSphereRadius, which));                                       \
    }                                                                                                        \
    [__NoSideEffect] float2x4 Hit##LssObjectPositionsAndRadiiNV()                                            \
    {                                                                                                        \
        return __sweptSphere(ASK(__Ends, GetIntersectionLSSPositions, which),                                \
                             ASK(__Radii, GetIntersectionLSSRadii, which));                                  \
    }
extension<let fixedFlags : uint> RayQuery<fixedFlags> { SHAPES(Candidate, 0, NonOpaque) SHAPES(Committed, 1, ) }
