RWStructuredBuffer<int> result;

[numthreads(1, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    result[0] = spirv_asm { result : $$int = OpFrobnicate $id }; //! error `OpFrobnicate`
}
