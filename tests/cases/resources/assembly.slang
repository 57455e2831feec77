//! buffer result:int zeros 6
//! expect result:int = 42 1 5 7 3 9

RWStructuredBuffer<int> result;

[numthreads(1, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    int six = id + 6;
    result[0] = spirv_asm { %seven : $$int = OpConstant 7; result : $$int = OpIMul $six %seven };
    result[1] = spirv_asm {
        %wide = OpTypeStruct $$uint $$uint;
        %sum : %wide = OpIAddCarry $(id + 0xFFFFFFFFu) $(2u);
        %carry : $$uint = OpCompositeExtract %sum 1;
        result : $$int = OpBitcast %carry
    };
    result[2] = int(spirv_asm { result : $$float = OpExtInst glsl450 Length $(float2(3, id + 4)) });
    int target;
    spirv_asm { OpStore &target $(six + 1); OpMemoryBarrier Workgroup AcquireRelease|WorkgroupMemory };
    result[3] = target;
    result[4] = 2 + spirv_asm { result : $$uint3 = OpLoad builtin(NumWorkgroups : uint3) }.y;
    result[5] = spirv_asm { __truncate $$int2 result $$int4 $(int4(six, 9, 1, 2)) }.y;
}
