RWStructuredBuffer<float> result;
void computeMain()
{
    result[0] = spirv_asm { result : $$float = OpIAdd $(result[1]) $(result[2]) }; //! error makes invalid SPIR-V
}
