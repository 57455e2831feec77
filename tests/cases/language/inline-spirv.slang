// `spirv_asm` takes values, types and addresses.
//! buffer result zeros 3
import imports.output;

T larger<T : __BuiltinFloatingPointType>(T a, T b) { return spirv_asm { OpExtInst $$T result glsl450 FMax $a $b }; }
void sumInto(int a, int b, out int sum)
{
    spirv_asm { %sum : $$int = OpIAdd $a $b; OpStore &sum %sum; };
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    int sum;
    sumInto(late(2), 3, sum);
    put(larger(late(1.0), 4.0)); put(sum);
    //! expect result = 4 5
}
