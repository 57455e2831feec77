// Hit objects, which keep what a ray hit until its shader is run, and the reordering of threads by them.

#include "rays.slangh"
#include "resources.slangh"

// Two extensions have the same instructions. `CODE` takes the suffix of their names first.
#define FOR_EXTENSION(CODE, ...)                                  \
    __target_switch                                               \
    {                                                             \
        case spvShaderInvocationReorderNV: CODE(NV, __VA_ARGS__)  \
        case spirv: CODE(EXT, __VA_ARGS__)                        \
    }
#define RUN(V, opcode, ...) spirv_asm { opcode##V __VA_ARGS__ };
#define GET(V, T, What) return spirv_asm { result : $$T = OpHitObject##What##V $this };
#define RUN_ON_DATA(V, opcode, ...) \
    data = spirv_asm { HANDING_OVER(RayPayloadKHR, opcode##V __VA_ARGS__ %data); result : $$T = OpLoad %data };
#define GET_ATTRIBUTES(V, T)                                      \
    return spirv_asm                                              \
    {                                                             \
        %pointer = OpTypePointer HitObjectAttribute##V $$T;       \
        %data : %pointer = OpVariable HitObjectAttribute##V;      \
        OpHitObjectGetAttributes##V $this %data;                  \
        result : $$T = OpLoad %data                               \
    };
#define OF_OBJECT(T, name, What) STARTS_RAYS [__NoSideEffect] T name() { FOR_EXTENSION(GET, T, What) }
#define MISS_FLAGS_NV
#define MISS_FLAGS_EXT $flags
#define RECORD_MISS(V, opcode, ...) spirv_asm { opcode##V $hit MISS_FLAGS_##V $missIndex RAY_OPERANDS __VA_ARGS__ };
#define NEEDS_MOTION spirv_asm { OpCapability RayTracingMotionBlurNV };

#define ONLY_WITH(isNvidias, why)                                                      \
    __target_switch                                                                    \
    {                                                                                  \
        case spvShaderInvocationReorderNV: static_assert(isNvidias, why); break;       \
        case spirv: static_assert(!isNvidias, why); break;                             \
    }

[__resource(HIT_OBJECT)] struct HitObject
{
    __intrinsic_op(hit_object) static This __fresh();
    __init() { this = __fresh(); }

    STARTS_RAYS static This TraceRay<T>(TRACE_PARAMETERS, inout T data)
    {
        let hit = __fresh();
        FOR_EXTENSION(RUN_ON_DATA, OpHitObjectTraceRay, $hit TRACE_OPERANDS)
        return hit;
    }
    STARTS_RAYS static This TraceMotionRay<T>(TRACE_PARAMETERS, float time, inout T data)
    {
        NEEDS_MOTION
        let hit = __fresh();
        FOR_EXTENSION(RUN_ON_DATA, OpHitObjectTraceRayMotion, $hit TRACE_OPERANDS $time)
        return hit;
    }
    STARTS_RAYS static This MakeNop()
    {
        let hit = __fresh();
        FOR_EXTENSION(RUN, OpHitObjectRecordEmpty, $hit)
        return hit;
    }
    STARTS_RAYS static This MakeMiss(uint flags, uint missIndex, RayDesc ray)
    {
        let hit = __fresh();
        FOR_EXTENSION(RECORD_MISS, OpHitObjectRecordMiss, )
        return hit;
    }
    static This MakeMiss(uint missIndex, RayDesc ray) { return MakeMiss(0, missIndex, ray); }
    STARTS_RAYS static This MakeMotionMiss(uint missIndex, RayDesc ray, float time)
    {
        NEEDS_MOTION
        let hit = __fresh();
        let flags = 0u;
        FOR_EXTENSION(RECORD_MISS, OpHitObjectRecordMissMotion, $time)
        return hit;
    }

#define RECORD_HIT(opcode, ...)                                                                                 \
    ONLY_WITH(true, "MakeHit needs -capability spvShaderInvocationReorderNV")                                   \
    let hit = __fresh();                                                                                        \
    spirv_asm                                                                                                   \
    {                                                                                                           \
        HANDING_OVER(HitObjectAttributeNV,                                                                      \
                     opcode $hit $scene $instance $primitive $geometry $hitKind __VA_ARGS__ RAY_OPERANDS %data) \
    };                                                                                                          \
    return hit;
#define HIT_PARAMETERS RaytracingAccelerationStructure scene, uint instance, uint geometry, uint primitive, uint hitKind
    STARTS_RAYS static This MakeHit<T>(HIT_PARAMETERS, uint hitGroupOffset, uint hitGroupStride, RayDesc ray, T data)
    {
        RECORD_HIT(OpHitObjectRecordHitNV, $hitGroupOffset $hitGroupStride)
    }
    STARTS_RAYS static This MakeHit<T>(uint hitGroup, HIT_PARAMETERS, RayDesc ray, T data)
    {
        RECORD_HIT(OpHitObjectRecordHitWithIndexNV, $hitGroup)
    }

    STARTS_RAYS static void Invoke<T>(This hit, inout T data) { FOR_EXTENSION(RUN_ON_DATA, OpHitObjectExecuteShader, $hit) }
    static void Invoke<T>(RaytracingAccelerationStructure scene, This hit, inout T data) { Invoke(hit, data); }

    OF_OBJECT(bool, IsHit, IsHit)
    OF_OBJECT(bool, IsMiss, IsMiss)
    OF_OBJECT(bool, IsNop, IsEmpty)
    OF_OBJECT(uint, GetShaderTableIndex, GetShaderBindingTableRecordIndex)
    OF_OBJECT(uint2, GetShaderRecordBufferHandle, GetShaderRecordBufferHandle)
    OF_OBJECT(uint, GetInstanceIndex, GetInstanceId)
    OF_OBJECT(uint, GetInstanceID, GetInstanceCustomIndex)
    OF_OBJECT(uint, GetGeometryIndex, GetGeometryIndex)
    OF_OBJECT(uint, GetPrimitiveIndex, GetPrimitiveIndex)
    OF_OBJECT(uint, GetHitKind, GetHitKind)
    OF_OBJECT(float, GetCurrentTime, GetCurrentTime)
    OF_OBJECT(float, GetRayTMin, GetRayTMin)
    OF_OBJECT(float, GetRayTCurrent, GetRayTMax)
    OF_OBJECT(float3, GetWorldRayOrigin, GetWorldRayOrigin)
    OF_OBJECT(float3, GetWorldRayDirection, GetWorldRayDirection)
    OF_OBJECT(float3, GetObjectRayOrigin, GetObjectRayOrigin)
    OF_OBJECT(float3, GetObjectRayDirection, GetObjectRayDirection)
    OF_OBJECT(float4x3, GetObjectToWorld, GetObjectToWorld)
    OF_OBJECT(float4x3, GetWorldToObject, GetWorldToObject)
    float4x3 GetObjectToWorld4x3() { return GetObjectToWorld(); }
    float4x3 GetWorldToObject4x3() { return GetWorldToObject(); }
    float3x4 GetObjectToWorld3x4() { return transpose(GetObjectToWorld()); }
    float3x4 GetWorldToObject3x4() { return transpose(GetWorldToObject()); }
    RayDesc GetRayDesc() { return {GetWorldRayOrigin(), GetRayTMin(), GetWorldRayDirection(), GetRayTCurrent()}; }
    STARTS_RAYS T GetAttributes<T>() { FOR_EXTENSION(GET_ATTRIBUTES, T) }

#define NEEDS_EXT(name) ONLY_WITH(false, name " does not go with spvShaderInvocationReorderNV")
    STARTS_RAYS [__NoSideEffect] uint GetRayFlags()
    {
        NEEDS_EXT("GetRayFlags")
        GET(EXT, uint, GetRayFlags)
    }
    STARTS_RAYS void SetShaderTableIndex(uint index)
    {
        NEEDS_EXT("SetShaderTableIndex")
        RUN(EXT, OpHitObjectSetShaderBindingTableRecordIndex, $this $index)
    }

#define REFUSE(name) [__unsupported("Direct3D's and NVIDIA's additions to hit objects")] struct name;
    REFUSE(MakeMotionHit) REFUSE(FromRayQuery) REFUSE(LoadLocalRootTableConstant) REFUSE(GetClusterID)
    REFUSE(IsSphereHit) REFUSE(IsLssHit) REFUSE(GetSpherePositionAndRadius) REFUSE(GetLssPositionsAndRadii)
}

#define REORDERING(name)                                                                       \
    [__stages(raygeneration)] void name(uint hint, uint bits)                                  \
    {                                                                                          \
        FOR_EXTENSION(RUN, OpReorderThreadWithHint, $hint $bits)                               \
    }                                                                                          \
    [__stages(raygeneration)] void name(HitObject hit, uint hint, uint bits)                   \
    {                                                                                          \
        FOR_EXTENSION(RUN, OpReorderThreadWithHitObject, $hit $hint $bits)                     \
    }                                                                                          \
    [__stages(raygeneration)] void name(HitObject hit) { FOR_EXTENSION(RUN, OpReorderThreadWithHitObject, $hit) }
REORDERING(ReorderThread)
REORDERING(MaybeReorderThread)
