// Ray-tracing pipelines, and ray queries.

#include "rays.slangh"
#include "resources.slangh"

[__resource(ACCELERATION_STRUCTURE)] struct RaytracingAccelerationStructure : IOpaqueDescriptor
{
    DESCRIPTOR(DescriptorKind.AccelerationStructure, DescriptorAccess.Read)
    __init(uint64_t address) { this = __fromHandle<This>(uint(address), uint(address >> 32)); }
}

struct RayDesc
{
    float3 Origin;
    float TMin;
    float3 Direction;
    float TMax;
}

struct BuiltInTriangleIntersectionAttributes { float2 barycentrics; }

typealias RAY_FLAG = uint;
static const uint RAY_FLAG_NONE = 0;
static const uint RAY_FLAG_FORCE_OPAQUE = 1;
static const uint RAY_FLAG_FORCE_NON_OPAQUE = 2;
static const uint RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH = 4;
static const uint RAY_FLAG_SKIP_CLOSEST_HIT_SHADER = 8;
static const uint RAY_FLAG_CULL_BACK_FACING_TRIANGLES = 16;
static const uint RAY_FLAG_CULL_FRONT_FACING_TRIANGLES = 32;
static const uint RAY_FLAG_CULL_OPAQUE = 64;
static const uint RAY_FLAG_CULL_NON_OPAQUE = 128;
static const uint RAY_FLAG_SKIP_TRIANGLES = 256;
static const uint RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES = 512;
static const uint RAY_FLAG_FORCE_OMM_2_STATE = 1024;
static const uint RAYQUERY_FLAG_NONE = 0;

static const uint HIT_KIND_TRIANGLE_FRONT_FACE = 254;
static const uint HIT_KIND_TRIANGLE_BACK_FACE = 255;

// Pipelines.

STARTS_RAYS void TraceRay<T>(TRACE_PARAMETERS, inout T data)
{
    data = spirv_asm { HANDING_OVER(RayPayloadKHR, OpTraceRayKHR TRACE_OPERANDS %data); result : $$T = OpLoad %data };
}

STARTS_RAYS void TraceMotionRay<T>(TRACE_PARAMETERS, float time, inout T data)
{
    data = spirv_asm
    {
        HANDING_OVER(RayPayloadKHR, OpTraceRayMotionNV TRACE_OPERANDS $time %data);
        result : $$T = OpLoad %data
    };
}

[__stages(raygeneration, closesthit, miss, callable)] void CallShader<T>(uint index, inout T data)
{
    data = spirv_asm { HANDING_OVER(CallableDataKHR, OpExecuteCallableKHR $index %data); result : $$T = OpLoad %data };
}

[__stages(intersection)] bool ReportHit<T>(float distance, uint hitKind, T data)
{
    return spirv_asm { HANDING_OVER(HitAttributeKHR, result : $$bool = OpReportIntersectionKHR $distance $hitKind) };
}

// Such an instruction ends its block, so it gets a branch that is always taken.
#define ENDING(name, opcode)                          \
    [__stages(anyhit)] void name()                    \
    {                                                 \
        spirv_asm                                     \
        {                                             \
            OpSelectionMerge %after None;             \
            OpBranchConditional $(true) %last %after; \
            %last = OpLabel;                          \
            opcode;                                   \
            %after = OpLabel                          \
        };                                            \
    }
ENDING(IgnoreHit, OpIgnoreIntersectionKHR)
ENDING(AcceptHitAndEndSearch, OpTerminateRayKHR)

FIXED(ANY_RAY_STAGE, uint3, DispatchRaysIndex, LaunchIdKHR)
FIXED(ANY_RAY_STAGE, uint3, DispatchRaysDimensions, LaunchSizeKHR)
FIXED(HAS_RAY, float3, WorldRayOrigin, WorldRayOriginKHR)
FIXED(HAS_RAY, float3, WorldRayDirection, WorldRayDirectionKHR)
FIXED(HAS_RAY, float, RayTMin, RayTminKHR)
FIXED(HAS_RAY, float, RayCurrentTime, CurrentRayTimeNV)
FIXED(HAS_RAY, uint, RayFlags, IncomingRayFlagsKHR)
HAS_RAY [__NoSideEffect] BUILT_IN(float, RayTCurrent, RayTmaxKHR)
FIXED(HAS_HIT, uint, InstanceIndex, InstanceId)
FIXED(HAS_HIT, uint, InstanceID, InstanceCustomIndexKHR)
FIXED(HAS_HIT, uint, GeometryIndex, RayGeometryIndexKHR)
FIXED(HAS_HIT, uint, PrimitiveIndex, PrimitiveId)
FIXED(HAS_HIT, float3, ObjectRayOrigin, ObjectRayOriginKHR)
FIXED(HAS_HIT, float3, ObjectRayDirection, ObjectRayDirectionKHR)
FIXED(HAS_HIT, float4x3, ObjectToWorld4x3, ObjectToWorldKHR)
FIXED(HAS_HIT, float4x3, WorldToObject4x3, WorldToObjectKHR)
FIXED([__stages(anyhit, closesthit)], uint, HitKind, HitKindKHR)
float3x4 ObjectToWorld3x4() { return transpose(ObjectToWorld4x3()); }
float3x4 WorldToObject3x4() { return transpose(WorldToObject4x3()); }
float3x4 ObjectToWorld() { return ObjectToWorld3x4(); }
float3x4 WorldToObject() { return WorldToObject3x4(); }

typealias __Corners = float3[3];
[__stages(anyhit, closesthit)] [__readNone] float3 HitTriangleVertexPosition(uint index)
{
    let corners = spirv_asm
    {
        OpCapability RayTracingPositionFetchKHR;
        result : $$__Corners = OpLoad builtin(HitTriangleVertexPositionsKHR : __Corners)
    };
    return corners[index];
}

// Queries.

typealias COMMITTED_STATUS = uint;
static const uint COMMITTED_NOTHING = 0;
static const uint COMMITTED_TRIANGLE_HIT = 1;
static const uint COMMITTED_PROCEDURAL_PRIMITIVE_HIT = 2;

typealias CANDIDATE_TYPE = uint;
static const uint CANDIDATE_NON_OPAQUE_TRIANGLE = 0;
static const uint CANDIDATE_PROCEDURAL_PRIMITIVE = 1;

// `which` is 0 for the candidate, and 1 for the committed hit.
#define OF_RAY(T, name, What) \
    [__NoSideEffect] T name() { return spirv_asm { result : $$T = OpRayQueryGet##What##KHR $this }; }
#define OF_HIT(T, name, What, which) \
    [__NoSideEffect] T name() { return spirv_asm { result : $$T = OpRayQueryGetIntersection##What##KHR $this which }; }
#define OF_EITHER(T, name, What) OF_HIT(T, Candidate##name, What, 0) OF_HIT(T, Committed##name, What, 1)
#define TRANSPOSED(name) float3x4 name##3x4() { return transpose(name##4x3()); }
#define CORNERS(name, isCommitted)                                                                       \
    [__NoSideEffect] __Corners name##GetIntersectionTriangleVertexPositions()                            \
    {                                                                                                    \
        return spirv_asm                                                                                 \
        {                                                                                                \
            OpCapability RayQueryPositionFetchKHR;                                                       \
            result : $$__Corners = OpRayQueryGetIntersectionTriangleVertexPositionsKHR $this isCommitted \
        };                                                                                               \
    }

[__resource(RAY_QUERY)] struct RayQuery<let fixedFlags : uint = 0>
{
    __intrinsic_op(ray_query) static This __fresh();
    __init() { this = __fresh(); }

    void TraceRayInline(RaytracingAccelerationStructure scene, uint flags, uint instanceMask, RayDesc ray)
    {
        spirv_asm
        {
            OpRayQueryInitializeKHR $this $scene $(flags | fixedFlags) $instanceMask $(ray.Origin) $(ray.TMin)
                                    $(ray.Direction) $(ray.TMax)
        };
    }
    bool Proceed() { return spirv_asm { result : $$bool = OpRayQueryProceedKHR $this }; }
    void Abort() { spirv_asm { OpRayQueryTerminateKHR $this }; }
    void CommitNonOpaqueTriangleHit() { spirv_asm { OpRayQueryConfirmIntersectionKHR $this }; }
    void CommitProceduralPrimitiveHit(float t) { spirv_asm { OpRayQueryGenerateIntersectionKHR $this $t }; }

    OF_RAY(uint, RayFlags, RayFlags)
    OF_RAY(float, RayTMin, RayTMin)
    OF_RAY(float3, WorldRayOrigin, WorldRayOrigin)
    OF_RAY(float3, WorldRayDirection, WorldRayDirection)
    OF_RAY(bool, __candidateIsOpaque, IntersectionCandidateAABBOpaque)
    bool CandidateProceduralPrimitiveNonOpaque() { return !__candidateIsOpaque(); }

    OF_HIT(uint, CandidateType, Type, 0)
    OF_HIT(uint, CommittedStatus, Type, 1)
    OF_HIT(float, CandidateTriangleRayT, T, 0)
    OF_HIT(float, CommittedRayT, T, 1)
    OF_EITHER(float2, TriangleBarycentrics, Barycentrics)
    OF_EITHER(bool, TriangleFrontFace, FrontFace)
    OF_EITHER(uint, InstanceIndex, InstanceId)
    OF_EITHER(uint, InstanceID, InstanceCustomIndex)
    OF_EITHER(uint, InstanceContributionToHitGroupIndex, InstanceShaderBindingTableRecordOffset)
    OF_EITHER(uint, GeometryIndex, GeometryIndex)
    OF_EITHER(uint, PrimitiveIndex, PrimitiveIndex)
    OF_EITHER(float3, ObjectRayOrigin, ObjectRayOrigin)
    OF_EITHER(float3, ObjectRayDirection, ObjectRayDirection)
    OF_EITHER(float4x3, ObjectToWorld4x3, ObjectToWorld)
    OF_EITHER(float4x3, WorldToObject4x3, WorldToObject)
    TRANSPOSED(CandidateObjectToWorld) TRANSPOSED(CandidateWorldToObject)
    TRANSPOSED(CommittedObjectToWorld) TRANSPOSED(CommittedWorldToObject)
    CORNERS(Candidate, 0) CORNERS(Committed, 1)

    // The same, under the names that follow SPIR-V's.
    OF_EITHER(float2, RayBarycentrics, Barycentrics)
    OF_EITHER(bool, RayFrontFace, FrontFace)
    OF_EITHER(int, RayInstanceId, InstanceId)
    OF_EITHER(int, RayInstanceCustomIndex, InstanceCustomIndex)
    OF_EITHER(uint, RayInstanceShaderBindingTableRecordOffset, InstanceShaderBindingTableRecordOffset)
    OF_EITHER(int, RayGeometryIndex, GeometryIndex)
    OF_EITHER(int, RayPrimitiveIndex, PrimitiveIndex)
    OF_EITHER(float3, RayObjectRayOrigin, ObjectRayOrigin)
    OF_EITHER(float3, RayObjectRayDirection, ObjectRayDirection)
    OF_EITHER(float4x3, RayObjectToWorld, ObjectToWorld)
    OF_EITHER(float4x3, RayWorldToObject, WorldToObject)
}
