// A using directive belongs to the file that holds it.
[[vk::binding(0)]] StructuredBuffer<float> input;
[[vk::binding(1)]] RWStructuredBuffer<float> result;
import imports.discs;
[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    result[0] = unit(); //! error nothing is called `unit`
    {
        using namespace geo;
        result[1] = unit();
    }
    result[2] = unit(); //! error nothing is called `unit`
}
